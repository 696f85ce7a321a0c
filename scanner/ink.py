"""How much ink a hand has added in and around each bubble."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from scanner.arrays import Floats, Indices, Mask, quantile
from scanner.bubbles import BUBBLE, CELL, RADIUS, SECTORS, Bubbles, sector_of
from scanner.picture import Picture
from scanner.placement import Placement
from scanner.shapes import INTERIOR, Shapes, X, Y, measure_shapes

_IN_SECTOR = sector_of(X, Y)[:, None] == np.arange(SECTORS)
_HALO = (_IN_SECTOR & (RADIUS > 1.15)[:, None]).astype(np.float32)
# Weighted by 1 / radius, so that a ring counts the same whatever its size.
_BAND = (_IN_SECTOR * ((RADIUS > 0.7) / RADIUS)[:, None]).astype(np.float32)
_BAND *= np.float32(SECTORS / (np.pi * BUBBLE))
_CORE = ((RADIUS < 0.6) / np.count_nonzero(RADIUS < 0.6)).astype(np.float32)
_AROUND = _BAND.mean(axis=1)
_OUTLINE = RADIUS < 1.25

# Outlines with less than this share of the reference's have dropped out.
DROPPED_OUT = 0.08
# Enough empty bubbles to learn how this sheet was printed and scanned.
_FEWEST_EMPTIES, _EMPTIES_TO_LEARN_FROM = 4, 24
# Without them, print is taken to be a little softer than the reference's.
_USUAL_MIX = np.array([0.5, 0.5, 0, 1], np.float32)
# Empty bubbles are those within this darkness of the lightest fifth.
_EMPTIES_SPAN = 0.03
# With less darkness than this inside, a bubble has no shape worth measuring.
_SLIGHTEST_FILL = 0.012
# Beside print of this darkness, a pixel's word counts for half.
_HALF_FREE = 0.22


@dataclass(frozen=True, eq=False)
class Ink:
    """One row for each bubble. Darkness runs from 0 to 1, with the print taken away.

    - `fill`: the mean darkness inside, less the haze. `noise` is its standard deviation among
      the empty bubbles.
    - `haze`: darkness that does not stop at the outline: a stain, a shadow, the other side's print.
    - `halo`: the mean darkness outside, in each sector.
    - `ring`: in each sector, the darkness along the outline and beyond, less that of the middle,
      as the width in cell pixels of a black line with as much ink.
    - `outline`: how much of the printed bubble shows, where the reference has 1, and how much is
      usual among this sheet's empty bubbles.
    - `contrast`: the share of the sheet's usual contrast that is left in this part of it.
    - `is_lit`: the bubble lies in the picture and on paper.
    """

    fill: Floats
    noise: float
    haze: Floats
    halo: Floats
    ring: Floats
    outline: Floats
    usual_outline: float
    contrast: Floats
    is_lit: Mask
    shapes: Shapes


class InkMeter:
    """Measures the bubbles of one side."""

    def __init__(self, bubbles: Bubbles) -> None:
        self._bubbles = bubbles
        self._is_option = np.bincount(bubbles.fields)[bubbles.fields] > 1
        shading = _morphed(bubbles.empty, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
        lines = bubbles.empty - shading
        soft, softer = (_blurred(lines, sigma) for sigma in (0.9, 2.0))
        # A scan's empty bubble is a mix of these: sharper or softer, shaded or not.
        self._layers = np.stack([lines, soft, softer, shading])
        # Print varies from bubble to bubble, so ink is measured on the paper between it.
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        near_print = _morphed(lines, cv2.MORPH_DILATE, cross).clip(0)
        self._free: Floats = 1 / (1 + (near_print / np.float32(_HALF_FREE)) ** 2)
        self._free_in_halo = self._free @ _HALO
        inside = _shares(self._free * INTERIOR)
        self._inside_of_layers = np.einsum("knp,np->kn", self._layers, inside)
        edges = (soft - softer) * _OUTLINE
        edges -= edges[:, _OUTLINE].mean(axis=1, keepdims=True) * _OUTLINE
        edges /= np.einsum("np,np->n", edges, lines).clip(1e-3)[:, None]
        self._probes = np.stack([inside, edges], axis=1)
        self._print_around = bubbles.empty @ _AROUND

    def measure(self, picture: Picture, placement: Placement, trusted: Mask) -> Ink:
        """Only the `trusted` fields teach what an empty bubble looks like."""
        frames = self._bubbles.frames(placement)
        cells = picture.darkness(frames, CELL)
        is_lit = picture.is_lit(frames, BUBBLE)
        inside, outline = (self._probes @ cells[:, :, None])[..., 0].T
        is_sound = is_lit & trusted[self._bubbles.fields]
        is_sound &= outline >= min(0.5 * quantile(outline[is_sound], 0.7), quantile(outline, 0.45))
        empties = self._empties(inside - _USUAL_MIX @ self._inside_of_layers, is_sound)
        # A bubble may be empty and still have a ring round it.
        around = (cells @ _AROUND - self._print_around)[empties]
        empties = empties[around <= quantile(around, 0.6)]
        mix, tint = self._learn_print(cells, empties) if len(empties) else (_USUAL_MIX, 0.0)
        fill = inside - mix @ self._inside_of_layers
        empties = self._empties(fill - tint, is_sound)
        fill -= quantile(fill[empties], 0.5)

        cells -= (mix @ self._layers.reshape(len(mix), -1)).reshape(cells.shape)
        cells -= tint
        ring = cells @ _BAND - np.minimum(cells @ _CORE, fill).clip(0)[:, None] * _BAND.sum(axis=0)
        ring -= quantile(ring[empties], 0.5)
        usual_outline = quantile(outline[empties], 0.6)
        contrast = np.ones_like(fill)
        if usual_outline > DROPPED_OUT:
            # Glare fades the print of a whole patch of bubbles, which must not hide their marks.
            nearby = self._bubbles.nearby
            contrast = (nearby(outline, 0.75) / usual_outline).clip(0.1, 1)
            ring -= nearby(ring.mean(axis=1) * (fill < _EMPTIES_SPAN), 0.6).clip(-0.5, 0)[:, None]
            fill -= nearby(fill, 0.4).clip(-_EMPTIES_SPAN, 0)
        cells *= self._free
        halo = cells @ _HALO / self._free_in_halo
        shapes = measure_shapes(cells, self._free, np.flatnonzero(fill > _SLIGHTEST_FILL))
        haze = np.sort(halo, axis=1)[:, SECTORS // 4].clip(0, fill.clip(0))
        light = fill[is_sound & (fill < 3 * _EMPTIES_SPAN)]
        noise = (quantile(light, 0.84) - quantile(light, 0.16)) / 2
        return Ink(
            fill - haze, noise, haze, halo, ring, outline, usual_outline, contrast, is_lit, shapes
        )

    def _empties(self, fill: Floats, is_sound: Mask) -> Indices:
        """Bubbles that are surely empty, or none if there are too few to learn from."""
        # Most options of a choice stay empty, whereas every tick box may be ticked.
        likely = is_sound & (self._is_option | (fill < _EMPTIES_SPAN))
        empties = np.flatnonzero(likely & (fill <= quantile(fill[likely], 0.2) + _EMPTIES_SPAN))
        return empties if len(empties) >= _FEWEST_EMPTIES else empties[:0]

    def _learn_print(self, cells: Floats, empties: Indices) -> tuple[Floats, float]:
        """The mix of layers, and the even tint, that this sheet's empty bubbles show."""
        empties = empties[:: 1 + len(empties) // _EMPTIES_TO_LEARN_FROM]
        layers = self._layers[:, empties].reshape(len(self._layers), -1)
        terms = np.vstack([layers, np.ones_like(layers[0])])
        weighted = terms * (self._free[empties] * (RADIUS < 1.5)).ravel()
        # A layer that this form hardly has must not be scaled up to fit the noise.
        normal = weighted @ terms.T + np.eye(len(terms), dtype=np.float32) / 100
        mix = np.linalg.solve(normal, weighted @ cells[empties].ravel())
        return mix[:-1], float(mix[-1])


def _morphed(cells: Floats, operation: int, kernel: cv2.typing.MatLike) -> Floats:
    squares = [cv2.morphologyEx(cell, operation, kernel) for cell in cells.reshape(-1, CELL, CELL)]
    return np.array(squares, np.float32).reshape(cells.shape)


def _blurred(cells: Floats, sigma: float) -> Floats:
    places = np.arange(CELL, dtype=np.float32)
    blur = _shares(np.exp(-((places - places[:, None]) ** 2) / np.float32(2 * sigma**2)))
    return (blur @ cells.reshape(-1, CELL, CELL) @ blur.T).reshape(cells.shape)


def _shares(weights: Floats) -> Floats:
    return cast(Floats, weights / weights.sum(axis=1, keepdims=True))
