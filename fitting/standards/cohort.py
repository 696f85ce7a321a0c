"""Pass marks from the students' scores alone: fixed, norm-referenced and Hofstee's compromise."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fitting.arrays import Floats
from fitting.errors import FittingError
from fitting.measurement.inference import Interval, varies
from fitting.standards.standard import Standard, count_failing

# Resampled classes behind a standard error, which is then good to about 5%.
_RESAMPLES = 200


def fixed(scores: Floats, cut: float) -> Standard:
    if not math.isfinite(cut):
        raise FittingError("The pass mark must be a number.")
    undefined = {"standard_error": "the cut was chosen, not estimated"}
    return Standard("fixed", cut, undefined=undefined).applied_to(scores)


def norm(scores: Floats, fail: float | None = None, sd: float | None = None) -> Standard:
    """Fails at most the bottom `fail` percent, or those over `sd` deviations below the mean."""
    if (fail is None) == (sd is None):
        raise FittingError("Give either a percentage to fail or standard deviations, not both.")
    if fail is not None and not 0 < fail < 100:
        raise FittingError("The percentage to fail must lie between 0 and 100.")
    if sd is not None and not 0 <= sd < math.inf:
        raise FittingError("Give the standard deviations below the mean as a number from 0 up.")
    if not varies(scores):
        raise FittingError("The scores do not vary, so no student ranks below another.")

    def cut_of(ordered: Floats) -> float:
        if fail is None:
            return float(ordered.mean() - (sd or 0) * ordered.std(ddof=1))
        failing = min(int(round(fail * len(ordered) / 100, 9)), len(ordered) - 1)
        # Midway between the last to fail and the first to pass; students who tie there all pass.
        return float(ordered[max(failing - 1, 0)] + ordered[failing]) / 2

    return Standard("norm", cut_of(np.sort(scores)), _bootstrap(scores, cut_of)).applied_to(scores)


def hofstee(scores: Floats, cuts: Interval, fail_rates: Interval) -> Standard:
    """Where the failure curve meets the line through the judges' limits (rates in percent)."""
    (lowest, highest), (fewest, most) = cuts, fail_rates
    if not (lowest < highest < math.inf and 0 <= fewest < most <= 100):
        raise FittingError(
            "Hofstee's limits run from the lower to the higher, with failure rates from 0 to 100."
        )
    standard = Standard("hofstee", None, limits=(cuts, fail_rates))
    at_lowest, at_highest = (100 * count_failing(scores, cut) / len(scores) for cut in cuts)
    if at_lowest > most or at_highest < fewest:
        miss = (
            f"even the lowest cut fails {at_lowest:.1f}%"
            if at_lowest > most
            else f"even the highest cut fails only {at_highest:.1f}%"
        )
        reason = f"the failure curve misses the line, as {miss}; the judges must widen their limits"
        return replace(standard, undefined={"cut": reason}).applied_to(scores)

    def cut_of(ordered: Floats) -> float:
        rates = 100 * np.arange(len(ordered) + 1) / len(ordered)
        on_line = lowest + (highest - lowest) * (most - rates) / (most - fewest)
        # The curve is a staircase: the line meets either a tread, or the riser at a score.
        return float(np.clip(np.maximum(on_line, np.append(-np.inf, ordered)).min(), *cuts))

    cut, error = cut_of(np.sort(scores)), _bootstrap(scores, cut_of)
    return replace(standard, cut=cut, standard_error=error).applied_to(scores)


def _bootstrap(scores: Floats, cut_of: Callable[[Floats], float]) -> float:
    """How far the cut would move between classes like this one."""
    random, ordered = np.random.default_rng(0), np.sort(scores)
    cuts = [cut_of(np.sort(random.choice(ordered, len(ordered)))) for _ in range(_RESAMPLES)]
    return float(np.std(cuts, ddof=1))
