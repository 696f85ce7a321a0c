"""A side's bubbles as arrays, and what each looks like when empty."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from scanner.picture import Picture
from scanner.placement import Floats, Indices, Placement, square_grid
from templates.layout import Grey, Side

# Each bubble is sampled into a square cell, in which it is BUBBLE pixels across. The rest of the
# cell shows a ring drawn round it.
BUBBLE = 16
CELL = 28
# From the centre of a cell, in bubble radii.
RADIUS = np.hypot(*square_grid(CELL)[:2]) / (BUBBLE / 2)
INSIDE = (RADIUS < 0.8).astype(np.float32) / np.count_nonzero(RADIUS < 0.8)

_PEERS = 16
# A bubble this much darker inside than the lighter ones of its form is taken to be marked. Printed
# labels differ by less.
_LABELS_DIFFER_BY = 0.12


@dataclass(frozen=True, eq=False)
class Bubbles:
    """Every bubble of a side, field after field.

    `starts` is the first bubble of each field, `empty` holds a cell of darkness for each bubble,
    and `blank` is the reference with its marks, if any, painted out.
    """

    centres: Floats
    sizes: Floats
    starts: Indices
    empty: Floats
    blank: Grey

    def frames(self, placement: Placement) -> Floats:
        return placement.frames(self.centres, self.sizes / BUBBLE, CELL)


def distances(points: Floats, others: Floats) -> Floats:
    """From each of `points` (rows) to each of `others` (columns)."""
    across, down = (points[:, axis, None] - others[:, axis] for axis in (0, 1))
    return cast(Floats, np.sqrt(across * across + down * down))


def collect_bubbles(side: Side) -> Bubbles:
    placed = [(field, bubble) for field in side.fields for bubble in field.bubbles]
    centres = np.array([(b.x, b.y) for _, b in placed], np.float32).reshape(-1, 2)
    sizes = np.array([field.bubble_size for field, _ in placed], np.float32).reshape(-1, 2)
    starts = np.cumsum([0, *(len(field.bubbles) for field in side.fields)])[:-1]
    if not placed:
        return Bubbles(centres, sizes, starts, np.empty((0, CELL**2), np.float32), side.reference)
    picture = Picture(side.reference)
    frames = Placement.flat(np.eye(3)).frames(centres, sizes / BUBBLE, CELL)
    cells = picture.darkness(frames, CELL)
    if side.reference_is_blank:
        return Bubbles(centres, sizes, starts, cells, side.reference)
    empty = _empty_from_peers(cells, centres, sizes, np.array([b.label for _, b in placed]))
    greys = picture.light(frames, CELL).mean(axis=1, keepdims=True) * (1 - empty)
    return Bubbles(centres, sizes, starts, empty, _painted(side.reference, centres, sizes, greys))


def _empty_from_peers(cells: Floats, centres: Floats, sizes: Floats, labels: np.ndarray) -> Floats:
    """On a filled sheet, a bubble when empty looks like the lighter of its like nearby."""
    inside = cells @ INSIDE
    apart = distances(centres, centres)
    empty = np.empty_like(cells)
    for bubble in range(len(cells)):
        alike = (np.abs(sizes / sizes[bubble] - 1) < 0.1).all(axis=1)
        unmarked = alike & (inside <= np.quantile(inside[alike], 0.2) + _LABELS_DIFFER_BY)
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
        left, top = np.maximum(0, centre - 0.7 * size).astype(int)
        right, bottom = np.maximum(0, centre + 0.7 * size + 2).astype(int)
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
