"""Paper with nothing on it."""

import cv2
import numpy as np

from scanner.picture import Picture, size_of

# Ink levels. The other side of the paper shows less than the first, and paper's own grain less
# than the second.
_ON_THIS_SIDE, _FAINT = 60, 12
# A share of the page's area that specks and holes never reach.
_PRINTED = 0.01
# Shares of the page's size. A scanner's edges and staples reach into the margin.
_MARGIN = 0.025
_LARGEST_SPECK = 0.016
_LEAST_WRITING = 0.04
_MOST_HOLES = 6


def is_blank(picture: Picture) -> bool:
    """Whether the page has no more than specks, holes, edges and what shows from its other side."""
    ink = picture.ink(picture.working_level)
    dark = cv2.threshold(ink, _ON_THIS_SIDE * picture.gain, 1, cv2.THRESH_BINARY)[1]
    rows, columns = (side // 8 for side in dark.shape)
    middle = dark[rows:-rows, columns:-columns]
    if cv2.countNonZero(middle) > _PRINTED * middle.size:
        return False
    # Letters run together into words, and specks stay apart.
    _, _, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(dark, np.ones((3, 3), np.uint8)))
    left, top, width, height, area = boxes[1:].T
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    size = size_of(ink)
    gaps = np.min([left, top, ink.shape[1] - left - width, len(ink) - top - height], axis=0)
    is_edge = gaps < _MARGIN * size
    is_speck = longer < _LARGEST_SPECK * size
    is_hole = (area > 0.7 * width * height) & (longer < 1.3 * shorter) & ~is_speck
    # A crease, or the sheet's own edge: long, and thin however it slants.
    is_line = (longer > 0.3 * size) & (area < 0.012 * size * longer)
    writing = longer[~(is_edge | is_speck | is_hole | is_line)].sum()
    return bool(writing < _LEAST_WRITING * size and is_hole.sum() <= _MOST_HOLES)


def has_faint_print(picture: Picture) -> bool:
    """Whether a page that looks blank could be a form, scanned far too light."""
    ink = picture.ink(picture.working_level)
    return bool(np.count_nonzero(ink > _FAINT * picture.gain) > _PRINTED * ink.size)
