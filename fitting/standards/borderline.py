"""Pass marks from examiners' global grades, station by station."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitting.arrays import Floats
from fitting.correlation import pearson
from fitting.errors import FittingError
from fitting.measurement.inference import Interval, least_squares, varies
from fitting.standards.standard import Standard, count_failing

_COUNTS = ("borderline", "graded_fail", "graded_pass")


@dataclass(frozen=True)
class _Cut:
    value: float
    standard_error: float | None
    more: Mapping[str, float]


def _group(scores: Floats, grades: Floats, borderline: Interval) -> _Cut:
    """The mean score of the sheets graded borderline."""
    chosen = scores[(grades >= borderline[0]) & (grades <= borderline[1])]
    if not len(chosen):
        raise FittingError(
            "nobody was graded borderline; borderline regression needs no such group"
        )
    error = float(chosen.std(ddof=1)) / math.sqrt(len(chosen)) if len(chosen) > 1 else None
    more = {"borderline": len(chosen), "median": float(np.median(chosen))}
    return _Cut(float(chosen.mean()), error, more)


def _regression(scores: Floats, grades: Floats, borderline: Interval) -> _Cut:
    """The score that the line through all sheets expects at the borderline grade."""
    r, middle = pearson(grades, scores), sum(borderline) / 2
    if r is None or len(scores) < 3:
        raise FittingError("a line needs three sheets or more, whose grades and scores differ")
    if r <= 0:
        raise FittingError("the scores do not rise with the grades")
    predictors = np.column_stack([np.ones(len(grades)), grades])
    cut = least_squares(predictors, scores, np.array([1, middle]))
    slope = r * float(scores.std() / grades.std())
    more = {"intercept": cut.value - slope * middle, "slope": slope, "r_squared": r**2}
    return _Cut(cut.value, cut.standard_error, more)


def _contrast(scores: Floats, grades: Floats, borderline: Interval) -> _Cut:
    """Where normal curves through the failing and the passing sheets cross."""
    middle = sum(borderline) / 2
    groups = scores[grades < middle], scores[grades > middle]
    if not all(map(varies, groups)):
        raise FittingError("it needs two different scores graded below borderline, and two above")
    counts = np.array([len(group) for group in groups])
    means = np.array([group.mean() for group in groups])
    sds = np.array([group.std(ddof=1) for group in groups])
    sign = np.array([1, -1])
    # The log of the ratio of the two densities is a quadratic, here about the lower mean.
    offsets = means - means[0]
    quadratic = sign / sds**2 @ np.column_stack([np.ones(2), -2 * offsets, offsets**2])
    quadratic[2] += 2 * sign @ np.log(sds)
    if offsets[1] <= 0 or np.prod(np.polyval(quadratic, offsets)) > 0:
        raise FittingError("the passing sheets do not score clearly above the failing ones")
    a, b, c = quadratic
    cut = float(means[0] - 2 * c / (b + math.sqrt(b**2 - 4 * a * c)))
    z = (cut - means) / sds
    variance = np.sum(z**2 / counts + (z**2 - 1) ** 2 / (2 * (counts - 1)))  # the delta method
    more = {"graded_fail": len(groups[0]), "graded_pass": len(groups[1])}
    return _Cut(cut, math.sqrt(variance) / abs(float(sign @ (z / sds))), more)


METHODS: dict[str, Callable[[Floats, Floats, Interval], _Cut]] = {
    "borderline-group": _group,
    "borderline-regression": _regression,
    "contrasting-groups": _contrast,
}


def from_grades(method: str, sheets: pd.DataFrame, borderline: Interval) -> Standard:
    """`sheets` has the columns `score`, `grade` (a number) and `station` (empty for none).

    `borderline` is the lowest and highest borderline grade. The overall cut is the mean of the
    stations' cuts, and exists only if they all do.
    """
    sheets = sheets[sheets["score"].notna()]
    if not sheets["grade"].notna().any():
        raise FittingError("No sheet has both a score and a global grade.")
    rows, cuts, undefined = [], [], {}
    for station, own in sheets.groupby("station", sort=False, observed=True):
        scores, grades = own[["score", "grade"]].dropna().to_numpy(dtype=float).T
        row: dict[str, object] = {"station": station, "sheets": len(scores), "cut": math.nan}
        where = f" at station {station!s}" if station else ""
        try:
            cut = METHODS[method](scores, grades, borderline)
        except FittingError as error:
            undefined[f"cut{where}"] = str(error)
        else:
            cuts.append(cut)
            rate = 100 * count_failing(own["score"].to_numpy(), cut.value) / len(own)
            row |= {"cut": cut.value, "standard_error": cut.standard_error, "fail_rate": rate}
            row |= cut.more
        rows.append(row)
    details = pd.DataFrame(rows)
    details = details.astype({count: "Int64" for count in _COUNTS if count in details})
    standard = Standard(
        method, None, details=details, notes=_notes(method, sheets, borderline), sheets=sheets
    )
    if undefined:
        undefined.setdefault("cut", "the overall cut needs one for every station")
        return replace(standard, undefined=undefined)
    standard = replace(standard, cut=float(np.mean([cut.value for cut in cuts])))
    errors = [cut.standard_error for cut in cuts if cut.standard_error is not None]
    if len(errors) < len(cuts):
        return replace(standard, undefined={"standard_error": "a cut rests on a single sheet"})
    return replace(standard, standard_error=math.hypot(*errors) / len(cuts))


def _notes(method: str, sheets: pd.DataFrame, borderline: Interval) -> tuple[str, ...]:
    notes = []
    if ungraded := sheets["grade"].isna().sum():
        notes.append(f"Sheets with no global grade, left out of the cut: {ungraded}.")
    lowest = sheets.groupby("station", sort=False, observed=True)["grade"].min()
    beyond = [str(name) for name in lowest.index[lowest > borderline[1]]]
    if beyond and METHODS[method] is _regression:
        where = f" at station {', '.join(beyond)}" if any(beyond) else ""
        notes.append(f"Nobody was borderline or worse{where}, so the line is extended to the cut.")
    return tuple(notes)
