"""A student's means by item and by station. Several sheets from one rater weigh as one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from scanform.ids import canonical_id
from scanform.results.grading import STATION_DECIMALS, GradingRule
from scanform.results.values import SheetResult
from scanform.rounding import round_half_up
from templates.form import Form


@dataclass(frozen=True)
class Mean:
    value: float
    raters: frozenset[str]


@dataclass(frozen=True)
class StationResult:
    """Cuts are set on the sheets as marked, so a station is passed on its raw score."""

    station: str
    score: Mean
    cut: float | None
    passed: bool | None


def mean_over_raters(values: Iterable[tuple[str, float | None]]) -> Mean | None:
    by_rater = defaultdict(list)
    for rater, value in values:
        if value is not None:
            by_rater[rater].append(value)
    if not by_rater:
        return None
    return Mean(fmean([sum(own) / len(own) for own in by_rater.values()]), frozenset(by_rater))


def item_means(form: Form, sheets: Sequence[SheetResult]) -> list[Mean | None]:
    """For each of the form's items, in the item's own units."""
    return [
        mean_over_raters((sheet.rater.id, sheet.marks[place]) for sheet in sheets)
        for place in range(len(form.items))
    ]


def station_results(rule: GradingRule, sheets: Sequence[SheetResult]) -> list[StationResult]:
    cuts = {canonical_id(cut.name): cut.score for cut in rule.station_cuts}
    results = []
    for station in sorted({sheet.station for sheet in sheets} - {""}, key=natural_order):
        there = ((sheet.rater.id, sheet.score) for sheet in sheets if sheet.station == station)
        if score := mean_over_raters(there):
            cut = cuts.get(canonical_id(station))
            passed = None if cut is None else round_half_up(score.value, STATION_DECIMALS) >= cut
            results.append(StationResult(station, score, cut, passed))
    return results


def natural_order(text: str) -> tuple[int, str]:
    """Puts 9 before 10, and S9 before S10."""
    return len(canonical_id(text)), canonical_id(text)
