import numpy as np
import pandas as pd
import pytest
from pytest import approx

from fitting.errors import FittingError
from fitting.measurement.change import change, error_ratios

ESSAYS = pd.DataFrame({"pre": [26, 20, 15, 20, 10, 9], "post": [25, 21, 18, 19, 9, 10]}) / 3


@pytest.mark.parametrize(
    ("r", "gain", "ancova"), [(0.3, 1.4, 0.91), (0.5, 1, 0.75), (0.8, 0.4, 0.36)]
)
def test_error_beside_the_post_test_alone(r, gain, ancova):
    assert error_ratios(r) == approx({"gain": gain, "ancova": ancova})


def test_gains_in_the_essays():
    result = change(ESSAYS)
    assert (result.gain.value, result.gain_sd) == approx((0.1111, 0.5443), abs=1e-4)
    assert (result.gain.t, result.gain.df, result.gain.p) == approx((0.5, 5, 0.6383), abs=1e-4)
    correlations = (result.slope, result.r_pre_post, result.r_pre_gain)
    assert correlations == approx((0.9288, 0.9686, -0.2862), abs=1e-4)
    assert result.pretest_helps == {"gain": True, "ancova": True}


def test_the_effect_of_a_treatment_in_three_ways():
    result = change(ESSAYS.assign(group=["coached"] * 3 + ["control"] * 3))
    effect = result.effects["coached"]
    assert (effect.post.value, effect.gain.value) == approx((2.8889, 0.4444), abs=1e-4)
    ancova = (effect.ancova.value, effect.ancova.standard_error, effect.ancova.df, effect.ancova.p)
    assert ancova == approx((0.9890, 0.3966, 3, 0.0882), abs=1e-4)
    assert result.slope == approx(0.7772, abs=1e-4)


def test_an_unreliable_pretest_makes_gain_scores_worse():
    random = np.random.default_rng(0)
    scores = random.normal(0, 0.3**0.5, (2000, 1)) + random.normal(0, 0.7**0.5, (2000, 2))
    result = change(pd.DataFrame(scores, columns=["pre", "post"]))
    assert result.pretest_helps == {"gain": False, "ancova": True}


def test_equal_gains_have_no_t():
    result = change(ESSAYS.assign(post=ESSAYS["pre"] + 1))
    assert result.gain.t is None
    assert "gained the same" in result.undefined["t"]


@pytest.mark.parametrize(
    ("table", "cause"), [(ESSAYS[:2], "Too few"), (ESSAYS.assign(pre=0.1), "do not vary")]
)
def test_what_cannot_be_answered_says_why(table, cause):
    with pytest.raises(FittingError, match=cause):
        change(table)
