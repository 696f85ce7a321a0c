"""Pens, and the strokes that hands make with them. A stroke is points as complex x + iy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from simulation.paper import Paper

Stroke = NDArray[np.complex128]
Shape = Callable[[Generator], list[Stroke]]

# Strokes are drawn at this many pixels a millimetre, whatever the paper's resolution.
_FINE = 12
# Each in one stroke, through points xy on a grid 4 wide and 6 high.
_NUMERALS = (
    "20 11 03 15 26 35 43 31 20",
    "11 20 26",
    "01 20 41 33 06 46",
    "01 20 41 23 44 36 05",
    "44 04 30 36",
    "40 10 03 33 45 26 05",
    "30 12 04 16 36 44 23 04",
    "00 40 16",
    "31 20 01 44 26 05 41",
    "41 20 01 13 42 36",
)


@dataclass(frozen=True)
class Pen:
    """`opacity` is the share of the ink's colour at full pressure; `grain` is how paper shows."""

    width_mm: float
    opacity: float
    grain: float
    colour: tuple[int, int, int] = (20, 20, 24)


PENCIL = Pen(0.6, 0.68, 0.22)
BALLPOINT = Pen(0.35, 0.88, 0.08)
FELT = Pen(1.0, 0.97, 0.02)
BLUE = Pen(0.35, 0.88, 0.08, (35, 55, 175))
RED = Pen(0.45, 0.88, 0.08, (215, 35, 45))


def draw(paper: Paper, strokes: Sequence[Stroke], pen: Pen, rng: Generator) -> None:
    """Draws strokes given in millimetres, with one pressure for them all."""
    points = np.concatenate(strokes) * paper.pixels_per_mm
    margin = pen.width_mm * paper.pixels_per_mm + 2
    left, top = int(points.real.min() - margin), int(points.imag.min() - margin)
    width, height = int(points.real.max() + margin) - left, int(points.imag.max() + margin) - top
    zoom = max(1, round(_FINE / paper.pixels_per_mm))
    trace = np.zeros((height * zoom, width * zoom), np.uint8)
    for stroke in strokes:
        fine = (stroke * paper.pixels_per_mm - complex(left, top)) * zoom
        sixteenths = np.round(np.c_[fine.real - 0.5, fine.imag - 0.5] * 16).astype(np.int32)
        # Smoothing widens a line by about a pixel.
        thickness = max(1, round(pen.width_mm * paper.pixels_per_mm * zoom - 1))
        cv2.polylines(trace, [sixteenths], False, 255, thickness, cv2.LINE_AA, shift=4)
    cover = cv2.resize(trace, (width, height), interpolation=cv2.INTER_AREA) / 255
    tooth = cv2.GaussianBlur(rng.normal(0, 2 * pen.grain / zoom, cover.shape), (0, 0), 0.6)
    pressure = pen.opacity * rng.uniform(1 - pen.grain, 1 + pen.grain / 2)
    paper.stain(left, top, np.clip(cover * pressure * (1 + tooth), 0, 1), pen.colour)


# Shapes are in radii of the bubble, from its centre.


def filled(rng: Generator) -> list[Stroke]:
    """Round and round, or to and fro."""
    if rng.random() < 0.5:
        along = np.linspace(0, 1, 110)
        radius = along * rng.uniform(0.8, 1.0) + _wobble(rng, len(along), 0.05)
        return [radius * np.exp(2j * np.pi * (along * rng.uniform(5, 7) + rng.random()))]
    return [_hatching(rng, -0.85, 0.85, int(rng.integers(12, 18)))]


def half_filled(rng: Generator) -> list[Stroke]:
    return [_hatching(rng, -0.85, rng.uniform(-0.1, 0.15), 9) * 1j ** rng.integers(4)]


def tick(rng: Generator) -> list[Stroke]:
    return [_through(rng, -0.65 - 0.05j, -0.15 + 0.55j, (1 - 1.1j) * rng.uniform(0.8, 1.25))]


def cross(rng: Generator) -> list[Stroke]:
    reach = rng.uniform(0.7, 1.05)
    return [_through(rng, -end * reach, end * reach) for end in (1 + 1j, 1 - 1j)]


def slash(rng: Generator) -> list[Stroke]:
    end = rng.uniform(1.0, 1.35) * np.exp(-1j * rng.uniform(0.5, 1.3))
    return [_through(rng, -end, end)]


def ring(rng: Generator) -> list[Stroke]:
    along = np.linspace(0, rng.uniform(0.95, 1.15), 40) + rng.random()
    radius = rng.uniform(1.1, 1.35) + _wobble(rng, len(along), 0.08)
    return [radius * np.exp(2j * np.pi * along)]


def dot(rng: Generator) -> list[Stroke]:
    return [_through(rng, 0, 0.05) / 2]


def numeral(rng: Generator, digit: int) -> Stroke:
    points = [complex(int(xy[0]) - 2, int(xy[1]) - 3) / 3.3 for xy in _NUMERALS[digit].split()]
    return _through(rng, *points) * complex(1, rng.normal(0.1, 0.08))


def line(rng: Generator, start: complex, end: complex) -> Stroke:
    """A freehand line, in millimetres."""
    drift = _wobble(rng, 40, 0.35) + 1j * _wobble(rng, 40, 0.35)
    return np.asarray(np.linspace(start, end, 40) + drift, np.complex128)


def cursive(rng: Generator, start: complex, length: float, height: float) -> Stroke:
    """Loops that pass for a word, in millimetres, along a baseline from `start`."""
    letters = max(2, round(length / height * 1.4))
    phase = np.linspace(0, 2 * np.pi * letters, 16 * letters)
    tall = np.repeat(rng.choice([0.35, 0.45, 0.5, 1.0, -0.6], letters), 16) * height
    rise = tall * (1 - np.cos(phase)) / 2
    run = np.linspace(0, length, len(phase)) + 0.22 * height * np.sin(phase) + 0.3 * rise
    return np.asarray(start + run - 1j * rise, np.complex128)


def _hatching(rng: Generator, first: float, last: float, passes: int) -> Stroke:
    across = np.linspace(first, last, passes)
    reach = np.sqrt(1 - across**2) * rng.uniform(0.8, 1.05, passes) * (-1) ** np.arange(passes)
    return np.asarray((across + 1j * reach) * np.exp(1j * rng.uniform(0.2, 1)), np.complex128)


def _through(rng: Generator, *corners: complex) -> Stroke:
    steps = np.linspace(0, len(corners) - 1, 25)
    path = np.interp(steps, range(len(corners)), np.array(corners, np.complex128))
    return np.asarray(path + _wobble(rng, 25, 0.07) + 1j * _wobble(rng, 25, 0.07), np.complex128)


def _wobble(rng: Generator, count: int, size: float) -> NDArray[np.float64]:
    return np.interp(np.linspace(0, 4, count), range(5), rng.normal(0, size, 5))
