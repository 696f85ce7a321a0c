"""What a chart shows, in the data's own units. Values that are not finite are left out."""

from collections.abc import Sequence
from dataclasses import dataclass

Range = tuple[float, float]


@dataclass(frozen=True)
class Marker:
    """A labelled line across the chart, such as a cut or a target."""

    value: float
    label: str = ""


@dataclass(frozen=True)
class Series:
    """Points with a name for the legend."""

    label: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Dot:
    """One row of a dot chart: an estimate and, where known, its interval."""

    label: str
    value: float
    low: float | None = None
    high: float | None = None
    highlighted: bool = False


@dataclass(frozen=True, kw_only=True)
class _Framed:
    """What every chart has. Without a range, an axis covers the data and the markers."""

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_range: Range | None = None
    y_range: Range | None = None
    x_markers: Sequence[Marker] = ()
    y_markers: Sequence[Marker] = ()


@dataclass(frozen=True)
class Histogram(_Framed):
    """How many values fall in each bin. `y_label` says what is counted."""

    values: Sequence[float]
    bin_width: float | None = None


@dataclass(frozen=True)
class Lines(_Framed):
    """Curves; short ones show their points too."""

    series: Sequence[Series]


@dataclass(frozen=True)
class Scatter(_Framed):
    """Groups of points, and lines fitted through them."""

    series: Sequence[Series]
    fitted: Sequence[Series] = ()


@dataclass(frozen=True)
class Dots(_Framed):
    """A row per estimate, from the top down, with the values along x."""

    rows: Sequence[Dot]


@dataclass(frozen=True)
class Bars:
    """One value for each category of a bar chart."""

    label: str
    values: Sequence[float]


@dataclass(frozen=True)
class PairedBars(_Framed):
    """For each category along x, a bar of each series side by side."""

    categories: Sequence[str]
    series: Sequence[Bars]


Chart = Histogram | Lines | Scatter | Dots | PairedBars
