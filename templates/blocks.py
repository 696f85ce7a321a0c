"""Blocks of bubbles: the short way to write many fields' positions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from templates.errors import TemplateError
from templates.layout import Bubble, Field
from templates.spec import Block, Point, Size, abbreviate, expand

# Pixels. A grid this close to the given centres stands in for them.
EXACT = 0.05
# Fewer fields than this are as short written out as written as a grid.
FEWEST_IN_GRID = 3


def block_fields(block: Block, bubble_size: Size) -> list[Field]:
    names = expand(block.fields)
    if not names:
        raise TemplateError("a block has no fields; name them or delete the block.")
    return [
        Field(
            name,
            tuple(Bubble(label, x, y) for label, (x, y) in zip(block.options, row, strict=True)),
            block.bubble_size or bubble_size,
        )
        for name, row in zip(names, _centres(block, names), strict=True)
    ]


def _centres(block: Block, names: list[str]) -> list[list[Point]]:
    options = len(block.options)
    if block.first is None:
        if [len(row) for row in block.centres] != [options] * len(names):
            raise TemplateError(
                f"the block of {names[0]!r} needs `first`, or `centres` with {len(names)} "
                f"lists of {options} points."
            )
        return block.centres
    if block.centres:
        raise TemplateError(f"the block of {names[0]!r} has `first` and `centres`; keep one.")
    x, y = block.first
    across = _step(block.option_step, options, f"`option_step` in the block of {names[0]!r}")
    down = _step(block.field_step, len(names), f"`field_step` in the block of {names[0]!r}")
    return [
        [(x + i * down[0] + j * across[0], y + i * down[1] + j * across[1]) for j in range(options)]
        for i in range(len(names))
    ]


def _step(step: Point | None, count: int, what: str) -> Point:
    if count > 1 and step is None:
        raise TemplateError(f"{what} is missing; give the distance as [right, down].")
    return step or (0.0, 0.0)


def as_blocks(fields: Sequence[Field], bubble_size: Size, tolerance: float = EXACT) -> list[Block]:
    """The fields in order, as grids wherever no bubble moves by more than `tolerance` pixels."""
    blocks = []
    for (labels, size), alike in groupby(
        fields, lambda field: ([bubble.label for bubble in field.bubbles], field.bubble_size)
    ):
        run = list(alike)
        centres = np.array([[(bubble.x, bubble.y) for bubble in field.bubbles] for field in run])
        for part in _parts(centres, tolerance):
            block = Block(abbreviate([field.name for field in run[part]]), labels)
            if grid := _grid(centres[part], tolerance):
                block.first, block.option_step, block.field_step = grid
            else:
                block.centres = [[_point(xy, 2) for xy in row] for row in centres[part]]
            block.bubble_size = None if size == bubble_size else size
            blocks.append(block)
    return blocks


def _parts(centres: NDArray[np.float64], tolerance: float) -> list[slice]:
    """Cuts fields into regular runs, and the irregular stretches between them."""
    cuts, start = {0, len(centres)}, 0
    while start < len(centres):
        stop = start + FEWEST_IN_GRID - 1
        while stop < len(centres) and _grid(centres[start : stop + 1], tolerance):
            stop += 1
        if stop - start >= FEWEST_IN_GRID:
            cuts |= {start, stop}
            start = stop
        else:
            start += 1
    ordered = sorted(cuts)
    return list(map(slice, ordered, ordered[1:]))


def _grid(
    centres: NDArray[np.float64], tolerance: float
) -> tuple[Point, Point | None, Point | None] | None:
    """The first centre and the two steps, if they give centres of shape (fields, options, 2)."""
    fields, options = np.indices(centres.shape[:2]).reshape(2, -1)
    terms = np.column_stack([np.ones_like(fields), options, fields])
    first, across, down = np.linalg.lstsq(terms, centres.reshape(-1, 2))[0]
    grid = _point(first, 2), _point(across, 3), _point(down, 3)
    if np.abs(terms @ np.array(grid) - centres.reshape(-1, 2)).max() > tolerance:
        return None
    return grid[0], grid[1] if options.any() else None, grid[2] if fields.any() else None


def _point(xy: NDArray[np.float64], decimals: int) -> Point:
    # Adding zero turns -0.0 into 0.0.
    return round(float(xy[0]), decimals) + 0.0, round(float(xy[1]), decimals) + 0.0
