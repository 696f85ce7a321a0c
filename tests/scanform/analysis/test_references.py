"""Real ratings against R's psych and lme4, through the commands."""

import json

import pytest
from pytest import approx

CROSSED = ["shrout-fleiss", "immer-standards", "immer-ptam4-crossed", "osce-uto-crossed"]
WITH_ITEMS = [
    "aibs",
    "immer-ptam1",
    "immer-ptam2",
    "nih",
    "osce-uto",
    "sirt-ratings2",
    "sirt-ratings3",
]
LINKED = ["aibs", "immer-papers", "immer-ptam1", "immer-ptam2", "osce-uto", "sirt-ratings3"]


@pytest.fixture
def analyze(cli, shared):
    def run(name, *command):
        reference = json.loads(shared(f"ratings/{name}/reference.json").read_text())
        scale = "-".join(map(str, reference["scale"]))
        outcome = cli(
            "analyze", *command, shared(f"ratings/{name}/ratings.csv"), "--scale", scale, "--json"
        )
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out), reference

    return run


@pytest.mark.parametrize("name", WITH_ITEMS + CROSSED[2:])
def test_alpha(analyze, name):
    ours, reference = analyze(name, "items")
    assert ours["alpha"] == approx(reference["alpha"]["pairwise"], abs=1e-7)
    assert ours["alpha_listwise"] == approx(reference["alpha"]["listwise"], abs=1e-7)
    assert ours["complete_sheets"] == reference["alpha"]["complete_sheets"]


@pytest.mark.parametrize("name", CROSSED)
def test_iccs_and_their_intervals(analyze, name):
    ours, reference = analyze(name, "agreement")
    assert ours["icc"].keys() == reference["icc"].keys()
    for form, theirs in reference["icc"].items():
        expected = [theirs["value"], theirs["lower95"], theirs["upper95"]]
        assert [ours["icc"][form], *ours["icc_interval"][form]] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", CROSSED)
def test_variance_components(analyze, name):
    ours, reference = analyze(name, "gstudy", "--facets", "student,rater,item")
    anova = {effect: max(value, 0) for effect, value in reference["g_study"]["anova"].items()}
    assert ours["variance"] == approx(anova, abs=1e-7)
    assert ours["variance"] == approx(reference["g_study"]["lme4"], abs=5e-4)


@pytest.mark.parametrize("name", LINKED)
def test_variance_components_of_sparse_designs(analyze, name):
    ours, reference = analyze(name, "gstudy", "--facets", "student,rater")
    low, high = reference["scale"]
    points = {effect: v * (100 / (high - low)) ** 2 for effect, v in ours["variance"].items()}
    assert points == approx(reference["lme4"]["variance"], rel=1e-3)
