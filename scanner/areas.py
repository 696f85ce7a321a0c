"""What lies outside the bubbles: the 2D code, printed names and handwriting."""

import math

import cv2
import numpy as np
import zxingcpp

from scanner.picture import WORKING_SIZE, Picture, size_of
from scanner.placement import Placement
from templates.layout import Area, Grey, Side

_NAMES = ("student_name", "rater_name")
_HANDWRITTEN = ("comments", "signature")


def whole_pixels(area: Area) -> Area:
    return Area(round(area.x), round(area.y), round(area.width), round(area.height))


def read_code(picture: Picture, placement: Placement, side: Side) -> str | None:
    """None where no code is printed, and empty where one is but cannot be read."""
    if "code" not in side.areas:
        return None
    area = side.areas["code"]
    centre = np.array([[area.x + area.width / 2, area.y + area.height / 2]], np.float32)
    frame = placement.frames(centre, np.array([area.width, area.height], np.float32) / 32, 24)
    if (picture.darkness(frame, 24) > 0.3).mean() < 0.15:
        return None
    for zoom in (0.8, 1.5):
        code = picture.straightened(placement, area, zoom)
        for binarizer in (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.GlobalHistogram):
            found = zxingcpp.read_barcode(
                code, zxingcpp.BarcodeFormat.QRCode, try_downscale=False, binarizer=binarizer
            )
            if found:
                return str(found.text)
    return ""


def name_strips(picture: Picture, placement: Placement, side: Side) -> dict[str, Grey]:
    present = [name for name in _NAMES if name in side.areas]
    return {
        name: picture.straightened(placement, whole_pixels(side.areas[name])) for name in present
    }


def written_areas(picture: Picture, placement: Placement, side: Side) -> frozenset[str]:
    present = [name for name in _HANDWRITTEN if name in side.areas]
    return frozenset(n for n in present if _is_written(picture, placement, side, side.areas[n]))


def _is_written(picture: Picture, placement: Placement, side: Side, area: Area) -> bool:
    zoom = WORKING_SIZE / size_of(side.reference)
    seen = picture.straightened(placement, area, zoom)
    printed = Picture(side.reference).straightened(Placement.flat(np.eye(3)), area, zoom)
    paper = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    dark = (seen < 0.75 * paper) & (cv2.erode(printed, np.ones((5, 5), np.uint8)) > 200)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(dark.view(np.uint8))
    sizes = [math.hypot(w, h) for _, _, w, h, _ in boxes[1:] if min(w, h) > 3]
    return sum(size for size in sizes if size > 8) > 20
