"""Whether scores behave as they should: between groups, against a criterion, and over time."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fitting.correlation import pearson
from fitting.errors import FittingError
from fitting.measurement.anova import Source, one_way, two_way
from fitting.measurement.inference import (
    Estimate,
    Interval,
    correlation_interval,
    estimate,
    mean_estimate,
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Scores across the levels of a grouping or of time.

    With two levels, `difference` is the second less the first (paired, or else by Welch's t), and
    `effect_size` is that difference in standard deviations within a level.
    """

    by: str
    repeated: bool
    levels: pd.DataFrame
    f: float
    df: tuple[int, int]
    p: float
    eta_squared: float
    difference: Estimate | None
    effect_size: float | None


@dataclass(frozen=True, eq=False)
class CriterionCorrelation:
    """`corrected` is the correlation that the two would have without errors of measurement."""

    criterion: str
    students: int
    r: float
    interval: Interval
    p: float
    reliability: float | None
    criterion_reliability: float | None
    corrected: float | None
    undefined: dict[str, str]
    points: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class Validity:
    """The parts that were asked for."""

    groups: Comparison | None
    criterion: CriterionCorrelation | None
    time: Comparison | None


def compare(table: pd.DataFrame, by: str) -> Comparison:
    """Compares the column `score` across the column `level`, a student counting once in each.

    Where most students appear in several levels, each is compared with themself. Levels keep the
    order of their first rows.
    """
    means = table.groupby(["student", "level"], sort=False, observed=True)["score"].mean().dropna()
    frame = means.reset_index()
    students, (levels, names) = pd.factorize(frame["student"])[0], pd.factorize(frame["level"])
    if len(names) < 2:
        raise FittingError(f"The scores need two values of '{by}' or more to be compared.")
    scores = frame["score"].to_numpy(dtype=float)
    repeated = bool(np.mean(np.bincount(students) > 1) >= 0.5)
    crossed = two_way(levels, students, scores) if repeated else None
    source: Source | None = crossed and crossed[0] if repeated else one_way(levels, scores)
    if source is None or source.f is None or source.p is None:
        raise FittingError(f"The scores are too few or too alike to be compared by '{by}'.")
    groups = frame.groupby("level", sort=False, observed=True)["score"]
    summary = groups.agg(students="count", mean="mean", sd="std").reset_index()
    difference = effect_size = None
    if len(names) == 2 and summary["students"].min() > 1:
        difference = _paired(frame, names) if repeated else _welch(summary)
        pooled = np.average(summary["sd"] ** 2, weights=summary["students"] - 1)
        effect_size = difference.value / math.sqrt(pooled)
    return Comparison(
        by,
        repeated,
        summary,
        source.f,
        (source.df, source.error_df),
        source.p,
        source.squares / (source.squares + source.error_squares),
        difference,
        effect_size,
    )


def _paired(frame: pd.DataFrame, levels: pd.Index) -> Estimate:
    wide = frame.pivot(index="student", columns="level", values="score")
    return mean_estimate((wide[levels[1]] - wide[levels[0]]).dropna().to_numpy())


def _welch(summary: pd.DataFrame) -> Estimate:
    counts, means, sds = summary[["students", "mean", "sd"]].to_numpy(dtype=float).T
    parts = sds**2 / counts
    df = float(parts.sum() ** 2 / np.sum(parts**2 / (counts - 1)))
    return estimate(float(means[1] - means[0]), math.sqrt(parts.sum()), df)


def correlate(
    table: pd.DataFrame,
    criterion: str,
    reliability: float | None = None,
    criterion_reliability: float | None = None,
) -> CriterionCorrelation:
    """Correlates students' means of `score` and `criterion`. An unknown reliability counts as 1."""
    given = [each for each in (reliability, criterion_reliability) if each is not None]
    if not all(0 < each <= 1 for each in given):
        raise FittingError("A reliability must be above 0 and at most 1.")
    points = table.groupby("student", sort=False)[["score", "criterion"]].mean().dropna()
    if len(points) < 4:
        raise FittingError(
            f"Four students need both a score and '{criterion}', and the data have {len(points)}."
        )
    r = pearson(points["score"].to_numpy(), points["criterion"].to_numpy())
    if r is None:
        raise FittingError(f"The scores or '{criterion}' do not vary, so they cannot correlate.")
    df = len(points) - 2
    corrected, undefined = r / math.sqrt(math.prod(given)), {}
    if not given:
        undefined["corrected"] = "the reliability of neither measure is known"
    elif abs(corrected) > 1:
        undefined["corrected"] = "it would pass 1, so r is high by chance or a reliability too low"
    return CriterionCorrelation(
        criterion,
        len(points),
        r,
        correlation_interval(r, len(points)) if abs(r) < 1 else (r, r),
        estimate(r, math.sqrt(max(1 - r**2, 0) / df), df).p or 0.0,
        reliability,
        criterion_reliability,
        None if undefined else corrected,
        undefined,
        points,
    )
