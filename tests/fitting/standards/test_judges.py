import numpy as np
import pandas as pd
import pytest
from pytest import approx

from fitting.errors import FittingError
from fitting.standards.judges import angoff, nedelsky

PANEL = [[0.6, 0.7, 0.5, 0.8], [0.5, 0.6, 0.4, 0.7], [0.7, 0.8, 0.6, 0.9]]


def estimates(grid):
    """Judges in rows and items in columns."""
    judges, items = np.indices(np.shape(grid)).reshape(2, -1)
    return pd.DataFrame({"judge": judges, "item": items, "score": np.ravel(grid)})


def test_angoff():
    standard = angoff(estimates(PANEL))
    assert (standard.cut, standard.percent) == approx((2.6, 65))
    assert standard.standard_error == approx(0.2309, abs=1e-4)
    assert standard.details["cut"].tolist() == approx([2.6, 2.2, 3.0])


def test_correcting_a_complete_panel_shows_leniency_and_keeps_the_cut():
    grid = np.array(PANEL) + np.random.default_rng(0).normal(0, 0.01, (3, 4))
    plain, adjusted = angoff(estimates(grid)), angoff(estimates(grid), adjust=True)
    assert adjusted.cut == approx(plain.cut)
    assert plain.standard_error == approx(grid.sum(axis=1).std(ddof=1) / 3**0.5)
    assert adjusted.details["leniency"].tolist() == approx([0, -0.1, 0.1], abs=0.015)


def test_correcting_undoes_a_lenient_judge_who_saw_most_items():
    random = np.random.default_rng(1)
    truth = random.uniform(0.3, 0.7, 30)
    grid = truth + np.array([[0.2], [-0.1], [-0.1]]) + random.normal(0, 0.01, (3, 30))
    grid[1, 10:] = grid[2, :20] = np.nan
    assert angoff(estimates(grid)).cut > truth.sum() + 2
    assert angoff(estimates(grid), adjust=True).cut == approx(truth.sum(), abs=0.15)


@pytest.mark.parametrize(("wrong", "adds"), [(0, 1), (1, 0.5), (2, 1 / 3), (3, 0.25), (4, 0.2)])
def test_nedelsky(wrong, adds):
    standard = nedelsky(estimates([[wrong]]))
    assert standard.cut == approx(adds)
    assert "standard_error" in standard.undefined


@pytest.mark.parametrize(
    ("method", "table", "cause"),
    [
        (angoff, estimates([[1.5]]), "chance"),
        (angoff, estimates([[0.5, np.nan]]), "item 1"),
        (angoff, pd.concat([estimates(PANEL)] * 2), "two estimates"),
        (nedelsky, estimates(PANEL), "whole number"),
    ],
)
def test_unfit_estimates_are_refused(method, table, cause):
    with pytest.raises(FittingError, match=cause):
        method(table)
