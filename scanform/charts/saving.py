"""Charts as files of their own."""

from collections.abc import Sequence
from pathlib import Path

from scanform.charts.kinds import Chart
from scanform.charts.plots import plot
from scanform.errors import UsageError
from templates.typesetting import FONT, typeset, typeset_pictures

LAYOUT = Path(__file__).with_name("alone.typ")
PNG_PIXELS_PER_INCH = 200


def save_chart(chart: Chart | Sequence[Chart], path: Path | str) -> None:
    """Writes a chart, or several in a grid, as PNG, SVG or PDF by the path's extension."""
    path = Path(path)
    charts = chart if isinstance(chart, Sequence) else [chart]
    data = {"font": FONT, "plots": [plot(each) for each in charts]}
    match path.suffix.lower():
        case ".pdf":
            content = typeset(LAYOUT, data)
        case ".png":
            (content,) = typeset_pictures(LAYOUT, data, ppi=PNG_PIXELS_PER_INCH)
        case ".svg":
            (content,) = typeset_pictures(LAYOUT, data, kind="svg")
        case _:
            raise UsageError(f"{path}: a chart's name must end in .png, .svg or .pdf.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
