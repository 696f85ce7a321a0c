"""Scores before and after: gains, and the effect of a treatment by ANCOVA."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fitting.arrays import Floats
from fitting.correlation import pearson
from fitting.errors import FittingError
from fitting.measurement.inference import Estimate, least_squares, mean_estimate

_CONTROL_NAMES = ("control", "controls", "comparison", "untreated", "placebo", "no", "false", "0")


@dataclass(frozen=True)
class TreatmentEffect:
    """One group less the control group, in three ways."""

    post: Estimate
    gain: Estimate
    ancova: Estimate


@dataclass(frozen=True, eq=False)
class Change:
    """`slope` (of post on pre) and `r_within` are within groups.

    `error_ratio` is each method's error variance beside that of the post-test alone, if the two
    tests are equally spread; `pretest_helps` says for which it is smaller.
    """

    students: int
    left_out: int
    means: pd.DataFrame
    gain: Estimate
    gain_sd: float
    slope: float
    r_pre_post: float
    r_pre_gain: float | None
    r_within: float
    error_ratio: dict[str, float]
    pretest_helps: dict[str, bool]
    control: str | None
    effects: dict[str, TreatmentEffect]
    undefined: dict[str, str]
    points: pd.DataFrame = field(repr=False)


def error_ratios(r: float) -> dict[str, float]:
    """A gain score is worse than no pretest at all exactly when r is under 0.5."""
    return {"gain": 2 * (1 - r), "ancova": 1 - r**2}


def change(table: pd.DataFrame, control: str | None = None) -> Change:
    """Analyses a row per student with the columns `pre`, `post` and, optionally, `group`."""
    points = table.reindex(columns=["pre", "post"]).assign(group=table.get("group", "all")).dropna()
    names = _control_first([str(name) for name in points["group"].unique()], control)
    if len(points) < len(names) + 2:
        raise FittingError(f"Too few students have both scores: {len(points)}.")
    pre, post = points[["pre", "post"]].to_numpy(dtype=float).T
    points = points.assign(group=points["group"].astype(str), gain=post - pre)
    groups = points.groupby("group")
    within = (points[["pre", "post"]] - groups[["pre", "post"]].transform("mean")).round(12)
    r, r_within = pearson(pre, post), pearson(*within.to_numpy().T)
    if r is None or r_within is None:
        raise FittingError("The scores before or after do not vary, so change cannot be analysed.")
    members = (points["group"].to_numpy()[:, None] == np.array(names)).astype(float)
    r_pre_gain = pearson(pre, (post - pre).round(12))
    means = groups.mean().join(groups.size().rename("students")).loc[names]
    ratios = error_ratios(r_within)
    # Estimating the slope costs ANCOVA a degree of freedom, which a weak pretest does not repay.
    df = len(points) - len(names)
    return Change(
        students=len(points),
        left_out=len(table) - len(points),
        means=means[["students", "pre", "post", "gain"]].reset_index(),
        gain=mean_estimate(post - pre),
        gain_sd=float(np.std(post - pre, ddof=1)),
        slope=r_within * float(within["post"].std() / within["pre"].std()),
        r_pre_post=r,
        r_pre_gain=r_pre_gain,
        r_within=r_within,
        error_ratio=ratios,
        pretest_helps={"gain": ratios["gain"] < 1, "ancova": ratios["ancova"] < (df - 1) / df},
        control=names[0] if len(names) > 1 else None,
        effects={name: _effect(members, pre, post, n) for n, name in enumerate(names) if n},
        undefined={} if r_pre_gain is not None else {"t": "every student gained the same"},
        points=points,
    )


def _control_first(names: list[str], control: str | None) -> list[str]:
    if control is not None and control not in names:
        raise FittingError(
            f"No student is in a group '{control}'; choose {' or '.join(names[:12])}."
        )
    return sorted(names, key=lambda n: (n != control, n.casefold() not in _CONTROL_NAMES, n))


def _effect(members: Floats, pre: Floats, post: Floats, group: int) -> TreatmentEffect:
    contrast = np.zeros(members.shape[1] + 1)
    contrast[[0, group]] = -1, 1
    return TreatmentEffect(
        least_squares(members, post, contrast[:-1]),
        least_squares(members, post - pre, contrast[:-1]),
        least_squares(np.column_stack([members, pre - pre.mean()]), post, contrast),
    )
