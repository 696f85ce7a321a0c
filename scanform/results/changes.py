"""How a student's result differs from the issued one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scanform.results.disclosure import FEWEST_RATERS_SHOWN
from scanform.results.values import Change, SheetChange, SheetResult, StudentResult


def sheet_changes(
    before: Sequence[SheetResult], after: Sequence[SheetResult]
) -> Iterator[SheetChange]:
    old, new = ({sheet.number: sheet for sheet in sheets} for sheets in (before, after))
    for number in sorted(old | new):
        if number not in old:
            yield SheetChange(number, new[number].rater, "added")
        elif number not in new:
            yield SheetChange(number, old[number].rater, "removed")
        elif _content(old[number]) != _content(new[number]):
            yield SheetChange(number, new[number].rater, "corrected")


def _content(sheet: SheetResult) -> object:
    return sheet.rater.key, sheet.station, sheet.labels


def change_between(before: StudentResult | None, after: StudentResult | None) -> Change | None:
    """None where nothing differs. A student who is new, or gone, has a result on one side only."""
    either = after or before
    assert either is not None
    sheets = tuple(sheet_changes(before.sheets if before else (), after.sheets if after else ()))
    if before and after:
        differences = {
            "name or ID corrected": before.student != after.student,
            "approved comments changed": before.comments != after.comments,
            "scored afresh": not sheets and _figures(before) != _figures(after),
        }
        other = tuple(text for text, differs in differences.items() if differs)
    else:
        other = ("new in this rotation" if after else "no longer in this rotation",)
    if not sheets and not other:
        return None
    return Change(
        either.student,
        sheets,
        other,
        score_before=before.score if before else None,
        score_after=after.score if after else None,
        grade_before=before.grade if before else "",
        grade_after=after.grade if after else "",
    )


def _figures(result: StudentResult) -> object:
    return result.adjusted, result.low, result.high, result.score, result.grade


def succeeding(before: StudentResult | None, after: StudentResult) -> StudentResult:
    """Keeps the detail that the student has seen, unless enough raters stand behind the change."""
    if before is None or before.raters < FEWEST_RATERS_SHOWN:
        return after
    seen = before.itemised or before.sheets
    raters = {change.rater.key for change in sheet_changes(seen, after.sheets)}
    return replace(after, itemised=seen) if 0 < len(raters) < FEWEST_RATERS_SHOWN else after
