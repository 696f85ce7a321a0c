import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from fitting.errors import FittingError
from fitting.measurement.agreement import agreement
from fitting.measurement.anova import Source
from fitting.measurement.icc import absolute_agreement, consistency
from fitting.measurement.kappa import cohen_kappa

NORMAN = [[5, 4, 6], [4, 6, 8], [2, 4, 6], [3, 5, 4], [3, 3, 3], [1, 2, 3]]


def of_grid(grid, **options):
    """Students in rows and raters in columns."""
    grid = np.array(grid, dtype=float)
    students, raters = np.indices(grid.shape).reshape(2, -1)
    sheets = pd.DataFrame({"student": students, "rater": raters})
    return agreement(sheets, pd.DataFrame(grid.ravel()), **options)


def test_normans_table():
    result = of_grid(NORMAN)
    expected = [[30, 5, 6, 1.6667], [12, 2, 6, 0.8333], [10, 10, 1, 1]]
    assert result.anova[["ss", "df", "ms", "variance"]].to_numpy() == approx(
        np.array(expected), abs=1e-4
    )
    assert result.anova["F"][:2].tolist() == approx([6, 6])
    assert result.anova["p"][:2].tolist() == approx([0.00808, 0.0194], rel=0.002)
    iccs = [0.4310, 0.4762, 0.6250, 0.6944, 0.7317, 0.8333]
    assert list(result.icc.values()) == approx(iccs, abs=1e-4)
    sems = [result.sem[name] for name in ("ICC2", "ICC3", "ICC2k", "ICC3k")]
    assert sems == approx([1.3540, 1, 0.7817, 0.5774], abs=1e-4)


def test_normans_printed_anova():
    students, raters = Source(16.94, 5, 3, 13.89, 10), Source(4.78, 2, 6, 13.89, 10)
    assert (students.variance, raters.variance) == approx((0.6663, 0.1668), abs=1e-4)
    assert (raters.f, raters.p) == approx((1.721, 0.228), abs=1e-3)
    assert absolute_agreement(students, raters).value == approx(0.2999, abs=1e-4)
    assert consistency(students).value == approx(0.3242, abs=1e-4)


def test_pearson_and_kappa_for_each_pair():
    pairs = of_grid(NORMAN).pairs[["pearson", "plain", "linear", "quadratic"]]
    expected = [
        [0.6, 0, 0.2, 0.4615],
        [0.5657, 0.0323, 0.1628, 0.2963],
        [0.7778, 0, 0.3143, 0.6111],
    ]
    assert pairs.to_numpy() == approx(np.array(expected), abs=1e-4)


def test_kappa_for_passing_and_failing():
    result = of_grid(NORMAN, pass_mark=4)
    assert result.pairs["plain"].tolist() == approx([0.4, 0.4, 1])
    assert result.fleiss_kappa == approx(0.55)


def test_agreeing_that_an_item_is_hard_earns_no_kappa():
    first = np.array([[1, 4], [1, 5], [2, 4], [2, 5.0]])
    second = np.array([[1, 4], [2, 4], [1, 5], [2, 5.0]])
    assert cohen_kappa(first, second).quadratic == approx(0)


def test_perfect_correlation_with_unequal_leniency():
    result = of_grid([[2, 5], [6, 9], [5, 8], [3, 6], [4, 7]])
    assert result.anova["ss"].tolist() == approx([20, 22.5, 0])
    assert result.pearson == approx(1)
    singles = [result.icc[name] for name in ("ICC1", "ICC2", "ICC3")]
    assert singles == approx([0.0526, 0.3571, 1], abs=1e-4)
    assert result.icc_interval["ICC3"] == (1, 1)


def test_raters_who_share_no_students_give_only_the_one_way_forms():
    sheets = pd.DataFrame({"student": np.repeat(range(6), 3), "rater": range(18)})
    result = agreement(sheets, pd.DataFrame(np.ravel(NORMAN)))
    assert result.icc["ICC1"] == approx(0.4310, abs=1e-4)
    assert result.icc["ICC2"] is None
    assert {"ICC2", "ICC3k", "pearson", "kappa"} <= result.undefined.keys()


def test_intervals_hold_the_truth_in_a_sparse_rotation():
    random, truth = np.random.default_rng(0), {"ICC2": 0.4, "ICC3": 4 / 7}
    held = []
    for _ in range(200):
        grid = random.normal(0, 2, (30, 1)) + random.normal(0, 3**0.5, 35)
        grid += random.normal(0, 3**0.5, grid.shape)
        grid[random.random(grid.shape) > 1 / 7] = np.nan
        limits = of_grid(grid).icc_interval
        held.append([limits[name][0] < value < limits[name][1] for name, value in truth.items()])
    assert np.mean(held, axis=0) == approx([0.95, 0.95], abs=0.04)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [([[3, 3], [3, 3]], "do not vary"), ([[1], [2]], "two raters"), ([[1, 2]], "two students")],
)
def test_what_cannot_be_answered_says_why(grid, cause):
    with pytest.raises(FittingError, match=cause):
        of_grid(grid)


@given(arrays(float, (4, 3), elements=st.sampled_from([1, 2, 3, np.nan]), fill=st.nothing()))
def test_every_icc_is_a_number_within_its_interval_or_has_a_reason(grid):
    grid[0, :2], grid[1, 0] = (1, 2), 2
    result = of_grid(grid)
    for name, value in result.icc.items():
        if value is None:
            assert name in result.undefined
        elif interval := result.icc_interval[name]:
            assert interval[0] <= value <= interval[1] <= 1
        else:
            assert f"{name} interval" in result.undefined
