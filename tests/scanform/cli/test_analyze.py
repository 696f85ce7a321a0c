import json
import re
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from pytest import approx

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"
WARD = (EXAMPLES / "simulated-ward.csv", "--scale", "1-5")
STUDENTS = EXAMPLES / "simulated-students.csv"
NORMAN = [[5, 4, 6], [4, 6, 8], [2, 4, 6], [3, 5, 4], [3, 3, 3], [1, 2, 3]]


@pytest.fixture
def figures(cli):
    def run(*arguments):
        outcome = cli("analyze", *arguments, "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return run


@pytest.fixture
def norman(cli):
    table = pd.DataFrame(NORMAN).reset_index(names="student")
    table.melt("student", var_name="rater", value_name="score").to_csv("norman.csv", index=False)
    return "norman.csv"


def test_normans_table_as_a_long_file(figures, norman):
    assert figures("agreement", norman)["icc"]["ICC2"] == approx(0.4762, abs=1e-4)
    assert figures("agreement", norman, "--pass-mark", 4)["fleiss_kappa"] == approx(0.55)
    study = figures("gstudy", norman, "--facets", "Student, Rater", "--sizes", "rater=1")
    assert study["variance"] == approx({"student": 5 / 3, "rater": 5 / 6, "residual": 1})
    assert (study["relative"], study["absolute"]) == approx((0.625, 0.4762), abs=1e-4)
    assert figures("dstudy", norman, "--sizes", "rater=1-3,5")["cheapest"]["absolute"]["rater"] == 5


def test_one_item_has_no_alpha_and_says_so(cli, figures, norman):
    assert figures("items", norman)["alpha"] is None
    assert "No alpha: there is only one item." in cli("analyze", "items", norman).out


def test_typed_components_need_no_store(figures):
    variance = "student=10,student:case=15,residual=75"
    study = figures("dstudy", "--variance", variance, "--cost", "case=2,item=2", "--budget", 120)
    assert study["best"]["relative"] == approx(
        {"case": 20, "item": 2, "relative": 0.7921, "absolute": 0.7921, "cost": 120}, abs=1e-4
    )


def test_naming_what_to_generalize_over_fixes_the_rest(figures):
    assert figures("gstudy", *WARD, "--generalize", "rater") == figures(
        "gstudy", *WARD, "--fixed", "item"
    )


def test_adjusting_saves_sheets(figures):
    needed = figures("dstudy", *WARD)
    student, rater, residual = needed["variance"].values()
    # Students who share some raters lose less to leniency than if they shared none.
    assert needed["needed_raw"] <= -(-4 * (rater + residual) // student)
    assert 4 * residual / student <= needed["needed_adjusted"] < needed["needed_raw"]


def test_validity_joins_a_table_about_the_students_by_id(cli, figures):
    rows = [(f"00{n}", rater, 1 + n % 5) for n in range(1, 9) for rater in "ab"]
    pd.DataFrame(rows, columns=["student", "rater", "q1"]).to_csv("ward.csv", index=False)
    about = pd.DataFrame({"student": range(9, 0, -1)})
    about = about.assign(criterion=50 - about["student"] % 5, group=about["student"] % 5 // 3)
    about.to_csv("about.csv", index=False)
    assert cli("import", "ward.csv", "--scale", "1-5").status == 0
    result = figures("validity", "--students", "about.csv")
    assert (result["criterion"]["students"], result["criterion"]["r"]) == approx((8, -1))
    assert [level["mean"] for level in result["groups"]["levels"]] == approx([30, 250 / 3])


def test_change_from_columns_from_a_long_table_and_from_the_store(cli, figures):
    wide = pd.read_csv(STUDENTS)
    long = wide.melt(["student", "group"], ["post", "pre"], "time", "score")
    long.to_csv("long.csv", index=False)
    sheets = long.assign(rater="r", rotation=long["time"].map({"pre": "R1", "post": "R2"}))
    sheets[["student", "rater", "rotation", "score"]].to_csv("sheets.csv", index=False)
    assert cli("import", "sheets.csv", "--scale", "0-100").status == 0
    gains = (wide["post"] - wide["pre"]).groupby(wide["group"]).mean()
    for source in ([STUDENTS], ["long.csv"], ["--students", STUDENTS]):
        effect = figures("change", *source)["effects"]["coached"]
        assert effect["gain"]["value"] == approx(gains["coached"] - gains["control"])
    for source in (["long.csv"], ["--time", "rotation"]):
        assert figures("validity", *source)["time"]["difference"]["value"] == approx(gains.mean())


@pytest.mark.parametrize(
    "command",
    [
        ("items", *WARD),
        ("agreement", *WARD, "--item", "q2"),
        ("gstudy", *WARD),
        ("dstudy", *WARD),
        ("dstudy", *WARD, "--sizes", "item=4,8", "--cost", "rater=5"),
        ("dstudy", "--variance", "student=1,student:case=2,student:rater=1,residual=1"),
        ("validity", *WARD, "--students", STUDENTS, "--group", "year", "--criterion", "exam"),
        ("change", STUDENTS),
    ],
)
def test_each_command_prints_and_draws(cli, command):
    outcome = cli("analyze", *command, "--plot", "chart.png")
    assert outcome.status == 0, outcome.err
    assert not re.search(r"\b(nan|None|inf)\b", outcome.out)
    with Image.open("chart.png") as chart:
        assert chart.convert("L").getextrema()[0] < 100


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("items", WARD[0]), "--scale"),
        (("validity", *WARD), "--criterion"),
        (("change", *WARD), "two times"),
        (("agreement", *WARD, "--pass-mark", 60), "from 1 to 5"),
        (("agreement", EXAMPLES / "simulated-osce.csv", "--template", "osce"), "one station"),
        (("gstudy", *WARD, "--generalize", "case"), "Cannot generalize"),
        (("dstudy", "--variance", "student"), "name=number"),
        (("dstudy", "--variance", "student=a"), "not a number"),
        (("dstudy", *WARD, "--sizes", "rater=9-1"), "range"),
        (("dstudy", *WARD, "--variance", "student=1"), "not both"),
    ],
)
def test_wrong_usage_is_one_sentence(cli, command, cause):
    outcome = cli("analyze", *command)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cause in outcome.err


@pytest.mark.parametrize("command", ["agreement", "change"])
def test_a_long_table_that_names_no_students_is_asked_for_that_column(cli, command):
    rows = [(s, r, t, s + r * t) for s in range(4) for r in range(2) for t in range(2)]
    pd.DataFrame(rows, columns=["subject", "rater", "time", "score"]).to_csv("e.csv", index=False)
    outcome = cli("analyze", command, "e.csv")
    assert outcome.status != 0 and "column" in outcome.err and "student" in outcome.err
