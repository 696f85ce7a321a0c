"""Examiners' global grades as numbers, and which of them are borderline."""

from collections.abc import Sequence

import pandas as pd

from fitting.measurement.inference import Interval
from scanform.analysis.data import Data
from scanform.errors import UsageError
from scanform.tables.cells import column_key, number_in

# Where no item of the form is the global rating, the first of these columns is.
GRADE_COLUMNS = ("global", "global_rating", "global_grade", "grade", "rating", "group")

# Scales in words that need no --grades, lowest first.
_USUAL_SCALES = (
    ("fail", "pass"),
    ("unsatisfactory", "borderline", "good", "excellent"),
    ("fail", "borderline", "pass", "good", "excellent"),
    ("clear fail", "borderline", "clear pass", "good", "excellent"),
    ("clear fail", "borderline fail", "borderline pass", "clear pass", "excellent"),
)


def global_grades(
    data: Data, column: str | None, order: Sequence[str], borderline: Sequence[str]
) -> tuple["pd.Series[float]", Interval]:
    """Each sheet's grade, and the lowest and highest borderline grade."""
    items = {column_key(item.name): item for item in data.ratings.form.items}
    column = column or _grade_column(data)
    if item := items.get(column_key(column)):
        grades = data.numbers(column)
        meanings = {
            column_key(text): option.value
            for option in item.scale.options
            for text in (option.meaning, option.label)
            if text and option.value is not None
        }
    else:
        labels = data.labels(column)
        meanings = _meanings([label for label in labels.unique() if label], order, column)
        grades = labels.map({label: meanings.get(column_key(label)) for label in labels.unique()})
    if grades.isna().all():
        raise UsageError(
            f"No sheet has a grade in {column}; fill it in, or name another with --grade."
        )
    lowest, highest = _borderline(meanings, borderline)
    if lowest > grades.max():
        raise UsageError(f"Every grade in {column} is below borderline; check --borderline.")
    return grades.astype(float), (lowest, highest)


def _grade_column(data: Data) -> str:
    own = [item.name for item in data.ratings.form.items if item.role == "global"]
    found = own or [name for name in GRADE_COLUMNS if data.has(name)][:1]
    if len(found) != 1:
        raise UsageError("Name the item or column that holds the global grade with --grade.")
    return found[0]


def _meanings(labels: Sequence[str], order: Sequence[str], column: str) -> dict[str, float]:
    numbers = {column_key(label): number_in(label) for label in labels}
    if not order and None not in numbers.values():
        return {label: number for label, number in numbers.items() if number is not None}
    for scale in [order] if order else _USUAL_SCALES:
        meanings = {column_key(name): float(place) for place, name in enumerate(scale, 1)}
        if numbers.keys() <= meanings.keys():
            return meanings
    raise UsageError(
        f"The column {column} holds {', '.join(labels[:12])}; list every grade, lowest first, "
        "with --grades."
    )


def _borderline(meanings: dict[str, float], named: Sequence[str]) -> Interval:
    values = []
    for name in named:
        value = meanings.get(column_key(name), number_in(name))
        if value is None:
            raise UsageError(f"{name!r} is no grade; choose from {', '.join(list(meanings)[:12])}.")
        values.append(value)
    values = values or [value for name, value in meanings.items() if "borderline" in name]
    if not values and set(meanings) in ({"fail", "pass"}, {"0", "1"}):
        values = [sum(meanings.values()) / 2]
    if not values:
        raise UsageError(
            "Say which grades are borderline, as in --borderline 2 or --borderline 2,3."
        )
    return min(values), max(values)
