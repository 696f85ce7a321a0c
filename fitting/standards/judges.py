"""Pass marks from judges' estimates, item by item, for a borderline student."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from fitting.errors import FittingError
from fitting.measurement.anova import two_way
from fitting.standards.standard import Standard


def angoff(estimates: pd.DataFrame, adjust: bool = False) -> Standard:
    """`estimates` has the columns judge, item and score: the chance, 0 to 1, of a right answer.

    `adjust` corrects each judge for leniency, which moves the cut only where judges saw
    different items.
    """
    _require_one_each(estimates)
    judges = (
        estimates.groupby("judge", sort=False)["score"].agg(items="count", mean="mean").dropna()
    )
    estimates = estimates.dropna(subset="score")
    if not estimates["score"].between(0, 1).all():
        raise FittingError("An Angoff estimate is a chance: give it from 0 to 1, or 0 to 100.")
    items = estimates.groupby("item", sort=False)["score"].mean()
    judges["cut"] = judges["mean"] * len(items)
    cut, notes = float(items.sum()), []
    if adjust:
        from fitting.raters.model import fit  # slow to import, and seldom wanted

        sheets = estimates.rename(columns={"item": "student", "judge": "rater"})
        fitted = fit(sheets.assign(score=100 * sheets["score"]), method="linear")
        if fitted.reason:
            notes.append("The judges share too few items, or agree too well, to be corrected.")
        else:
            notes.append(f"Before correcting the judges for leniency, the cut was {cut:.2f}.")
            cut = float(fitted.students["adjusted"].sum()) / 100
            leniency = fitted.raters.set_index("id")["leniency"] / 100
            judges["leniency"] = leniency[judges.index.astype(str)].to_numpy()
    elif len(estimates) < len(items) * len(judges):
        notes.append("Judges saw different items, so the cut leans to the busiest; try adjusting.")
    error = _standard_error(estimates, equal_judges="leniency" in judges)
    return Standard(
        "angoff",
        cut,
        error,
        percent=100 * cut / len(items),
        items=len(items),
        details=judges.reset_index(),
        notes=tuple(notes),
        undefined={"standard_error": "it needs judges who share items"} if error is None else {},
    )


def nedelsky(estimates: pd.DataFrame, adjust: bool = False) -> Standard:
    """As `angoff`, but a score is the number of wrong options that cannot be ruled out."""
    counts = estimates["score"].dropna()
    if (counts < 0).any() or (counts % 1 != 0).any():
        raise FittingError("A Nedelsky estimate counts wrong options: give a whole number from 0.")
    chances = estimates.assign(score=1 / (1 + estimates["score"]))
    return replace(angoff(chances, adjust), method="nedelsky")


def _require_one_each(estimates: pd.DataFrame) -> None:
    if (twice := estimates.duplicated(["judge", "item"])).any():
        judge, item = estimates[twice].iloc[0][["judge", "item"]]
        raise FittingError(f"Judge {judge} has two estimates for item {item}; keep the final one.")
    counts = estimates.groupby("item", sort=False)["score"].count()
    if counts.empty or counts.min() == 0:
        item = "any item" if counts.empty else f"item {counts.idxmin()}"
        raise FittingError(f"No judge gave an estimate for {item}; add one, or delete the item.")


def _standard_error(estimates: pd.DataFrame, equal_judges: bool) -> float | None:
    """Over other panels of judges. In a complete table, that of the mean of the judges' totals."""
    judges, items = pd.factorize(estimates["judge"])[0], pd.factorize(estimates["item"])[0]
    scores = estimates["score"].to_numpy(dtype=float)
    if items.max() == 0 and len(scores) > 1:
        return float(scores.std(ddof=1)) / math.sqrt(len(scores))
    sources = two_way(judges, items, scores)
    if sources is None:
        return None
    weights = 1 / np.bincount(items)[items]
    loads = np.bincount(judges, weights)
    if equal_judges:
        loads = np.full(len(loads), loads.mean())
    variance = sources[0].variance * (loads @ loads) + sources[0].error * (weights @ weights)
    return math.sqrt(max(float(variance), 0))
