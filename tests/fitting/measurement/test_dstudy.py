from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from fitting.errors import FittingError
from fitting.measurement.coefficients import typed_universe
from fitting.measurement.dstudy import d_study
from fitting.measurement.sheets_needed import sheets_needed
from fitting.raters.model import fit
from simulation.ratings import Scenario, simulate

MMI = {
    **{"student": 0.79, "student:item": 0, "student:rater": 0.10, "student:case": 0.39},
    **{"student:case:rater": 0.75, "student:case:item": 0.12, "student:rater:item": 0.03},
    "residual": 0.17,
}


@pytest.mark.parametrize(
    ("generalized", "sizes", "denominator", "g"),
    [
        (["rater"], {}, 2.35, 0.5532),
        (["item"], {}, 2.35, 0.8638),
        (["case"], {}, 2.35, 0.3915),
        (["rater"], {"rater": 2}, 1.825, 0.7123),
        (["item"], {"item": 3}, 2.1367, 0.9501),
        (["case", "rater", "item"], {"case": 6, "rater": 2, "item": 3}, 0.9839, 0.8029),
    ],
)
def test_normans_interviews(generalized, sizes, denominator, g):
    universe = typed_universe(MMI)
    universe = replace(universe, fixed=frozenset(universe.facets) - {*generalized})
    variances = universe.at(dict.fromkeys(universe.facets, 1) | sizes)
    assert variances.universe + variances.relative_error == approx(denominator, abs=1e-4)
    assert variances.relative == approx(g, abs=1e-4)


def test_other_designs_for_the_interviews():
    sizes = {"item": [3], "case": range(1, 13), "rater": range(1, 5)}
    designs = d_study(typed_universe(MMI), sizes).designs.set_index(["case", "rater"])["relative"]
    expected = {(12, 1): 0.7876, (4, 3): 0.7889, (3, 4): 0.7684, (6, 1): 0.7142, (5, 2): 0.7809}
    assert {design: designs[design] for design in expected} == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("case", "item", "gs", "best"),
    [
        (60, 30, [0.7692, 0.7273, 0.6818, 0.6400, 0.6024], [(30, 1)]),
        (30, 60, [0.7692, 0.7692, 0.7500, 0.7273, 0.7042], [(30, 1), (20, 2)]),
        (15, 75, [0.7692, 0.7921, 0.7895, 0.7805, 0.7692], [(20, 2)]),
    ],
)
def test_questions_per_case_in_two_hours(case, item, gs, best):
    universe = typed_universe({"student": 10, "student:case": case, "student:case:item": item})
    study = d_study(universe, cost={"item": 2, "case": 2}, budget=120)
    assert study.designs["case"][:5].tolist() == [30, 20, 15, 12, 10]
    assert study.designs["relative"][:5].tolist() == approx(gs, abs=1e-4)
    assert (study.best["relative"]["case"], study.best["relative"]["item"]) in best


@given(st.integers(1, 20), st.integers(0, 20), st.integers(1, 20))
def test_the_cheapest_design_is_spearman_browns(student, rater, residual):
    study = d_study(typed_universe({"student": student, "rater": rater, "residual": residual}))
    assert study.cheapest["relative"]["rater"] == -(-4 * residual // student)
    assert study.cheapest["absolute"]["rater"] == -(-4 * (rater + residual) // student)


def test_a_target_or_budget_out_of_reach_says_so():
    universe = typed_universe({"student": 1, "student:case": 1, "student:case:item": 1})
    study = d_study(universe, {"case": [2]}, cost={"case": 10}, budget=5)
    assert study.cheapest["relative"] is study.best["relative"] is None
    assert "highest is 0.666" in study.undefined["cheapest design for relative G"]
    assert "costs 20" in study.undefined["best design"]


@pytest.mark.parametrize(
    ("variance", "options", "cause"),
    [
        ({"student": 0, "residual": 1}, {}, "No true differences"),
        ({"student": 1, "residual": -1}, {}, "negative"),
        ({"student:rater": 1}, {}, "is missing"),
        ({"student": 1}, {}, "No facet"),
        ({"student": 1, "residual": 1}, {"target": 80}, "between 0 and 1"),
        ({"student": 1, "residual": 1}, {"sizes": {"rater": [0]}}, "at least one"),
        ({"student": 1, "residual": 1}, {"cost": {"item": 1}}, "choose from rater"),
    ],
)
def test_what_cannot_be_answered_says_why(variance, options, cause):
    with pytest.raises(FittingError, match=cause):
        d_study(typed_universe(variance), **options)


def test_reliability_of_sheets_is_the_squared_correlation_with_the_truth():
    claimed, actual = [], []
    for seed in range(30):
        rotation = simulate(Scenario(students=60, raters=50), seed)
        fitted = fit(rotation.sheets, rotation.points)
        needed, students = sheets_needed(fitted), fitted.students.merge(rotation.truth, on="id")
        claimed.append([needed.raw, needed.adjusted])
        actual.append(students[["raw", "adjusted"]].corrwith(students["score"]) ** 2)
        curve = needed.curve.set_index("sheets")
        assert curve["raw"][needed.needed_raw - 1] < 0.8 <= curve["raw"][needed.needed_raw]
    assert np.mean(claimed, axis=0) == approx(np.mean(actual, axis=0), abs=0.03)


def test_raters_of_one_student_each_give_the_raw_answer_alone():
    sheets = pd.DataFrame({"student": list("aabbcc"), "rater": list("uvwxyz")})
    needed = sheets_needed(fit(sheets.assign(score=[10, 30, 40, 60, 70, 90])), target=0.9)
    assert (needed.raw, needed.needed_raw) == approx((8 / 9, 3))
    assert needed.needed_adjusted is None
    assert "no rater has rated two students" in needed.undefined["adjusted"]
