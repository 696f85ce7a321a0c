"""Fitting the rater model."""

from typing import get_args

import pandas as pd

from fitting.errors import FittingError
from fitting.raters.least_squares import estimate_paper
from fitting.raters.mixed import estimate_linear, estimate_shrunk
from fitting.raters.results import Fit, Method
from fitting.raters.sheets import Sheets
from fitting.raters.unadjusted import estimate_raw, obstacle


def fit(
    sheets: pd.DataFrame,
    points: pd.DataFrame | None = None,
    method: Method = "shrunk",
    anchor: str | None = None,
) -> Fit:
    """Correct each student's score for the leniency of their raters.

    `sheets` has student, rater and score (0-100; NaN leaves the sheet out), and optionally
    rotation (earliest first), station, rater_type and site. `points` has the same index and each
    item's mark on 0-100, NaN where skipped: with it, `shrunk` allows for skipped items. `anchor`
    is the rater whom `paper` fixes at 500; by default, the one with most sheets.

    The result misleads where raters and students are matched by ability and few raters link the
    groups: see `linkage`.
    """
    if method not in get_args(Method):
        raise FittingError(f"There is no method '{method}': use shrunk, linear or paper.")
    if anchor is not None and method != "paper":
        raise FittingError("Only the method 'paper' has an anchor: choose it, or name no anchor.")
    return fit_sheets(Sheets(sheets, points), method, anchor)


def fit_sheets(sheets: Sheets, method: Method, anchor: str | None = None) -> Fit:
    if cause := obstacle(sheets):
        return Fit(method, sheets, estimate_raw(sheets, cause))
    if method == "paper":
        return Fit(method, sheets, estimate_paper(sheets, anchor))
    return Fit(method, sheets, (estimate_linear if method == "linear" else estimate_shrunk)(sheets))
