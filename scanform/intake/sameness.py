"""Whether a sheet is one that the store already has, or at odds with one."""

from dataclasses import dataclass

from scanform.records import ID_FIELDS, UNSURE, Doubt, PageRecord, Sheet
from scanform.store.connection import Store
from scanform.store.pages import load_page, twins_of
from scanform.store.sheets import find_sheet, related_sheets
from templates.form import MIDPOINT, Form

# Two scans of one paper may be unsure of different marks. With more than this many left
# uncompared, they could as well be two papers, and a person should look.
MOST_UNCOMPARED_MARKS = 3


@dataclass(frozen=True)
class Sameness:
    duplicate_of: int | None = None
    conflict: Doubt | None = None


def compare_with_earlier(store: Store, page: PageRecord, sheet: Sheet, form: Form) -> Sameness:
    """The earlier sheet always stands, so the outcome does not depend on when this is asked."""
    for twin in twins_of(store, page):
        if twin.id < page.id and (original := find_sheet(store, twin.id)):
            return Sameness(original.duplicate_of or original.page)
    earlier = [
        (load_page(store, other.page), other)
        for other in related_sheets(store, sheet, page.serial)
        if other.page < page.id
    ]
    # Repeated rows of one table are sheets of their own, as they are when the table is fitted.
    earlier = [pair for pair in earlier if page.scanned or pair[0].file != page.file]
    for other_page, other in earlier:
        if _same_people(page, sheet, other_page, other) and (
            (
                (sheet.marks, sheet.purpose) == (other.marks, other.purpose)
                and sheet.marks.count(UNSURE) <= MOST_UNCOMPARED_MARKS
            )
            or _same_ink(page, other_page, form)
        ):
            return Sameness(other.duplicate_of or other.page)
    for other_page, other in earlier:
        if other_page.fate in ("counted", "review") and (
            reason := _at_odds(page, sheet, other_page, other)
        ):
            return Sameness(conflict=Doubt(page.id, "conflict", "", "", reason, other.page))
    return Sameness()


def _same_people(page: PageRecord, sheet: Sheet, other_page: PageRecord, other: Sheet) -> bool:
    if page.scanned and other_page.scanned and page.serial != other_page.serial:
        return False
    if sheet.identity is not None and sheet.identity == other.identity:
        return True
    if sheet.paper is None or sheet.paper != other.paper or _ids_corrected(page):
        return False
    # Copies of one borrowed form name the same people in print, and others by hand.
    if page.serial and sheet.identity is None:
        return False
    # A rescan repeats the slip in an ID that a person has since corrected on the original.
    return _ids_corrected(other_page) or (sheet.identity is None and other.identity is None)


def _ids_corrected(page: PageRecord) -> bool:
    return any(name in page.corrections for name in ID_FIELDS)


def _same_ink(page: PageRecord, other: PageRecord, form: Form) -> bool:
    if page.kind != "front" or other.kind != "front":
        return False
    names = [item.name for item in form.items] + [box.name for box in form.boxes]
    inks = page.ink, other.ink
    sure = [name for name in names if all(ink.doubtful.get(name) != "unsure" for ink in inks)]
    return len(names) - len(sure) <= min(MOST_UNCOMPARED_MARKS, len(names) // 10) and all(
        page.ink.values.get(name) == other.ink.values.get(name) for name in sure
    )


def _at_odds(page: PageRecord, sheet: Sheet, other_page: PageRecord, other: Sheet) -> str:
    same_occasion = (sheet.purpose == MIDPOINT) == (other.purpose == MIDPOINT)
    if sheet.identity is not None and sheet.identity == other.identity and same_occasion:
        return f"Sheet {other.page} is another from this rater for this student and rotation."
    if page.serial and page.serial == other_page.serial:
        return f"Sheet {other.page} bears the same serial, so one may be a photocopied form."
    return ""
