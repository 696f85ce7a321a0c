"""Whether a printed name was struck out or written over. Lengths are pixels at 150 dpi."""

from typing import cast

import cv2
import numpy as np

from scanner.arrays import Floats, Mask, quantile
from templates.layout import Grey

# A printer and a scanner between them move a name by less than this.
_SLACK = 4
_WIDEST_INK = 21
# With less correlation than this, the name is covered or is another name.
_SAME_NAME = 0.6
# A share of the print's own darkness that neither blur nor the other side of the paper adds.
_ADDED = 0.24
# A stroke shows between the letters, with gaps up to the first, and is as long as the second.
_LETTER_WIDTH, _SHORTEST_STROKE = 11, 24


def is_written_over(strip: Grey, printed: Grey) -> bool:
    """Compares a name's area on a scan with that name as it was printed, at the same scale."""
    paper = cv2.morphologyEx(strip, cv2.MORPH_CLOSE, np.ones((_WIDEST_INK,) * 2, np.uint8))
    seen: Floats = 1 - strip.astype(np.float32) / np.maximum(cv2.blur(paper, (9, 9)), 1)
    seen -= quantile(seen, 0.5)
    name = 1 - cv2.resize(printed, strip.shape[::-1]).astype(np.float32) / 255
    is_letter = name > 0.5
    if not is_letter.any():
        return _has_a_stroke(seen > _ADDED)
    seen, likeness = _aligned(seen, name)
    black = quantile(seen[is_letter], 0.8)
    # Copying thickens letters by up to a pixel all round, and blur spreads them further.
    thickened = _blurred(cv2.dilate(name, np.ones((3, 3), np.uint8)), 1.0)
    is_added = seen > black * (1.5 * thickened + _ADDED)
    is_struck = _darkest_run(seen, name, thickened) > black * _ADDED
    return likeness < _SAME_NAME or is_struck or _has_a_stroke(is_added)


def _darkest_run(seen: Floats, name: Floats, thickened: Floats) -> float:
    """The most ink that the print cannot explain along a level line: a line through close letters
    shows too little between them to be seen as a stroke."""
    soft = _blurred(name, 1.0)
    layers = np.stack([name, soft, thickened]).reshape(3, -1)
    mix = np.linalg.solve(layers @ layers.T, layers @ seen.ravel())
    added = (seen - (mix @ layers).reshape(seen.shape))[: -2 * _SLACK]
    return float(cv2.blur(added, (3 * _SHORTEST_STROKE, 2)).max())


def _aligned(seen: Floats, name: Floats) -> tuple[Floats, float]:
    """The scan moved onto the name, and how alike the two then are along the name's length."""
    length = np.flatnonzero(name.max(axis=0) > 0.5)[-1] + 1
    padded = np.pad(seen, _SLACK)
    window, soft = (
        _blurred(image, 1.5) for image in (padded[:, : length + 2 * _SLACK], name[:, :length])
    )
    _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(window, soft, cv2.TM_CCOEFF_NORMED))
    return padded[y : y + len(seen), x : x + seen.shape[1]], likeness


def _blurred(image: cv2.typing.MatLike, sigma: float) -> Floats:
    return cast(Floats, cv2.GaussianBlur(image, (0, 0), sigma))


def _has_a_stroke(is_added: Mask) -> bool:
    # The rule under the name may show along the bottom.
    added = is_added[: -2 * _SLACK].astype(np.uint8)
    joined = cv2.dilate(added, np.ones((3, _LETTER_WIDTH), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(joined)
    lengths = boxes[1:, cv2.CC_STAT_WIDTH] - _LETTER_WIDTH
    pixels = np.bincount(labels[added > 0], minlength=len(boxes))[1:]
    return bool(((lengths >= _SHORTEST_STROKE) & (pixels >= _SHORTEST_STROKE)).any())
