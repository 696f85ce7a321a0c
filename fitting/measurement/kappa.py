"""Agreement beyond chance. Distances are between marks, whether or not all marks were used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitting.arrays import Codes, Floats
from fitting.measurement.inference import ROUNDING


@dataclass(frozen=True)
class Kappa:
    """A disagreement counts as 1, as its size, or as its size squared."""

    plain: float
    linear: float
    quadratic: float


def cohen_kappa(first: Floats, second: Floats) -> Kappa | None:
    """For two raters' marks, a row per student and a column per item; None if chance explains all.

    Chance is reckoned item by item, so agreeing that an item is hard earns nothing.
    """
    both = ~np.isnan(first + second)
    items = np.nonzero(both)[1]
    codes, marks = pd.factorize(np.concatenate([first[both], second[both]]))
    shape = (first.shape[1], len(marks))
    ones, others = (_counts(items, half, shape) for half in np.split(codes, 2))
    by_chance = (ones / np.maximum(both.sum(axis=0), 1)[:, None]).T @ others
    gaps, observed = np.abs(marks[:, None] - marks), np.abs(first - second)[both]
    if not (by_chance * gaps).any():
        return None
    return Kappa(
        *(
            1
            - float(np.sum(observed[observed > 0] ** power))
            / float(np.sum(by_chance[gaps > 0] * gaps[gaps > 0] ** power))
            for power in (0, 1, 2)
        )
    )


def fleiss_kappa(students: Codes, marks: Floats) -> float | None:
    """For any number of raters per student, pooled over items; None if chance explains all."""
    observed = by_chance = 0.0
    for column in marks.T:
        given = ~np.isnan(column)
        codes, values = pd.factorize(column[given])
        counts = _counts(students[given], codes, (students.max() + 1, len(values)))
        counts = counts[counts.sum(axis=1) > 1]
        raters = counts.sum(axis=1)
        observed += float(np.sum((raters**2 - (counts**2).sum(axis=1)) / (raters - 1)))
        by_chance += float(raters.sum() - np.sum(counts.sum(axis=0) ** 2) / max(raters.sum(), 1))
    return 1 - observed / by_chance if by_chance > ROUNDING else None


def _counts(rows: Codes, columns: Codes, shape: tuple[int, int]) -> Codes:
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)
