"""How much ink a hand has added to each bubble, and in what shape."""

from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np

from scanner.bubbles import BUBBLE, CELL, RADIUS, Bubbles
from scanner.picture import Picture
from scanner.placement import Floats, Indices, Mask, Placement, square_grid

SECTORS = 16
_X, _Y = square_grid(CELL)[:2] / (BUBBLE / 2)
_INTERIOR = RADIUS < 0.9
_OUTLINE = RADIUS < 1.25
_HALO = (RADIUS > 1.0) & (RADIUS < 1.7)
_SECTOR_OF = (np.arctan2(_Y, _X) / (2 * np.pi) * SECTORS).astype(np.float64) % SECTORS // 1
_IN_SECTOR = (_HALO[:, None] & (_SECTOR_OF[:, None] == np.arange(SECTORS))).astype(np.float32)

# Enough empty bubbles to learn how this sheet was printed and scanned.
_EMPTIES_TO_LEARN_FROM = 40
# With less darkness than this inside, a bubble has no shape worth measuring.
_SLIGHTEST_FILL = 0.015
# A tone is the mean of this many of a bubble's darkest pixels: less than any stroke across it.
_TONE_PIXELS = 8


@dataclass(frozen=True, eq=False)
class Ink:
    """One row for each bubble. Darkness runs from 0 to 1, and lengths are in bubble radii.

    - `fill`: mean darkness inside, print aside.
    - `halo`: the same for each sector of a ring round the bubble.
    - `tone`: how dark the ink itself is, however little there is of it.
    - `length`: how far the ink in and around the bubble stretches; a dot has little.
    - `offset`: from the bubble's centre to the centre of the ink inside it.
    - `line`: the direction in degrees (0 is across) of a straight line that passes right through
      and is all the ink there is; otherwise NaN.
    - `outline`: how much of the printed bubble shows; 1 is as much as is usual on this sheet.
    - `is_lit`: the bubble lies in the picture and on paper.
    """

    fill: Floats
    halo: Floats
    tone: Floats
    length: Floats
    offset: Floats
    line: Floats
    outline: Floats
    is_lit: Mask


