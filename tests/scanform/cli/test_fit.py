import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

from simulation.ratings import Scenario, simulate

FIT = ("fit", "ratings.csv", "--scale", "1-5")


@pytest.fixture
def ratings(cli):
    table = simulate(Scenario(rotations=2, items=6), 1).table.drop(columns=["site", "rater_type"])
    table.to_csv("ratings.csv", index=False, float_format="%d")
    return table


def test_json_shows_one_rotation_and_uses_the_others(cli, ratings):
    whole = json.loads(cli(*FIT, "--json").out)
    one = json.loads(cli(*FIT, "--json", "--rotation", "02").out)
    assert one["students"] == [row for row in whole["students"] if row["rotation"] == "2"]
    assert set(one["variance"]) == {"student", "rater", "residual"}
    assert set(one["raters"][0]) == {"id", "sheets", "leniency", "low", "high"}
    marks = ratings.query("student == 'S031'").filter(like="q").mean(axis=1)
    assert one["students"][0]["raw"] == approx(25 * (marks.mean() - 1))


def test_the_printed_explanation_adds_up(cli, ratings):
    adjusted = json.loads(cli(*FIT, "--json").out)["students"][0]["adjusted"]
    lines = cli(*FIT, "--explain", "s001").out.splitlines()
    parts = [float(line.split()[-1]) for line in lines if line.startswith("R0")]
    assert (len(parts), sum(parts)) == (5, approx(adjusted, abs=0.03))


def test_text_says_what_adjusting_is_worth(cli, ratings):
    text = " ".join(cli(*FIT, "--plot", "map.svg").out.split())
    for words in ("is the raters' leniency", "raw and", "Cross-validation supports"):
        assert words in text
    assert "<svg" in Path("map.svg").read_text("utf-8")


def test_paper_anchors_the_chosen_rater(cli, ratings):
    found = json.loads(cli(*FIT, "--method", "paper", "--anchor", "r002", "--json").out)
    assert {row["id"]: row["rrp"] for row in found["raters"]}["R002"] == 500
    assert [row["model"] for row in found["models"]] == ["A", "B", "C", "0"]


@pytest.mark.parametrize(
    "wrong", [("--explain", "nobody"), ("--anchor", "R002"), ("--margin", "0"), ("--method", "x")]
)
def test_wrong_usage(cli, ratings, wrong):
    outcome = cli(*FIT, *wrong)
    assert (outcome.status, outcome.out) == (2, "")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["shrunk", "linear", "paper"])
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ("abcdef", "wxyz", "12", "1355"))), min_size=1, max_size=25
    )
)
def test_any_small_table_prints_without_nan(cli, method, rows):
    Path("ratings.csv").write_text("\n".join(["student,rater,rotation,q1", *map(",".join, rows)]))
    for form in ((), ("--json",)):
        outcome = cli(*FIT, "--method", method, "--details", *form)
        assert outcome.status == 0
        assert not {"nan", "inf", "nan%"} & set(outcome.out.lower().split())
