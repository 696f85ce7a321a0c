import math

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scanform.charts.axes import number_axis
from scanform.charts.kinds import (
    Bars,
    Dot,
    Dots,
    Histogram,
    Lines,
    Marker,
    PairedBars,
    Scatter,
    Series,
)
from scanform.charts.plots import plot
from scanform.charts.saving import save_chart
from scanform.errors import UsageError


def in_units(drawn, shape):
    x, y = drawn.x, drawn.y
    return [
        (round(x.low + a * (x.high - x.low), 2), round(y.low + b * (y.high - y.low), 2))
        for a, b in drawn.shapes[shape].points
    ]


def test_a_histogram_counts_the_top_of_the_range_in_its_last_bin():
    drawn = plot(Histogram([0, 9.9, 10, 95, 100, math.nan], bin_width=10, x_range=(0, 100)))
    assert in_units(drawn, 0) == [(0, 0), (10, 2), (10, 0), (20, 1), (90, 0), (100, 2)]
    assert [tick.text for tick in drawn.y.ticks] == ["0", "1", "2"]


def test_an_axis_grows_to_hold_a_marker():
    drawn = plot(Lines([Series("", [1, 2], [0.2, 0.4])], y_markers=[Marker(0.8, "Target")]))
    assert (drawn.y.high, drawn.y_rules[0].at) == (pytest.approx(0.8), 1)


def test_labels_of_close_markers_stand_on_different_levels():
    markers = [Marker(50, "Pass mark"), Marker(52, "Class mean"), Marker(95, "You")]
    drawn = plot(Histogram([50], x_range=(0, 100), x_markers=markers))
    assert [rule.level for rule in drawn.x_rules] == [0, 1, 0]


def test_dots_run_from_the_top_down():
    drawn = plot(Dots([Dot("first", 2, 1, 3), Dot("second", 5)]))
    assert [tick.text for tick in drawn.y.ticks] == ["second", "first"]
    assert in_units(drawn, 0) == [(1, 1.5), (3, 1.5)]
    assert in_units(drawn, 1) == [(5, 0.5), (2, 1.5)]


def test_a_large_scatter_draws_coincident_points_once():
    drawn = plot(Scatter([Series("", [1, 2] * 5000, [3, 4] * 5000)]))
    assert in_units(drawn, 0) == [(1, 3), (2, 4)]


@given(st.lists(st.floats(-1e6, 1e6)))
def test_an_axis_covers_its_values_with_a_few_ticks(values):
    axis = number_axis("", values, None)
    slack = (axis.high - axis.low) * 1e-6
    assert all(axis.low - slack <= value <= axis.high + slack for value in values)
    assert 2 <= len(axis.ticks) <= 10


def test_every_kind_prints_its_text_as_text_even_with_no_data(tmp_path):
    charts = [
        Histogram([], title="#panic() *x*"),
        Lines([Series("curve", [1], [math.nan])], x_label="Sheets"),
        Scatter([Series("points", [1], [1])], [Series("fit", [0, 2], [0, 2])]),
        Dots([]),
        PairedBars(["low", "high"], [Bars("You", [1, -2]), Bars("They", [0, 3])]),
    ]
    save_chart(charts, tmp_path / "all.pdf")
    text = pypdfium2.PdfDocument(tmp_path / "all.pdf")[0].get_textpage().get_text_range()
    assert all(word in text for word in ("#panic() *x*", "Sheets", "points", "They", "high"))


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<svg")])
def test_the_extension_chooses_the_format(tmp_path, name, start):
    save_chart(Histogram([1, 2, 2]), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_another_extension_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"\.png, \.svg or \.pdf"):
        save_chart(Histogram([1]), tmp_path / "a.gif")
