"""A chart as plain shapes in a unit square, which is all that `draw.typ` knows."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scanform.charts.axes import Axis, category_axis, extent, number_axis, round_step
from scanform.charts.kinds import (
    Chart,
    Dots,
    Histogram,
    Lines,
    Marker,
    PairedBars,
    Scatter,
    Series,
)

Point = tuple[float, float]

MOST_BINS = 20
# A curve with more points than this is smooth, and dots would only thicken it.
MOST_DOTTED_POINTS = 20
# Points closer than 1/150 of an axis print as one, so a large scatter draws only one of them.
SCATTER_CELLS = 150
# The share of a category's width that its bars fill.
BAR_SHARE = 0.76
# Width of one letter of a marker's label, as a share of a half-page chart.
LETTER_WIDTH = 0.019


@dataclass(frozen=True)
class Shape:
    """Bars and segments take their points two at a time. Each style differs in grey too."""

    kind: Literal["bars", "curve", "segments", "dots"]
    style: int
    points: Sequence[Point]
    label: str = ""


@dataclass(frozen=True)
class Rule:
    """A marker's line. Labels that would collide stand on different levels."""

    at: float
    label: str
    level: int = 0


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    shapes: tuple[Shape, ...]
    x_rules: tuple[Rule, ...]
    y_rules: tuple[Rule, ...]


# The styles of `draw.typ` that are not a series' own.
MAIN, ACCENT, MUTED = 0, 1, 2


def plot(chart: Chart) -> Plot:
    match chart:
        case Histogram():
            return _histogram(chart)
        case Lines():
            return _lines(chart)
        case Scatter():
            return _scatter(chart)
        case Dots():
            return _dots(chart)
        case PairedBars():
            return _paired_bars(chart)


def _histogram(chart: Histogram) -> Plot:
    values = [value for value in chart.values if math.isfinite(value)]
    low, high = extent(chart.x_range or values)
    width = chart.bin_width or round_step(high - low, MOST_BINS)
    # The top of the range belongs to the last bin: a score of 100 is not "100 to 105".
    last = math.ceil(round(high / width, 9)) - 1
    counts = Counter(min(math.floor(round(value / width, 9)), last) for value in values)
    corners = [
        corner
        for place, count in sorted(counts.items())
        for corner in ((place * width, 0), ((place + 1) * width, count))
    ]
    return _on_number_axes(chart, [Shape("bars", MUTED, corners)])


def _lines(chart: Lines) -> Plot:
    shapes = []
    for style, series in enumerate(chart.series):
        points = _finite(series)
        shapes.append(Shape("curve", style, points, series.label))
        if len(points) <= MOST_DOTTED_POINTS:
            shapes.append(Shape("dots", style, points))
    return _on_number_axes(chart, shapes)


def _scatter(chart: Scatter) -> Plot:
    dots = [
        Shape("dots", style, _finite(series), series.label)
        for style, series in enumerate(chart.series)
    ]
    lines = [
        Shape("curve", style, _finite(series), series.label)
        for style, series in enumerate(chart.fitted, start=len(dots))
    ]
    drawn = _on_number_axes(chart, [*dots, *lines])
    return replace(drawn, shapes=tuple(_thinned(shape) for shape in drawn.shapes))


def _dots(chart: Dots) -> Plot:
    rows = list(reversed(chart.rows))
    shapes = []
    plain = MUTED if any(row.highlighted for row in rows) else MAIN
    for style, highlighted in ((plain, False), (MAIN, True)):
        chosen = [
            (row, place + 0.5)
            for place, row in enumerate(rows)
            if row.highlighted == highlighted and math.isfinite(row.value)
        ]
        ends = [
            (end, y)
            for row, y in chosen
            if row.low is not None and row.high is not None and math.isfinite(row.high - row.low)
            for end in (row.low, row.high)
        ]
        shapes.append(Shape("segments", style, ends))
        shapes.append(Shape("dots", style, [(row.value, y) for row, y in chosen]))
    names = category_axis(chart.y_label, [row.label for row in rows])
    return _placed(chart, shapes, _x_axis(chart, shapes), names)


def _paired_bars(chart: PairedBars) -> Plot:
    width = BAR_SHARE / max(len(chart.series), 1)
    shapes = []
    for order, series in enumerate(chart.series):
        left = (1 - BAR_SHARE) / 2 + order * width
        corners = [
            corner
            for place, value in enumerate(series.values)
            if math.isfinite(value)
            for corner in ((place + left, 0), (place + left + width, value))
        ]
        # Dark beside pale, so that a pair differs in grey.
        style = {1: MUTED, 2: ACCENT}.get(order, order)
        shapes.append(Shape("bars", style, corners, series.label))
    names = category_axis(chart.x_label, chart.categories)
    return _placed(chart, shapes, names, _y_axis(chart, shapes))


def _finite(series: Series) -> list[Point]:
    pairs = zip(series.x, series.y, strict=True)
    return [(x, y) for x, y in pairs if math.isfinite(x) and math.isfinite(y)]


def _thinned(shape: Shape) -> Shape:
    if shape.kind != "dots":
        return shape
    cells = {(round(x * SCATTER_CELLS), round(y * SCATTER_CELLS)): (x, y) for x, y in shape.points}
    return replace(shape, points=list(cells.values()))


def _x_axis(chart: Chart, shapes: Iterable[Shape]) -> Axis:
    values = [x for shape in shapes for x, _ in shape.points]
    markers = [marker.value for marker in chart.x_markers]
    return number_axis(chart.x_label, values + markers, chart.x_range)


def _y_axis(chart: Chart, shapes: Iterable[Shape]) -> Axis:
    values = [y for shape in shapes for _, y in shape.points]
    markers = [marker.value for marker in chart.y_markers]
    return number_axis(chart.y_label, values + markers, chart.y_range)


def _on_number_axes(chart: Chart, shapes: Sequence[Shape]) -> Plot:
    return _placed(chart, shapes, _x_axis(chart, shapes), _y_axis(chart, shapes))


def _placed(chart: Chart, shapes: Iterable[Shape], x: Axis, y: Axis) -> Plot:
    placed = tuple(
        replace(
            shape, points=[(x.fraction(float(a)), y.fraction(float(b))) for a, b in shape.points]
        )
        for shape in shapes
        if shape.points
    )
    return Plot(chart.title, x, y, placed, _rules(chart.x_markers, x), _rules(chart.y_markers, y))


def _rules(markers: Iterable[Marker], axis: Axis) -> tuple[Rule, ...]:
    rules = []
    right_ends: dict[int, float] = {}
    shown = (marker for marker in markers if axis.low <= marker.value <= axis.high)
    for marker in sorted(shown, key=lambda marker: marker.value):
        at, half = axis.fraction(float(marker.value)), len(marker.label) * LETTER_WIDTH / 2
        level = 0
        while right_ends.get(level, -math.inf) > at - half:
            level += 1
        right_ends[level] = at + half
        rules.append(Rule(at, marker.label, level))
    return tuple(rules)
