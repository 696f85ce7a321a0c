"""A side's bubbles as arrays, and what each looks like when empty."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from scanner.arrays import Floats, Indices, Mask, distances, quantile
from scanner.picture import Picture
from scanner.placement import Placement, square_grid
from templates.layout import Grey, Side

# Each bubble is sampled into a square cell, in which it is BUBBLE pixels across. The rest of the
# cell shows a ring drawn round it.
BUBBLE = 16
CELL = 28
# From the centre of a cell, in bubble radii.
RADIUS = np.hypot(*square_grid(CELL)[:2]) / (BUBBLE / 2)
SECTORS = 16

_MIDDLE = (RADIUS < 0.8).astype(np.float32) / np.count_nonzero(RADIUS < 0.8)

_PEERS = 16
# In bubble widths from its centre: how much of the reference a mark is painted out of.
_PAINTED = 0.8
_VICINITY = 21
# In bubble widths: a mark can spill into the cell of a bubble this near.
_NEIGHBOURLY = 2.3
# A bubble this much darker inside than the lighter ones of its form is taken to be marked. Printed
# labels differ by less.
_LABELS_DIFFER_BY = 0.12


@dataclass(frozen=True, eq=False)
class Bubbles:
    """Every bubble of a side, field after field.

    - `starts`: the first bubble of each field. `fields`: the field of each bubble.
    - `neighbours`: the bubble that lies close by in each sector, or -1.
    - `vicinity`: the nearest few bubbles, itself first.
    - `empty`: a cell of darkness for each bubble, as it looks unmarked.
    - `blank`: the reference, with the bubbles that are marked there (`is_marked`) painted out.
    """

    centres: Floats
    sizes: Floats
    labels: NDArray[np.str_]
    starts: Indices
    fields: Indices
    neighbours: Indices
    vicinity: Indices
    empty: Floats
    is_marked: Mask
    blank: Grey

    def frames(self, placement: Placement) -> Floats:
        return placement.frames(self.centres, self.sizes / BUBBLE, CELL)

    def nearby(self, values: Floats, share: float, count: int = _VICINITY) -> Floats:
        """A quantile of the values of each bubble's nearest few."""
        nearest = self.vicinity[:, :count]
        return np.sort(values[nearest])[:, round(share * (nearest.shape[1] - 1))]

    def count(self, chosen: Mask) -> Indices:
        """The chosen bubbles in each field."""
        return np.bincount(self.fields[chosen], minlength=len(self.starts))

    def any(self, chosen: Mask) -> Mask:
        """The fields with a chosen bubble."""
        return self.count(chosen) > 0

    def is_greatest(self, values: Floats) -> Mask:
        """The bubbles with the greatest value in their field."""
        return cast(Mask, values == np.maximum.reduceat(values, self.starts)[self.fields])


def sector_of(x: Floats, y: Floats) -> Indices:
    return np.floor(np.arctan2(y, x) / (2 * np.pi) * SECTORS).astype(np.intp) % SECTORS


def collect_bubbles(side: Side) -> Bubbles:
    placed = [(field, bubble) for field in side.fields for bubble in field.bubbles]
    centres = np.array([(b.x, b.y) for _, b in placed], np.float32).reshape(-1, 2)
    sizes = np.array([field.bubble_size for field, _ in placed], np.float32).reshape(-1, 2)
    labels = np.array([bubble.label for _, bubble in placed], np.str_)
    counts = np.array([len(field.bubbles) for field in side.fields], np.intp)
    starts, fields = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
    empty, blank = np.empty((0, CELL**2), np.float32), side.reference
    is_marked = np.zeros(len(placed), bool)
    if placed:
        picture = Picture(side.reference)
        frames = Placement.flat(np.eye(3)).frames(centres, sizes / BUBBLE, CELL)
        empty = picture.darkness(frames, CELL)
        if not side.reference_is_blank:
            cells, empty = empty, _empty_from_peers(empty, centres, sizes, labels)
            is_marked = (cells - empty) @ _MIDDLE > _LABELS_DIFFER_BY / 2
            greys = picture.light(frames, CELL).mean(axis=1, keepdims=True) * (1 - empty)
            blank = _painted(blank, centres[is_marked], sizes[is_marked], greys[is_marked])
            # What lies outside a bubble, such as a frame or a number, is its own.
            empty = np.where(RADIUS > 1.25, np.maximum(empty, cells), empty)
    apart = distances(centres, centres)
    neighbours, vicinity = _neighbours(centres, sizes, apart), np.argsort(apart)[:, :_VICINITY]
    return Bubbles(
        centres, sizes, labels, starts, fields, neighbours, vicinity, empty, is_marked, blank
    )


def _neighbours(centres: Floats, sizes: Floats, apart: Floats) -> Indices:
    """Each close bubble takes the sectors that face it; of two, the nearer does."""
    neighbours = np.full((len(centres), SECTORS), -1, np.intp)
    apart = apart / sizes.max(axis=1, keepdims=True)
    bubble, other = np.nonzero((apart > 0) & (apart < _NEIGHBOURLY))
    furthest_first = np.argsort(-apart[bubble, other])
    bubble, other = bubble[furthest_first], other[furthest_first]
    x, y = ((centres[other] - centres[bubble]) / sizes[bubble]).T
    is_diagonal = np.minimum(np.abs(x), np.abs(y)) > 0.5 * np.maximum(np.abs(x), np.abs(y))
    turns = np.arctan2(y, x)[:, None] + np.radians([-33, -11, 11, 33], dtype=np.float32)
    sectors = sector_of(np.cos(turns), np.sin(turns))
    neighbours[bubble[~is_diagonal, None], sectors[~is_diagonal]] = other[~is_diagonal, None]
    return neighbours


def _empty_from_peers(
    cells: Floats, centres: Floats, sizes: Floats, labels: NDArray[np.str_]
) -> Floats:
    """On a filled sheet, a bubble when empty looks like the lighter of its like nearby."""
    inside = cells @ _MIDDLE
    apart = distances(centres, centres)
    empty = np.empty_like(cells)
    for bubble in range(len(cells)):
        alike = (np.abs(sizes / sizes[bubble] - 1) < 0.1).all(axis=1)
        unmarked = alike & (inside <= quantile(inside[alike], 0.2) + _LABELS_DIFFER_BY)
        namesakes = unmarked & (labels == labels[bubble])
        peers = np.flatnonzero(namesakes if namesakes.any() else unmarked)
        peers = peers[np.argsort(apart[bubble, peers])[:_PEERS]]
        lighter = peers[np.argsort(inside[peers])[: (len(peers) + 1) // 2]]
        empty[bubble] = np.sort(cells[lighter], axis=0)[(len(lighter) - 1) // 2]
    return empty


def _painted(reference: Grey, centres: Floats, sizes: Floats, greys: Floats) -> Grey:
    """The reference with a cell of grey values pasted over each bubble."""
    blank = reference.copy()
    cells = np.clip(greys, 0, 255).astype(np.uint8).reshape(-1, CELL, CELL)
    for centre, size, cell in zip(centres, sizes, cells, strict=True):
        left, top = np.maximum(0, centre - _PAINTED * size).astype(int)
        right, bottom = np.maximum(0, centre + _PAINTED * size + 2).astype(int)
        window = blank[top:bottom, left:right]
        if window.size:
            step = BUBBLE / size
            origin = ((left, top) - centre) * step + (CELL - 1) / 2
            to_cell = np.column_stack([np.diag(step), origin])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            window[:] = cv2.warpAffine(
                cell, to_cell, window.shape[::-1], None, flags, cv2.BORDER_REPLICATE
            )
    return blank
