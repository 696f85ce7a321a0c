"""A very small simulated year, through the commands, the watcher and the web page."""

import pandas as pd
import pytest

from benchmarks.measuring import SCANFORM
from benchmarks.school_year import audit
from benchmarks.school_year.running import run_year
from simulation.school.year import MISHAPS, Size, school_year

SIZE, SEED = Size(students=5, clerkships=2, blocks=1, sheets_each=3), 1
YEAR = school_year(SIZE, SEED)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("year")


@pytest.fixture(scope="module")
def outcome(folder):
    return run_year(SIZE, SEED, SCANFORM, folder, folder / "scans")


def faults(checks):
    return {check.name: len(check.faults) for check in checks if check.faults}


def test_every_mishap_happens():
    assert {sheet.mishap for each in YEAR.sheets.values() for sheet in each} == {"", *MISHAPS}


def test_issued_scores_equal_those_from_the_true_marks(outcome):
    assert faults(outcome.checks) == {}
    assert all(check.among for check in outcome.checks)
    assert outcome.asked.keys() >= {"mark", "student", "conflict", "rejected"}


def test_the_audit_finds_a_lost_a_doubled_and_a_misread_sheet(outcome, folder, tmp_path):
    table = pd.read_csv(folder / "ratings.csv", dtype=str)
    table.loc[2, "q1"] = "X"
    pd.concat([table[1:], table[1:2]]).to_csv(tmp_path / "harmed.csv", index=False)
    assert faults(audit.check_sheets(YEAR, tmp_path / "harmed.csv")) == {
        "sheets lost": 1,
        "sheets doubled": 1,
        "sheets with a wrong mark": 1,
    }


def test_the_audit_finds_scores_that_one_mark_has_moved(outcome, folder):
    year = school_year(SIZE, SEED)
    sheet = next(sheet for each in year.sheets.values() for sheet in each if sheet.is_scored)
    sheet.marks["q1"] = "4" if sheet.marks["q1"] == "1" else "1"
    found = faults(audit.check_reports(year, folder))
    assert found["raw scores that differ"] == 1
    assert found["adjusted scores that differ"] >= 1
