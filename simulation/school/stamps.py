"""Fills bubbles from a stock of simulated marks, which is far quicker than drawing each anew."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from simulation.paper import Paper, printed
from simulation.scans import Sheet, scan
from templates.layout import Bubble

MARKS_IN_STOCK = 200
# Millimetres from a bubble's centre, which the tail of a tick stays within.
REACH = 4


def stamp(paper: Paper, marks: Mapping[str, str], habit: str, rng: Generator) -> None:
    """`marks` gives a field its label, or several joined by `|`."""
    for field in paper.side.fields:
        labels = marks.get(field.name, "").split("|")
        for bubble in field.bubbles:
            if bubble.label in labels:
                patch = paper.pixels[_around(paper, bubble)]
                patch[:] = patch * _stock(habit, paper.dpi)[rng.integers(MARKS_IN_STOCK)]


@cache
def _stock(habit: str, dpi: float) -> list[NDArray[np.float64]]:
    """The share of light that each mark lets through, taken from every third item of a form."""
    blank = printed("uams", "front", None, "letter", dpi)
    rows = [field for field in blank.side.fields if field.name.startswith("q")][::3]
    sheet = Sheet(marks={row.name: row.bubbles[0].label for row in rows})
    places = [_around(blank, row.bubbles[0]) for row in rows]
    stock: list[NDArray[np.float64]] = []
    while len(stock) < MARKS_IN_STOCK:
        marked = np.asarray(scan(sheet, habit, dpi=dpi, seed=len(stock)).image)
        stock += [(marked[place] + 1.0) / (blank.pixels[place] + 1.0) for place in places]
    return stock


def _around(paper: Paper, bubble: Bubble) -> tuple[slice, slice]:
    centre = paper.mm(bubble.x, bubble.y) * paper.pixels_per_mm
    row, column, reach = int(centre.imag), int(centre.real), round(REACH * paper.pixels_per_mm)
    return slice(row - reach, row + reach), slice(column - reach, column + reach)
