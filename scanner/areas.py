"""What lies outside the bubbles: the 2D code, printed names and handwriting."""

from collections.abc import Iterator

import cv2
import numpy as np
import zxingcpp

from scanner.arrays import Mask
from scanner.blanks import dark_parts, has_writing
from scanner.picture import WORKING_SIZE, Picture, size_of
from scanner.placement import Placement, scaling
from templates.layout import Area, Grey, Side

_NAMES = ("student_name", "rater_name")
_HANDWRITTEN = ("comments", "signature")
# Half of a code is black. A pen stroke or a staple darkens far less of its area than this.
_LEAST_CODE_INK = 0.22
_CODE_SAMPLES = 24
_QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
# The side of the code's area in pixels: quick first, then roomier.
_CODE_SIZES = (110, 220)


class Areas:
    """Reads the named areas of one side."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._zoom = WORKING_SIZE / size_of(side.reference)
        handwritten = [name for name in _HANDWRITTEN if name in side.areas]
        self._is_paper = {name: self._bare_paper(side.areas[name]) for name in handwritten}

    def code(self, picture: Picture, placement: Placement) -> str | None:
        """None where no code is printed, and empty where one is but cannot be read."""
        area = self._side.areas.get("code")
        if area is None or not _holds_a_code(picture, placement, area):
            return None
        for image, binarizer in _views_of_code(picture, placement, area):
            found = zxingcpp.read_barcode(image, _QR, try_downscale=False, binarizer=binarizer)
            if found:
                return str(found.text)
        return ""

    def name_strips(self, picture: Picture, placement: Placement) -> dict[str, Grey]:
        """Each begins at the reference's pixel that holds the area's corner."""
        return {
            name: picture.straightened(placement, Area(round(a.x), round(a.y), a.width, a.height))
            for name, a in self._side.areas.items()
            if name in _NAMES
        }

    def written(self, picture: Picture, placement: Placement) -> frozenset[str]:
        """The hand-filled areas that hold ink."""
        level = picture.working_level
        ink, in_ink = Picture(picture.ink(level)), placement.then(scaling(0.5**level))
        return frozenset(
            name
            for name, is_paper in self._is_paper.items()
            for seen in [ink.straightened(in_ink, self._side.areas[name], self._zoom)]
            if has_writing(dark_parts(seen) & is_paper)
        )

    def _bare_paper(self, area: Area) -> Mask:
        unmoved = Placement.flat(np.eye(3))
        printed = Picture(self._side.reference).straightened(unmoved, area, self._zoom)
        return np.asarray(cv2.erode(printed, np.ones((5, 5), np.uint8)) > 0.85 * printed.max())


def _holds_a_code(picture: Picture, placement: Placement, area: Area) -> bool:
    size = np.array([[area.width, area.height]], np.float32)
    centre = np.array([area.x, area.y], np.float32) + size / 2
    middle = placement.frames(centre, 0.75 * size / _CODE_SAMPLES, _CODE_SAMPLES)
    return bool((picture.darkness(middle, _CODE_SAMPLES) > 0.25).mean() > _LEAST_CODE_INK)


def _views_of_code(
    picture: Picture, placement: Placement, area: Area
) -> Iterator[tuple[Grey, zxingcpp.Binarizer]]:
    for size in _CODE_SIZES:
        image = picture.straightened(placement, area, size / area.width)
        yield image, zxingcpp.Binarizer.LocalAverage
    # Copying spreads the black, and blur or glare takes from it: another threshold may undo that.
    soft = cv2.GaussianBlur(image, (0, 0), 1.5)
    for share in (0.5, 0.35, 0.65):
        threshold = soft.min() + share * (soft.max() - soft.min())
        yield (soft > threshold) * np.uint8(255), zxingcpp.Binarizer.FixedThreshold
