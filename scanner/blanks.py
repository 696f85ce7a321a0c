"""Paper with nothing on it."""

import cv2
import numpy as np

from scanner.picture import Picture, size_of

# Ink level above which something is on this side of the paper; the other side shows less.
_ON_THIS_SIDE = 75
# Shares of the page. Scanner edges, punched holes and staples lie within the margin.
_MARGIN = 0.04
_CLEARLY_PRINTED = 0.06
_LARGEST_SPECK = 0.012
_LEAST_WRITING = 0.03


def is_blank(picture: Picture) -> bool:
    """Whether the page has no more than specks, streaks, holes, edges and show-through."""
    ink = picture.ink(picture.working_level)
    rows, columns = (round(side * _MARGIN) for side in ink.shape)
    inner = ink[rows : len(ink) - rows, columns : ink.shape[1] - columns]
    dark = (inner > _ON_THIS_SIDE).view(np.uint8)
    if cv2.countNonZero(dark) > _CLEARLY_PRINTED * dark.size:
        return False
    _, _, boxes, _ = cv2.connectedComponentsWithStats(dark)
    _, _, width, height, area = boxes[1:].T
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    size = size_of(ink)
    is_speck = longer < _LARGEST_SPECK * size
    is_hole = (area > 0.7 * width * height) & (longer < 1.3 * shorter)
    is_streak = (longer > 0.3 * size) & (shorter < 0.06 * longer)
    return bool(longer[~(is_speck | is_hole | is_streak)].sum() < _LEAST_WRITING * size)