class InkMeter:
    """Measures the bubbles of one side."""

    def __init__(self, bubbles: Bubbles) -> None:
        self._bubbles = bubbles
        shading = _each(bubbles.empty, _shading)
        lines = bubbles.empty - shading
        soft, softer = (_blurred(lines, sigma) for sigma in (0.9, 2.0))
        # A scan's empty bubble is a mix of these: sharper or softer, shaded or not.
        self._layers = np.stack([lines, soft, softer, shading, np.ones_like(lines)])
        # Print varies from bubble to bubble, so ink is measured on the paper between it.
        near_print = _each(lines, lambda cell: cv2.dilate(cell, _CROSS))
        self._free = (1 / (1 + (np.maximum(near_print, 0) / 0.22) ** 2)).astype(np.float32)
        self._inside = _shares(self._free * _INTERIOR)
        self._inside_of_layers = np.einsum("knp,np->kn", self._layers, self._inside)
        self._free_in_sector = self._free @ _IN_SECTOR
        edges = (soft - softer) * _OUTLINE
        self._edges = edges - edges[:, _OUTLINE].mean(axis=1, keepdims=True) * _OUTLINE
        self._edge_energy = np.maximum(np.einsum("np,np->n", self._edges, lines), 1e-3)

    def measure(self, picture: Picture, placement: Placement) -> Ink:
        frames = self._bubbles.frames(placement)
        cells = picture.darkness(frames, CELL)
        inside = np.einsum("np,np->n", cells, self._inside)
        outline = np.einsum("np,np->n", cells, self._edges) / self._edge_energy
        is_lit = picture.is_lit(frames, BUBBLE)
        mix = self._learn_print(cells, inside, is_lit)
        fill = inside - mix @ self._inside_of_layers
        cells -= (mix @ self._layers.reshape(len(mix), -1)).reshape(cells.shape)
        cells *= self._free
        halo = cells @ _IN_SECTOR / self._free_in_sector

        tone, length, offset = np.zeros((3, len(fill)), np.float32)
        line = np.full(len(fill), np.nan, np.float32)
        inked = np.flatnonzero(fill > _SLIGHTEST_FILL)
        tone[inked], length[inked], offset[inked] = _shapes(cells[inked], self._free[inked])
        crossed = inked[_is_inked_on_opposite_sides(halo[inked], fill[inked], tone[inked])]
        line[crossed] = _lines(cells[crossed], self._free[crossed])
        return Ink(fill, halo, tone, length, offset, line, outline, is_lit)

    def _learn_print(self, cells: Floats, inside: Floats, is_lit: Mask) -> Floats:
        """The mix of layers that this sheet's empty bubbles show."""
        mix = np.array([0, 1, 0, 0, 0], np.float32)
        lit = np.flatnonzero(is_lit) if is_lit.any() else np.arange(len(cells))
        for _ in range(2):
            fill = (inside - mix @ self._inside_of_layers)[lit]
            empties = lit[fill <= np.sort(fill)[len(fill) // 5] + 0.03]
            empties = empties[:: 1 + len(empties) // _EMPTIES_TO_LEARN_FROM]
            layers = self._layers[:, empties][:, :, _OUTLINE].reshape(len(mix), -1)
            normal = layers @ layers.T + np.float32(0.01) * np.eye(len(mix), dtype=np.float32)
            mix = np.linalg.solve(normal, layers @ cells[empties][:, _OUTLINE].ravel())
        return mix


_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def _each(cells, change):
    squares = cells.reshape(-1, CELL, CELL)
    return np.array([change(square) for square in squares], np.float32).reshape(cells.shape)


def _shading(cell: Floats) -> Floats:
    """What is too wide to be a line or a letter."""
    return cast(Floats, cv2.morphologyEx(cell, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)))


def _blurred(cells: Floats, sigma: float) -> Floats:
    places = np.arange(CELL, dtype=np.float32)
    blur = _shares(np.exp(-((places - places[:, None]) ** 2) / np.float32(2 * sigma**2)))
    return (blur @ cells.reshape(-1, CELL, CELL) @ blur.T).reshape(cells.shape)


def _shares(weights: Floats) -> Floats:
    return cast(Floats, weights / weights.sum(axis=1, keepdims=True))


def _shapes(ink: Floats, free: Floats) -> tuple[Floats, Floats, Floats]:
    """Tone, length and offset, from ink that is already weighted by the free paper."""
    inside = ink[:, _INTERIOR] / np.maximum(free[:, _INTERIOR], 0.6)
    tone = np.sort(inside, axis=1)[:, -_TONE_PIXELS:].mean(axis=1)
    strong = np.maximum(ink - 0.3 * tone[:, None], 0)
    sums = strong @ _moments()
    x, y, xx, xy, yy = (sums[:, 1:6] / np.maximum(sums[:, :1], 1e-6)).T
    across, down, mixed = xx - x * x, yy - y * y, xy - x * y
    widest = (across + down) / 2 + np.hypot((across - down) / 2, mixed)
    offset = np.hypot(sums[:, 7], sums[:, 8]) / np.maximum(sums[:, 6], 1e-6)
    # A stroke's variance along itself is a twelfth of its length squared.
    return tone, np.sqrt(12 * np.maximum(widest, 0)), offset


@cache
def _moments() -> Floats:
    terms = [np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y]
    near = [term * (RADIUS < 1.4) for term in terms]
    return np.column_stack([*near, *(term * _INTERIOR for term in terms[:3])]).astype(np.float32)


def _is_inked_on_opposite_sides(halo: Floats, fill: Floats, tone: Floats) -> Mask:
    is_inked = halo > 0.12 * tone[:, None]
    twice = np.hstack([is_inked, is_inked])
    facing = np.any([twice[:, turn : turn + SECTORS] for turn in range(5, 12)], axis=0)
    return cast(Mask, (is_inked & facing).any(axis=1) & (fill < 0.65 * tone))


_ANGLES = np.arange(0, 180, 7.5)
_LINE_OFFSETS = np.arange(-1, 1.01, 0.125)


@cache
def _bands() -> tuple[Floats, Floats]:
    """For every straight line through a bubble: its two ends, and the interior that it misses."""
    turns = np.radians(_ANGLES)[:, None, None]
    along = _X * np.cos(turns) + _Y * np.sin(turns)
    aside = np.abs(_Y * np.cos(turns) - _X * np.sin(turns) - _LINE_OFFSETS[:, None])
    ends = [(aside < 0.15) & (sign * along > 0) & (RADIUS > 1.4) for sign in (1, -1)]
    missed = (aside > 0.4) & _INTERIOR
    return (
        np.array(ends, np.float32).reshape(2, -1, CELL**2),
        missed.astype(np.float32).reshape(-1, CELL**2),
    )


def _lines(ink: Floats, free: Floats) -> Floats:
    if not len(ink):
        return np.empty(0, np.float32)
    ends, missed = _bands()
    weaker_end = (ends @ ink.T / np.maximum(ends @ free.T, 1)).min(axis=0)
    inside = np.maximum(ink @ _INTERIOR.astype(np.float32), 1e-3)
    explains = missed @ ink.T < 0.25 * inside
    strength = weaker_end * explains
    best: Indices = strength.argmax(axis=0)
    tone = np.sort(ink[:, _INTERIOR], axis=1)[:, -_TONE_PIXELS:].mean(axis=1)
    passes = strength.max(axis=0) > 0.3 * tone
    return np.where(passes, _ANGLES[best // len(_LINE_OFFSETS)], np.nan).astype(np.float32)
