"""A fit as JSON. Only what is asked for is computed."""

import pandas as pd

from fitting.raters import diagnostics, reliability, validation
from fitting.raters.contrasts import compare_models
from fitting.raters.linkage import linkage
from fitting.raters.results import Fit


def describe(
    fit: Fit, student: str | None, margin: float | None, details: bool
) -> dict[str, object]:
    described: dict[str, object] = {
        "method": fit.method,
        "mean": fit.mean,
        "variance": fit.variance,
        "reason": fit.reason,
        "students": _rows(fit.students),
        "raters": _rows(fit.raters),
    }
    if points := fit.estimation.points:
        described["anchor"] = points.anchor
    if (points or details) and (contrasts := compare_models(fit)):
        described |= vars(contrasts)
    if student is not None:
        described["explanation"] = fit.explanation[fit.explanation["student"] == student]
    if margin is not None:
        described["sheets_needed"] = reliability.sheets_needed(fit, margin)
    if details:
        described |= {
            "spread": reliability.spread(fit),
            "reliability": reliability.reliability(fit),
            "ebel": reliability.ebel(fit),
            "separation": reliability.separation(fit),
            "cross_validation": validation.cross_validate(fit),
            "consistency": validation.rater_consistency(fit),
            "linkage": linkage(fit),
            "raters": diagnostics.rater_diagnostics(fit),
            "raters_by_rotation": fit.raters_by_rotation,
            "unexpected_sheets": diagnostics.unexpected_sheets(fit),
        }
    return described


def _rows(table: pd.DataFrame) -> list[dict[str, object]]:
    """Several times faster than `to_dict` on tens of thousands of students."""
    names = list(table.columns)
    columns = (table[name].tolist() for name in names)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
