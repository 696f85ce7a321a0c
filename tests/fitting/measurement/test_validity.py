import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from fitting.errors import FittingError
from fitting.measurement.validity import compare, correlate

CLERKS, RESIDENTS, DOCTORS = [52, 48, 61, 55, 47.0], [66, 59, 80, 71.0], [75, 82, 69.0]


def groups(*scores):
    rows = [(level, score) for level, own in enumerate(scores) for score in own]
    return pd.DataFrame(rows, columns=["level", "score"]).reset_index(names="student")


def test_two_groups_by_welchs_t():
    result, expected = (
        compare(groups(CLERKS, RESIDENTS), "year"),
        stats.ttest_ind(RESIDENTS, CLERKS, equal_var=False),
    )
    assert (result.difference.t, result.difference.p) == approx(tuple(expected))
    assert (result.difference.low, result.difference.high) == approx(expected.confidence_interval())
    pooled_t = stats.ttest_ind(RESIDENTS, CLERKS).statistic
    assert result.effect_size == approx(pooled_t * (1 / 5 + 1 / 4) ** 0.5)


def test_three_groups_by_anova_with_each_student_counted_once():
    table = groups(CLERKS, RESIDENTS, DOCTORS)
    result = compare(pd.concat([table, table[:6]]), "year")
    assert (result.f, result.p) == approx(tuple(stats.f_oneway(CLERKS, RESIDENTS, DOCTORS)))
    assert not result.repeated


def test_students_seen_twice_are_compared_with_themselves():
    later = [55, 47, 69, 60, 53]
    result = compare(groups(CLERKS, later).assign(student=[*range(5)] * 2), "time")
    expected = stats.ttest_rel(later, CLERKS)
    assert result.repeated
    assert (result.f, result.p) == approx((expected.statistic**2, expected.pvalue))
    assert result.difference.value == approx(4.2)


def test_a_criterion_and_its_correction():
    table = groups(CLERKS, RESIDENTS).assign(criterion=[3, 5, 4, 2, 4, 6, 3, 5, 7])
    result = correlate(table, "exam", 0.8, 0.45)
    expected = stats.pearsonr(table["score"], table["criterion"])
    assert (result.r, result.p) == approx(tuple(expected))
    assert result.interval == approx(expected.confidence_interval())
    assert result.corrected == approx(result.r / 0.6)
    assert "pass 1" in correlate(table, "exam", 0.1).undefined["corrected"]
    assert correlate(table, "exam").corrected is None


def test_what_cannot_be_answered_says_why():
    with pytest.raises(FittingError, match="two values"):
        compare(groups(CLERKS), "year")
    with pytest.raises(FittingError, match="too few or too alike"):
        compare(groups([1, 1], [2, 2]), "year")
    with pytest.raises(FittingError, match="do not vary"):
        correlate(groups(CLERKS).assign(criterion=1), "exam")
    with pytest.raises(FittingError, match="the data have 0"):
        correlate(groups(CLERKS).assign(criterion=np.nan), "exam")
