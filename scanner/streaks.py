"""Dust on a scanner's glass draws a line down the whole page, margins and all."""

import cv2
import numpy as np

from scanner.arrays import Mask
from templates.layout import Grey

_PROBES = 24
# The widest streak, as a share of the page (about 4 mm).
_WIDEST = 0.018
# Grey levels by which a streak is darker than the paper beside it.
_LEAST_DEPTH = 14
# Print hides a streak from some probes. No printed line reaches the first and last of them.
_LEAST_SEEN = 0.7


def without_streaks(grey: Grey) -> Grey:
    """The page with each streak, down or across, painted over from its lighter side."""
    down, across = _streaked_columns(grey), _streaked_columns(grey.T)
    if not (down.any() or across.any()):
        return grey
    mended = grey.copy()
    _paint_over(mended, down)
    _paint_over(mended.T, across)
    return mended


def _streaked_columns(grey: Grey) -> Mask:
    rows, columns = grey.shape
    probes = grey[np.linspace(0.01 * rows, 0.99 * rows, _PROBES).astype(int)]
    beside = np.ones((1, round(_WIDEST * columns) + 2 | 1), np.uint8)
    is_dark = cv2.morphologyEx(probes, cv2.MORPH_BLACKHAT, beside) > _LEAST_DEPTH
    # A dark lid or table beyond the paper says nothing either way.
    is_unclear = probes < probes.max() // 3
    at_ends = (is_dark | is_unclear)[[0, -1]].all(axis=0)
    return np.asarray(at_ends & (is_dark.sum(axis=0, dtype=np.uint8) > _LEAST_SEEN * _PROBES))


def _paint_over(grey: Grey, is_streak: Mask) -> None:
    # The pixel on each side holds the streak's soft edge.
    is_streak = np.convolve(is_streak, [True] * 3, "same")
    bad, good = np.flatnonzero(is_streak), np.flatnonzero(~is_streak)
    after = np.searchsorted(good, bad).clip(1, len(good) - 1)
    grey[:, bad] = np.maximum(grey[:, good[after - 1]], grey[:, good[after]])
