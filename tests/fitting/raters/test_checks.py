"""What is worked out from a fit: faults are planted, and must be found."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from fitting.raters.diagnostics import rater_diagnostics, unexpected_sheets
from fitting.raters.freezing import freeze, rescore
from fitting.raters.linkage import linkage
from fitting.raters.model import fit
from fitting.raters.reliability import ebel, reliability, sheets_needed, spread
from fitting.raters.validation import cross_validate, rater_consistency
from simulation.ratings import Scenario, simulate


def test_ebel_on_the_papers_two_raters():
    marks = [2, 6, 5, 3, 4, 5, 9, 8, 6, 7]
    sheets = pd.DataFrame({"student": [*"abcde"] * 2, "rater": [*"AAAAABBBBB"], "score": marks})
    found = ebel(fit(sheets)).one_sheet
    assert (found.raw, found.adjusted) == approx((0.0526, 1), abs=1e-4)


def test_reliability_is_the_squared_correlation_with_the_truth():
    made = simulate(Scenario(students=1500, raters=1000, site_gap=0.35), 1)
    found = fit(made.sheets, made.points)
    for column, value in vars(reliability(found)).items():
        students = found.students.merge(made.truth)
        assert value == approx(students[column].corr(students["score"]) ** 2, abs=0.04)
    assert spread(found).rater == approx(0.28, abs=0.05)


def test_cross_validation_tells_leniency_from_none():
    def verdicts(leniency, method):
        runs = (simulate(Scenario(leniency=leniency), seed).sheets for seed in range(4))
        return [cross_validate(fit(run, method=method)).supports_adjusting for run in runs]

    assert all(verdicts(0.5, "shrunk"))
    assert not any(verdicts(0, "paper"))


@pytest.mark.parametrize(("drift", "low", "high"), [(0, 0.6, 1), (1, -0.25, 0.25)])
def test_raters_agree_with_themselves_unless_they_drift(drift, low, high):
    sheets = simulate(Scenario(rotations=4, leniency=0.5, drift=drift), 1).sheets
    assert low < rater_consistency(fit(sheets)).r < high


def test_weakly_linked_sites_are_named_and_paired_across():
    made = simulate(Scenario(site_gap=0.35), 1)
    found = linkage(fit(made.sheets.assign(site=made.table["site"])))
    sites = made.table.groupby("site")
    assert dict(zip(found.groups["group"], map(set, found.groups["students"]), strict=True)) == {
        site: set(rows["student"]) for site, rows in sites
    }
    assert len(found.pairings) == 5
    for student, _, rater in found.pairings.to_numpy():
        theirs = (made.table["student"] == student) | (made.table["rater"] == rater)
        assert made.table["site"][theirs].nunique() == 2
    assert not linkage(fit(simulate(Scenario(), 1).sheets)).is_weak


def test_odd_raters_and_sheets_are_found():
    made = simulate(Scenario(students=150, raters=10, uneven_loads=0, achievement=0.5), 1)
    sheets = made.sheets
    sheets.loc[sheets["rater"] == "R001", "score"] = 60
    erratic = sheets["rater"] == "R002"
    sheets.loc[erratic, "score"] += np.random.default_rng(0).choice([-18, 18], erratic.sum())
    slip = sheets.query("rater == 'R003'")["score"].idxmax()
    sheets.loc[slip, "score"] = 0
    found = fit(sheets.assign(score=sheets["score"].clip(0, 100)))
    raters = rater_diagnostics(found).set_index("id")
    assert "apart little" in raters.loc["R001", "remark"]
    assert "erratic" in raters.loc["R002", "remark"]
    assert unexpected_sheets(found).index[0] == slip


def test_a_student_with_one_sheet_needs_most():
    found = fit(simulate(Scenario(), 1).sheets[4:])
    of_five_sheets = (found.students["high"] - found.students["adjusted"])[1:].max()
    needs = sheets_needed(found, margin=of_five_sheets + 0.01)
    assert list(needs["id"]) == ["S001"]
    assert needs["more"][0] in (3, 4)


@pytest.mark.parametrize("typical_mark", [3.4, 4.6])
def test_a_frozen_fit_replays_and_takes_a_late_sheet(typical_mark):
    made = simulate(Scenario(rotations=2, drift=0.5, typical_mark=typical_mark), 1)
    found = fit(made.sheets, made.points).in_rotation("2")
    frozen = json.loads(json.dumps(freeze(found), allow_nan=False))
    issued = found.students.iloc[0]
    assert issued["id"] not in str(frozen)
    own = made.sheets["student"] == issued["id"]
    sheets, points = made.sheets[own], made.points[own]
    again = rescore(frozen, sheets, points).students.iloc[0]
    assert again["adjusted"] == approx(issued["adjusted"], abs=1e-9)
    assert again["low"] == approx(issued["low"], abs=0.3)

    late = pd.concat([sheets, sheets[:1].assign(rater="new", score=25.0)], ignore_index=True)
    marks = pd.concat([points, points[:1].fillna(0) * 0 + 25], ignore_index=True)
    amended = rescore(frozen, late, marks)
    line = amended.explanation.iloc[-1]
    assert line["corrected"] == approx(25)
    expected = line["weight"] * 25 + (1 - line["weight"]) * issued["adjusted"]
    assert amended.students["adjusted"][0] == approx(expected)
