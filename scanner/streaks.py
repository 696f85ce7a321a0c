"""Dust on a scanner's glass draws a line down the whole page, margins and all."""

import cv2
import numpy as np

from scanner.arrays import Indices, Mask, quantile
from scanner.picture import Picture
from templates.layout import Grey

_PROBES = 24
_MOST_STREAKED = 0.2
# Shares of the page: the widest streak (about 4 mm), and the widest that can hide no mark.
_WIDEST, _HARMLESS = 0.018, 0.004
# Grey levels by which a streak is darker than the paper beside it.
_LEAST_DEPTH = 14
# Print hides a streak from some probes. No printed line reaches the first and last of them.
_LEAST_SEEN, _LEAST_SEEN_WITHOUT_ENDS = 0.7, 0.85


def without_streaks(grey: Grey) -> Picture:
    """The page with each streak, down or across, painted over from its lighter side.

    The picture is blind where a streak was wide enough to have hidden a mark.
    """
    down, across = _streaked_columns(grey), _streaked_columns(grey.T)
    if not (down.any() or across.any()):
        return Picture(grey)
    mended = grey.copy()
    _paint_over(mended, down)
    _paint_over(mended.T, across)
    return Picture(mended, blind=(_wide(down), _wide(across)))


def _wide(is_streak: Mask) -> Indices:
    width = round(_HARMLESS * len(is_streak)) + 1
    return np.flatnonzero(np.convolve(is_streak, np.ones(width), "same") == width)


def _streaked_columns(grey: Grey) -> Mask:
    rows, columns = grey.shape
    probes = grey[np.linspace(0.01 * rows, 0.99 * rows, _PROBES).astype(int)]
    beside = np.ones((1, round(_WIDEST * columns) + 2 | 1), np.uint8)
    depth = cv2.morphologyEx(probes, cv2.MORPH_BLACKHAT, beside)
    grain = quantile(depth[:, ::16].astype(np.float32), 0.3)
    is_dark = depth > round(_LEAST_DEPTH + 2 * grain)
    # A dark lid beyond the paper's ends says nothing either way.
    ends = probes[[0, -1]]
    at_ends = (is_dark[[0, -1]] | (ends < probes.max() // 3)).all(axis=0)
    seen = is_dark.sum(axis=0, dtype=np.uint8)
    least = np.where(is_dark[[0, -1]].all(axis=0), _LEAST_SEEN, _LEAST_SEEN_WITHOUT_ENDS)
    is_streak = at_ends & (seen > least * _PROBES)
    # Ruled paper, or a picture of stripes, is left as it is.
    return np.asarray(is_streak & (is_streak.mean() < _MOST_STREAKED))


def _paint_over(grey: Grey, is_streak: Mask) -> None:
    # The pixel on each side holds the streak's soft edge.
    is_streak = np.convolve(is_streak, [True] * 3, "same")
    bad, good = np.flatnonzero(is_streak), np.flatnonzero(~is_streak)
    after = np.searchsorted(good, bad).clip(1, len(good) - 1)
    grey[:, bad] = np.maximum(grey[:, good[after - 1]], grey[:, good[after]])
