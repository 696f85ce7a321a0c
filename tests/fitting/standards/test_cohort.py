import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from fitting.errors import FittingError
from fitting.standards.cohort import fixed, hofstee, norm

HUNDRED = np.arange(100) + 0.5
classes = st.lists(st.integers(0, 100), min_size=2, unique=False).map(
    lambda s: np.array([*s, 50.5])
)


def test_a_fixed_mark_fails_those_below_it():
    assert fixed(HUNDRED, 60).failed == 60
    assert fixed(np.array([100 * (3.4 - 1) / 4 - 1e-13, 59.9]), 60).failed == 1


def test_the_bottom_five_percent():
    standard = norm(HUNDRED, fail=5)
    assert 4.5 < standard.cut <= 5.5
    assert standard.fail_rate == 5
    assert standard.standard_error == approx(100 * (0.05 * 0.95 / 100) ** 0.5, rel=0.2)


def test_deviations_below_the_mean():
    assert norm(np.array([40.0, 50, 60]), sd=1.5).cut == approx(35)


@given(classes, st.integers(1, 99))
def test_ties_never_fail_more_than_was_asked(scores, percent):
    assert norm(scores, fail=percent).fail_rate <= percent


def test_hofstee_with_normans_limits():
    standard = hofstee(HUNDRED, (25, 75), (0, 75))
    assert (standard.cut, standard.fail_rate) == approx((45, 45))


@given(classes)
def test_hofstees_cut_is_where_the_curve_passes_the_line(scores):
    cut = hofstee(scores, (0, 100), (0, 100)).cut
    assert 100 * np.mean(scores < cut - 1e-9) - 1e-6 <= 100 - cut
    assert 100 - cut <= 100 * np.mean(scores <= cut + 1e-9) + 1e-6


@pytest.mark.parametrize(
    ("cuts", "rates", "cause"),
    [((50, 70), (0, 20), "lowest cut fails 50.0%"), ((1, 4), (10, 20), "fails only 4.0%")],
)
def test_a_curve_that_misses_the_line_gives_no_cut(cuts, rates, cause):
    standard = hofstee(HUNDRED, cuts, rates)
    assert standard.cut is standard.fail_rate is None
    assert cause in standard.undefined["cut"]


def test_senseless_requests_are_refused():
    with pytest.raises(FittingError, match="lower to the higher"):
        hofstee(HUNDRED, (75, 25), (0, 10))
    with pytest.raises(FittingError, match="do not vary"):
        norm(np.full(5, 70.0), fail=20)
