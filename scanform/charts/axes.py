"""Axes with round ticks, and values as fractions of their length."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scanform.charts.kinds import Range

# More ticks than this crowd a chart that is half a page wide.
MOST_TICKS = 7


@dataclass(frozen=True)
class Tick:
    at: float
    text: str


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[Tick, ...]
    grid: bool

    def fraction(self, value: float) -> float:
        """Where a value lies, from 0 to 1. One beyond the axis sits at its end."""
        return round(min(max((value - self.low) / (self.high - self.low), 0.0), 1.0), 4)


def round_step(span: float, most_steps: int) -> float:
    """The smallest of 1, 2, 5, 10, ... (times any power of ten) that needs no more steps."""
    power = 10.0 ** math.floor(math.log10(span / most_steps))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * most_steps >= span)


def extent(values: Iterable[float]) -> Range:
    """The lowest and highest finite value, moved apart if they are one."""
    finite = [float(value) for value in values if math.isfinite(value)]
    low, high = min(finite, default=0.0), max(finite, default=1.0)
    return (low - 1, high + 1) if math.isclose(low, high, abs_tol=1e-9) else (low, high)


def number_axis(label: str, values: Sequence[float], fixed: Range | None) -> Axis:
    low, high = extent(fixed or values)
    step = round_step(high - low, MOST_TICKS)
    if (high - low > 1 or fixed is None) and all(float(value).is_integer() for value in values):
        step = max(step, 1.0)  # There is no half a student or half a sheet.
    if fixed is None:
        low, high = _steps(low, step, up=False) * step, _steps(high, step, up=True) * step
    places = range(_steps(low, step, up=True), _steps(high, step, up=False) + 1)
    ticks = tuple(
        Tick((place * step - low) / (high - low), f"{place * step:,.10g}".replace("-", "\u2212"))
        for place in places
    )
    return Axis(label, low, high, ticks, grid=True)


def category_axis(label: str, names: Sequence[str]) -> Axis:
    """Category i lies between i and i + 1."""
    count = max(len(names), 1)
    ticks = tuple(Tick((place + 0.5) / count, name) for place, name in enumerate(names) if name)
    return Axis(label, 0, count, ticks, grid=False)


def _steps(value: float, step: float, up: bool) -> int:
    exact = round(value / step, 9)
    return math.ceil(exact) if up else math.floor(exact)
