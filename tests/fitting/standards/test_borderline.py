import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from fitting.standards.borderline import from_grades

FAILS, PASSES = [32, 36, 45, 33, 28, 35], [38, 43, 46, 36, 55, 63, 49]
NORMAN = pd.DataFrame({"score": FAILS + PASSES, "grade": [2] * 6 + [3] * 7, "station": ""})


def test_borderline_group():
    clear = pd.DataFrame({"score": [5, 90], "grade": [1, 4], "station": ""})
    standard = from_grades("borderline-group", pd.concat([NORMAN, clear]), (2, 3))
    assert standard.cut == approx(41.4615, abs=1e-4)
    assert standard.standard_error == approx(stats.sem(FAILS + PASSES))
    assert standard.details["median"][0] == 38


def test_borderline_regression():
    standard = from_grades("borderline-regression", NORMAN, (2, 3))
    line = standard.details.loc[0, ["intercept", "slope"]].tolist()
    assert (standard.cut, *line) == approx((40.9881, 10.2143, 12.3095), abs=1e-4)
    expected = stats.linregress(NORMAN["grade"] - 2.5, NORMAN["score"]).intercept_stderr
    assert standard.standard_error == approx(expected)


def test_contrasting_groups_part_where_their_densities_are_equal():
    cut = from_grades("contrasting-groups", NORMAN, (2, 3)).cut
    fail, passing = (stats.norm(np.mean(s), np.std(s, ddof=1)).pdf(cut) for s in (FAILS, PASSES))
    assert np.mean(FAILS) < cut < np.mean(PASSES)
    assert fail == approx(passing)
    alike = NORMAN[:6].assign(score=[1, 2, 3, 7, 8, 9], grade=[1, 1, 1, 4, 4, 4])
    assert from_grades("contrasting-groups", alike, (2, 2)).cut == approx(5)


def test_the_contrasts_standard_error_is_the_spread_of_its_cuts():
    random, grades = np.random.default_rng(0), np.repeat([1, 3], [30, 70])
    scores = random.normal(np.where(grades == 1, 40, 65), np.where(grades == 1, 7, 12), (300, 100))
    sheets = pd.DataFrame(
        {
            "score": scores.ravel(),
            "grade": np.tile(grades, 300),
            "station": np.repeat(range(300), 100),
        }
    )
    cuts = from_grades("contrasting-groups", sheets, (2, 2)).details
    assert cuts["standard_error"].mean() == approx(cuts["cut"].std(), rel=0.1)


def test_the_overall_cut_is_the_mean_of_the_stations():
    easy = NORMAN.assign(station="2", score=NORMAN["score"] + 20)
    standard = from_grades(
        "borderline-group", pd.concat([NORMAN.assign(station="1"), easy]), (2, 3)
    )
    assert standard.details["cut"].tolist() == approx([41.4615, 61.4615], abs=1e-4)
    assert standard.cut == approx(51.4615, abs=1e-4)
    assert standard.standard_error == approx(stats.sem(FAILS + PASSES) / 2**0.5)


@pytest.mark.parametrize(
    ("method", "grades", "cause"),
    [
        ("borderline-group", 4, "nobody was graded borderline"),
        ("borderline-regression", 4, "grades and scores differ"),
        ("borderline-regression", 5 - NORMAN["grade"], "do not rise"),
        ("contrasting-groups", 4, "below borderline"),
        ("contrasting-groups", 5 - NORMAN["grade"], "clearly above"),
    ],
)
def test_a_station_without_a_cut_says_why_and_leaves_no_overall_cut(method, grades, cause):
    sheets = pd.concat([NORMAN.assign(station="1"), NORMAN.assign(station="2", grade=grades)])
    standard = from_grades(method, sheets, (2, 3))
    assert standard.cut is None
    assert standard.details["cut"].notna().tolist() == [True, False]
    assert cause in standard.undefined["cut at station 2"]
