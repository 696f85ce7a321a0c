"""How well raters agree about the same students."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from fitting.arrays import Codes, Floats
from fitting.correlation import pearson
from fitting.errors import FittingError
from fitting.measurement.anova import Source, one_way, two_way
from fitting.measurement.icc import Icc, absolute_agreement, consistency
from fitting.measurement.inference import Interval, varies
from fitting.measurement.kappa import Kappa, cohen_kappa, fleiss_kappa

ICC_NAMES = ("ICC1", "ICC2", "ICC3", "ICC1k", "ICC2k", "ICC3k")

# Students that two raters must share: a correlation over fewer says next to nothing.
FEWEST_SHARED = 5
# The pairs of raters that are compared, those who share most students first: all pairs of 20.
MOST_PAIRS = 190
# Kappa is for categories; a 0-100 scale in whole numbers is the finest that is taken for them.
MOST_CATEGORIES = 101


@dataclass(frozen=True, eq=False)
class Agreement:
    """The `k` forms are for the mean of `raters_per_student`; `pearson` and `kappa` are means over
    the `pairs` of raters. A statistic that is None has its reason in `undefined`.
    """

    method: str
    students: int
    raters: int
    raters_per_student: float
    anova: pd.DataFrame
    icc: dict[str, float | None]
    icc_interval: dict[str, Interval | None]
    sem: dict[str, float | None]
    pearson: float | None
    kappa: Kappa | None
    fleiss_kappa: float | None
    pairs: pd.DataFrame
    undefined: dict[str, str]


def agreement(
    sheets: pd.DataFrame, marks: pd.DataFrame, pass_mark: float | None = None
) -> Agreement:
    """`sheets` has a student and a rater for each row of `marks`, which has a column per item.

    A sheet's score is the mean of its marks; several sheets of one rater for one student weigh as
    one. With `pass_mark`, kappa is for passing and failing scores, and otherwise for the marks.
    """
    table = sheets[["student", "rater"]].assign(score=marks.mean(axis=1)).dropna()
    cells = table.groupby(["student", "rater"], sort=False, observed=True)
    means = cells["score"].mean().reset_index()
    scores = means["score"].to_numpy(dtype=float)
    if not varies(scores):
        raise FittingError("The scores do not vary, so agreement cannot be told from chance.")
    students, (raters, names) = pd.factorize(means["student"])[0], pd.factorize(means["rater"])
    within = one_way(students, scores)
    if within is None:
        raise FittingError("Agreement needs two students or more, some of them with two raters.")
    crossed = two_way(students, raters, scores)
    per_student = float(round(1 / np.mean(1 / np.bincount(students)), 9))
    iccs, undefined = _iccs(within, crossed, per_student)

    if pass_mark is None:  # a mean of marks is no category, so a rater's first sheet speaks
        categories = marks.loc[table.index[cells.cumcount() == 0]].to_numpy(dtype=float)
    else:
        categories = (scores.round(9) >= pass_mark).astype(float)[:, None]
    discrete = len(pd.unique(categories[~np.isnan(categories)])) <= MOST_CATEGORIES
    if not discrete:
        categories = np.full((len(scores), 1), np.nan)
    pairs = _pairs(students, raters, names, scores, categories)
    r, kappas = pairs["pearson"].dropna(), pairs[["plain", "linear", "quadratic"]].dropna()
    fleiss = fleiss_kappa(students, categories)
    unshared = f"no two raters share {FEWEST_SHARED} students whose marks vary"
    uncounted = None if discrete else "the scores are not categories; give a pass mark"
    reasons = {
        "pearson": r.empty and unshared,
        "kappa": kappas.empty and (uncounted or unshared),
        "fleiss_kappa": fleiss is None and (uncounted or "all marks fall in one category"),
    }
    complete = len(scores) == (students.max() + 1) * len(names)
    return Agreement(
        method="ANOVA" if complete or not crossed else "ANOVA by Henderson's method 3",
        students=int(students.max()) + 1,
        raters=len(names),
        raters_per_student=per_student,
        anova=_anova_table(within, crossed),
        icc={name: icc.value if icc else None for name, icc in iccs.items()},
        icc_interval={name: icc.interval if icc else None for name, icc in iccs.items()},
        sem={name: icc.sem if icc else None for name, icc in iccs.items()},
        pearson=None if r.empty else float(r.mean()),
        kappa=None if kappas.empty else Kappa(*kappas.mean().tolist()),
        fleiss_kappa=fleiss,
        pairs=pairs,
        undefined=undefined | {name: reason for name, reason in reasons.items() if reason},
    )


def _iccs(
    within: Source, crossed: tuple[Source, Source] | None, raters: float
) -> tuple[dict[str, Icc | None], dict[str, str]]:
    single = [consistency(within), None, None]
    if crossed:
        single[1:] = absolute_agreement(*crossed), consistency(crossed[0])
    iccs = dict(
        zip(ICC_NAMES, single + [icc and icc.of_mean(raters) for icc in single], strict=True)
    )
    undefined = {}
    for name, icc in iccs.items():
        if icc is None and not crossed and "1" not in name:
            undefined[name] = "too few raters share students to tell leniency from error"
        elif icc is None:
            undefined[name] = "the students differ too little"
        elif icc.interval is None:
            undefined[f"{name} interval"] = "the data are too few to give it a lower limit"
    return iccs, undefined


def _anova_table(within: Source, crossed: tuple[Source, Source] | None) -> pd.DataFrame:
    sources = crossed or (within,)
    rows = [
        (name, s.squares, s.df, s.mean_square, s.f, s.p, max(s.variance, 0.0))
        for name, s in zip(("student", "rater"), sources, strict=False)
    ]
    last = sources[0]
    rows.append(("residual", last.error_squares, last.error_df, last.error, None, None, last.error))
    return pd.DataFrame(rows, columns=["source", "ss", "df", "ms", "F", "p", "variance"])


def _pairs(
    students: Codes, raters: Codes, names: pd.Index, scores: Floats, categories: Floats
) -> pd.DataFrame:
    saw = sparse.csr_array((np.ones(len(scores)), (raters, students)))
    shared = sparse.triu(saw @ saw.T, 1).tocoo()
    enough = np.flatnonzero(shared.data >= min(FEWEST_SHARED, max(students.max() + 1, 3)))
    order = np.lexsort((shared.col[enough], shared.row[enough], -shared.data[enough]))
    rows = []
    for pair in enough[order[:MOST_PAIRS]]:
        one, other = shared.row[pair], shared.col[pair]
        first, second = np.flatnonzero(raters == one), np.flatnonzero(raters == other)
        _, left, right = np.intersect1d(students[first], students[second], return_indices=True)
        first, second = first[left], second[right]
        kappa = cohen_kappa(categories[first], categories[second])
        rows.append(
            {
                "rater": names[one],
                "other": names[other],
                "students": len(first),
                "pearson": pearson(scores[first], scores[second]),
                **(asdict(kappa) if kappa else {}),
            }
        )
    columns = ["rater", "other", "students", "pearson", "plain", "linear", "quadratic"]
    return pd.DataFrame(rows, columns=columns)
