from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from fitting.measurement.items import item_analysis

NORMAN = pd.DataFrame([[5, 4, 6], [4, 6, 8], [2, 4, 6], [3, 5, 4], [3, 3, 3], [1, 2, 3]])
ESSAYS = pd.DataFrame(
    [
        *([10, 9, 7, 8, 8, 9], [7, 5, 8, 6, 8, 7], [4, 5, 6, 5, 6, 7]),
        *([8, 7, 5, 6, 7, 6], [2, 3, 5, 4, 3, 2], [4, 3, 2, 3, 4, 3]),
    ]
)


def test_alpha_and_kr20():
    assert item_analysis(NORMAN).alpha == approx(0.8333, abs=1e-4)
    assert item_analysis(NORMAN).kr20 is None
    assert item_analysis((NORMAN >= 4).astype(int)).kr20 == approx(0.8571, abs=1e-4)


def test_alphas_interval_is_that_of_icc3k():
    # Shrout and Fleiss's table, for which psych::ICC gives these limits.
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert item_analysis(pd.DataFrame(table)).alpha_interval == approx((0.6757, 0.9859), abs=1e-4)


def test_split_halves():
    halves = item_analysis(ESSAYS).split_half
    odd, first = halves["odd_even"], halves["first_last"]
    assert (odd.r, odd.spearman_brown) == approx((0.9427, 0.9705), abs=1e-4)
    assert (first.r, first.spearman_brown, first.rulon) == approx((0.9686, 0.984, 0.9836), abs=1e-4)


def test_alpha_is_the_mean_of_all_splits_in_rulons_form_only():
    orders = [[0, *two, *({1, 2, 3, 4, 5} - {*two})] for two in combinations(range(1, 6), 2)]
    splits = [item_analysis(ESSAYS[order]).split_half["first_last"] for order in orders]
    assert np.mean([split.rulon for split in splits]) == approx(item_analysis(ESSAYS).alpha)
    assert item_analysis(ESSAYS).alpha == approx(0.9546, abs=1e-4)
    assert np.mean([split.spearman_brown for split in splits]) == approx(0.9619, abs=1e-4)


def test_each_item_is_set_against_the_others():
    items = item_analysis(ESSAYS).items
    for column in ESSAYS:
        rest = ESSAYS.drop(columns=column)
        alpha = 5 / 4 * (1 - rest.var().sum() / rest.sum(axis=1).var())
        assert items["item_total"][column] == approx(ESSAYS[column].corr(rest.sum(axis=1)))
        assert items["alpha_if_dropped"][column] == approx(alpha)


def test_an_item_that_nobody_marked_changes_nothing():
    result = item_analysis(NORMAN.assign(unused=np.nan))
    assert result.alpha == result.alpha_listwise == approx(0.8333, abs=1e-4)


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (NORMAN[[0]], "one item"),
        (NORMAN[:1], "two sheets"),
        (NORMAN * 0 + 0.1, "do not vary"),
        (pd.DataFrame([[1, 5], [2, 4], [3, 3]]), "do not vary"),
    ],
)
def test_an_undefined_alpha_says_why(marks, cause):
    result = item_analysis(marks)
    assert result.alpha is None
    assert cause in result.undefined["alpha"]


@given(arrays(float, (7, 4), elements=st.sampled_from([1, 2, 5, np.nan]), fill=st.nothing()))
def test_alpha_is_a_number_of_at_most_one_or_has_a_reason(marks):
    marks[0, 0] = 1
    result = item_analysis(pd.DataFrame(marks))
    if result.alpha is None:
        assert result.undefined["alpha"]
    else:
        assert result.alpha_interval[0] <= result.alpha <= result.alpha_interval[1] <= 1
