"""Raters and sheets that do not behave as the model expects. None of this changes a score."""

import numpy as np
import pandas as pd
from scipy.special import chdtr

from fitting.arrays import Floats
from fitting.raters.results import Fit
from fitting.raters.scoring import Scoring

# Standard deviations: about one sheet in 400 is this far out by chance.
UNEXPECTED = 3.0
# FACETS' range for a mean square that is productive for measurement.
MUTED, ERRATIC = 0.5, 1.5
# With dozens of raters, a remark at 5% would fall on somebody in every rotation.
REMARK_P, REMARK_ERRORS = 0.005, 2.6
FEWEST_SHEETS = 3  # for a rater's mean squares and slope
# Where a rater's leniency is fitted to one sheet alone, that sheet cannot be judged.
LEAST_FREE_SHARE = 0.01


def unexpected_sheets(fit: Fit) -> pd.DataFrame:
    """Sheets far from what the student's other raters and this rater's leniency foretold.

    student, rater, rotation, score, expected and z, on the input's index, furthest first.
    """
    misses = _misses(fit)
    far = misses[misses["z"].abs() >= UNEXPECTED].sort_values("z", key=np.abs, ascending=False)
    return far[["student", "rater", "rotation", "score", "expected", "z"]]


def rater_diagnostics(fit: Fit) -> pd.DataFrame:
    """The fit's raters, with how each behaves. A figure is missing where sheets are too few.

    infit and outfit are mean squared misses, weighted by information and plain: 1 is usual.
    slope is the rater's sensitivity: points given per point that others see, 1 being usual.
    change is the leniency in the latest rotation less its earlier mean. remark is plain words.
    """
    misses = _misses(fit).dropna()
    weight, by_rater = misses["information"], misses["rater"]

    def total(values: "pd.Series[float]") -> "pd.Series[float]":
        return values.groupby(by_rater).sum(min_count=FEWEST_SHEETS).reindex(fit.raters["id"])

    def centred(column: str) -> "pd.Series[float]":
        sums = (weight * misses[column]).groupby(by_rater).transform("sum")
        return misses[column] - sums / weight.groupby(by_rater).transform("sum")

    level, count = centred("level"), total(misses["z"] ** 0)
    leverage = total(weight * level**2).where(lambda squares: squares > 1e-9)
    table = pd.DataFrame(
        {
            "infit": total(weight * misses["z"] ** 2) / total(weight),
            "outfit": total(misses["z"] ** 2) / count,
            "slope": total(weight * level * centred("corrected")) / leverage,
            "slope_se": leverage**-0.5,
            "change": _changes(fit).reindex(count.index),
        }
    )
    raters = fit.raters.join(table, on="id")
    return raters.assign(remark=_remarks(raters, np.asarray(count, np.float64)))


def _misses(fit: Fit) -> pd.DataFrame:
    """The explanation, with each sheet set against the student's other raters."""
    sheets, model = fit.sheets, fit.estimation.calibration
    scoring = model.scoring if model else Scoring()
    corrected = fit.estimation.corrections.corrected(sheets)
    view, pupil = sheets.views.codes, sheets.pupils.codes
    weight = scoring.weights(sheets)[view]
    share = weight / sheets.views.sizes[view]
    others = sheets.pupils.total(share)[pupil] - weight
    others[(others < 1e-9) | bool(fit.reason)] = np.nan
    seen = (
        sheets.pupils.total(share * corrected)[pupil] - sheets.views.total(share * corrected)[view]
    )
    seen /= others

    # Where scores crowd toward an end of the scale, so do the misses.
    slope = scoring.curve.slope(scoring.curve.latent(fit.estimation.pupils.value))[pupil]
    variance = slope**2 * (1 / weight + 1 / others) * _free_share(fit, weight, share)
    squares = (corrected - seen) ** 2 / variance
    judged = squares[~np.isnan(squares)]
    variance *= judged.mean() if judged.sum() > 1e-9 else np.nan

    # Shrunk, or the noise in the others' marks would flatten every rater's slope.
    trust = fit.variance.student * others / (fit.variance.student * others + fit.variance.residual)
    rotation = sheets.rotation.codes
    middle = (np.bincount(rotation, corrected) / np.bincount(rotation))[rotation]
    columns = {
        "expected": np.clip(sheets.scores - (corrected - seen), 0, 100),
        "z": (corrected - seen) / np.sqrt(variance),
        "information": share / weight / variance,
        "level": middle + trust * (seen - middle),
    }
    return fit.explanation.assign(**{name: values[fit.shown] for name, values in columns.items()})


def _free_share(fit: Fit, weight: Floats, share: Floats) -> Floats:
    """The part of each sheet's miss that its rater's fitted leniency has not absorbed."""
    rater = fit.sheets.rater.codes
    prior = 0 if fit.method == "paper" else fit.variance.residual / max(fit.variance.rater, 1e-9)
    free = 1 - weight / (np.bincount(rater, share)[rater] + prior)
    return np.where(free > LEAST_FREE_SHARE, free, np.nan)


def _changes(fit: Fit) -> "pd.Series[float]":
    history = Fit(fit.method, fit.sheets, fit.estimation).raters_by_rotation
    by_rater = history.groupby("id")["leniency"]
    before = (by_rater.cumsum() - history["leniency"]) / by_rater.cumcount().where(lambda n: n > 0)
    shown = history["rotation"].isin(fit.rotations if fit.rotation is None else [fit.rotation])
    return (history["leniency"] - before)[shown].groupby(history["id"]).last()


def _remarks(raters: pd.DataFrame, count: Floats) -> list[str]:
    fit = raters["outfit"]
    chance = chdtr(count, count * fit)
    slant = (raters["slope"] - 1) / raters["slope_se"]
    found = {
        "lenient": raters["low"] > 0,
        "strict": raters["high"] < 0,
        "erratic": (fit > ERRATIC) & (chance > 1 - REMARK_P),
        "very predictable": (fit < MUTED) & (chance < REMARK_P),
        "tells students apart little": (raters["slope"] < MUTED) & (slant < -REMARK_ERRORS),
        "magnifies differences": (raters["slope"] > ERRATIC) & (slant > REMARK_ERRORS),
    }
    names = np.array(list(found))
    return [", ".join(names[row]) for row in np.column_stack(list(found.values()))]
