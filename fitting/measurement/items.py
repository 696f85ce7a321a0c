"""Internal consistency: whether the items of a form measure one thing. Sheets are the cases."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fitting.arrays import Floats
from fitting.correlation import pearson, spearman_brown
from fitting.errors import FittingError
from fitting.measurement.inference import ROUNDING, Interval, f_limits


@dataclass(frozen=True)
class SplitHalf:
    """The correlation of two halves, and two estimates from it of the whole form's reliability."""

    r: float
    spearman_brown: float
    rulon: float


@dataclass(frozen=True, eq=False)
class ItemAnalysis:
    """`alpha` uses every pair of marks; `alpha_listwise` only the complete sheets.

    A statistic that is None has its reason in `undefined`.
    """

    sheets: int
    complete_sheets: int
    items: pd.DataFrame
    alpha: float | None = None
    alpha_interval: Interval | None = None
    alpha_listwise: float | None = None
    kr20: float | None = None
    split_half: dict[str, SplitHalf] = field(default_factory=dict)
    raters: pd.DataFrame | None = None
    undefined: dict[str, str] = field(default_factory=dict)


def item_analysis(marks: pd.DataFrame) -> ItemAnalysis:
    """Analyses a row per sheet and a column per item, with NaN where there is no valid mark."""
    marks = marks.dropna(how="all")
    if marks.empty:
        raise FittingError("No sheet has a valid mark, so there is nothing to analyse.")
    items = pd.DataFrame({"marks": marks.count(), "mean": marks.mean(), "sd": marks.std()})
    usable = marks.loc[:, items["marks"] > 1]
    values = usable.to_numpy(dtype=float)
    complete = ~np.isnan(values).any(axis=1)
    covariance, pairs = _covariance(values)
    alpha = _alpha(covariance)
    if alpha is not None:
        items = items.join(_item_statistics(values, covariance).set_index(usable.columns))
    result = ItemAnalysis(len(marks), int(complete.sum()), items.rename_axis("item").reset_index())
    if alpha is None:
        return replace(result, undefined={"alpha": _why_no_alpha(marks, pairs)})

    # Feldt's interval, on the number of sheets behind an average pair of items.
    df = float(pairs[np.triu(pairs > 1, 1)].mean()) - 1
    low, high = f_limits(df, df * (len(covariance) - 1))
    listwise = _alpha(_covariance(values[complete])[0])
    binary = len(pd.unique(values[~np.isnan(values)])) == 2
    order = np.arange(len(covariance))
    splits = {"odd_even": order % 2 == 0, "first_last": order < len(order) / 2}
    halves = {name: _split_half(covariance, half) for name, half in splits.items()}
    reasons = {
        "alpha_listwise": listwise is None and "too few sheets are complete and differ",
        "kr20": not binary and "the marks take more than two values, so alpha stands in for it",
        "split_half": not all(halves.values()) and "a half does not vary, or mirrors the other",
    }
    return replace(
        result,
        alpha=alpha,
        alpha_interval=(1 - (1 - alpha) * high, 1 - (1 - alpha) * low),
        alpha_listwise=listwise,
        kr20=alpha if binary else None,
        split_half={name: half for name, half in halves.items() if half},
        undefined={name: reason for name, reason in reasons.items() if reason},
    )


def _covariance(values: Floats) -> tuple[Floats, Floats]:
    """Each pair of items over the sheets that have both, and the numbers of those sheets.

    A pair that never meets is given the mean of the others, which leaves alpha as they make it.
    """
    present = (~np.isnan(values)).astype(float)
    filled = np.nan_to_num(values)
    pairs, sums = present.T @ present, filled.T @ present
    with np.errstate(divide="ignore", invalid="ignore"):
        products = filled.T @ filled
        centred = products - sums * sums.T / pairs
        centred[np.abs(centred) < ROUNDING * np.abs(products)] = 0
        covariance = np.where(pairs > 1, centred / (pairs - 1), np.nan)
    if (known := np.triu(pairs > 1, 1)).any():
        covariance[pairs < 2] = covariance[known].mean()
    return covariance, pairs


def _alpha(covariance: Floats) -> float | None:
    count, total, own = len(covariance), float(covariance.sum()), float(np.trace(covariance))
    if count < 2 or not total > ROUNDING * own:
        return None
    # Covariances over different sheets can add up to more than any one set of sheets allows.
    return min(count / (count - 1) * (1 - own / total), 1.0)


def _why_no_alpha(marks: pd.DataFrame, pairs: Floats) -> str:
    if marks.shape[1] < 2:
        return "there is only one item"
    if not np.triu(pairs > 1, 1).any():
        return "no two items were both marked on two sheets"
    return "the sheets' totals do not vary"


def _item_statistics(values: Floats, covariance: Floats) -> pd.DataFrame:
    """Each item against the mean of the others, and alpha without it."""
    present = ~np.isnan(values)
    # Centred, so that skipping a hard item does not raise the mean of the rest.
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    totals, others = centred.sum(axis=1), present.sum(axis=1) - 1
    rows = []
    for place, column in enumerate(centred.T):
        both = present[:, place] & (others > 0)
        rest = ((totals - column)[both] / others[both]).round(12)
        kept = np.arange(len(covariance)) != place
        rows.append((pearson(column[both], rest), _alpha(covariance[np.ix_(kept, kept)])))
    return pd.DataFrame(rows, columns=["item_total", "alpha_if_dropped"], dtype=float)


def _split_half(covariance: Floats, half: np.ndarray) -> SplitHalf | None:
    first = float(covariance[np.ix_(half, half)].sum())
    second = float(covariance[np.ix_(~half, ~half)].sum())
    between = float(covariance[np.ix_(half, ~half)].sum())
    if min(first, second) <= ROUNDING * np.trace(covariance):
        return None
    r = min(between / (first * second) ** 0.5, 1.0)
    if r <= ROUNDING - 1:
        return None
    return SplitHalf(r, spearman_brown(r, 2), min(4 * between / float(covariance.sum()), 1.0))
