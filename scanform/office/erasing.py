"""Erasing one person from the record, on request."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from scanform.errors import ScanformError
from scanform.ids import canonical_id
from scanform.intake.settling import Settler
from scanform.records import KEPT, Ink, PageRecord, Sheet
from scanform.roster_rows import ROLES, Person, Role
from scanform.store import changes, erasure, pages, people, rotations
from scanform.store.connection import Store
from scanform.store.results import forget_person
from scanform.store.sheets import find_sheet
from scanform.store.templates import stored_form

# A shorter ID in a path or a remark is as likely a page number or a date.
SHORTEST_TELLING_ID = 4


@dataclass(frozen=True)
class Erased:
    """`files` lie outside the store and still hold the person."""

    person: Person
    pages: int
    files: tuple[str, ...]


def erase(store: Store, id: str, role: Role | None = None, operator: str = "") -> Erased:
    """A student's sheets go. A rater's marks stay under a random ID, since grades rest on them.

    Either way the name, ID, images and comments leave the file, and are not taken in again.
    """
    with store.transaction():
        person = whom_to_erase(store, id, role)
        touched = _pages_of(store, person)
        _require_settled(store, person, touched)
        paths = {p for page in touched for p in erasure.places_of_file(store, page.file)}
        alias, reword = f"erased-{secrets.token_hex(4)}", _without_mentions_of(person)
        forget_person(store, person.role, person.id, alias, reword)
        _erase_pages(store, person, touched, alias, operator)
        erasure.forget_listings(store, person.role, canonical_id(person.id))
        people.mark_erased(store, person.role, person.id)
        for text in erasure.free_texts(store):
            if reword(text) != text:
                erasure.reword(store, text, reword(text))
    erasure.scrub_file(store)
    return Erased(person, len(touched), tuple(sorted(paths)))


def whom_to_erase(store: Store, id: str, role: Role | None) -> Person:
    found = [
        people.find_person(store, each, id) or Person(id, each)
        for each in ([role] if role else ROLES)
        if people.find_person(store, each, id)
        or people.is_erased(store, each, id)
        or _pages_in_doubt(store, each, id)
    ]
    if not found:
        raise ScanformError(f"{store.path}: nobody has the ID {id}; check it.")
    if len(found) > 1:
        raise ScanformError(f"{id} is both a student and a rater; choose with --role.")
    return found[0]


def _pages_in_doubt(store: Store, role: Role, id: str) -> list[int]:
    guesses = erasure.pages_guessed_to_be(store, role)
    return [page for page, guess in guesses if canonical_id(guess) == canonical_id(id)]


def _pages_of(store: Store, person: Person) -> list[PageRecord]:
    key = canonical_id(person.id)
    own = {
        *erasure.sheets_of(store, person.role, key),
        *erasure.pages_printed_for(store, person.role, key),
        *_pages_in_doubt(store, person.role, key),
    }
    backs = {back for front in own for back in pages.backs_of(store, front)}
    return [pages.load_page(store, page) for page in sorted(own | backs)]


def _require_settled(store: Store, person: Person, touched: list[PageRecord]) -> None:
    """An open doubt cannot be settled without the image, and may hide another person's sheet."""
    own = erasure.sheets_of(store, person.role, canonical_id(person.id))
    open_pages = {
        page.id
        for page in touched
        if page.is_sheet
        and pages.doubts_on(store, page.id)
        and not (person.role == "student" and page.id in own)
    }
    open_pages |= {back for page in touched for back in erasure.loose_backs_beside(store, page)}
    if open_pages:
        raise ScanformError(
            f"Page {', '.join(map(str, sorted(open_pages)))} may be this person's or bear on "
            "someone else's grade; settle the doubts there, then erase."
        )


def _erase_pages(
    store: Store, person: Person, touched: list[PageRecord], alias: str, operator: str
) -> None:
    key = canonical_id(person.id)
    retyped = []
    for page in touched:
        sheet = find_sheet(store, page.id)
        if sheet and sheet.counted and not (person.role == "student" and sheet.student == key):
            is_rater = person.role == "rater" and sheet.rater == key
            _retype(store, page, sheet, alias if is_rater else None, operator)
            retyped.append(page.id)
        else:
            erasure.erase_page(store, page.id)
    Settler(store).settle(retyped)


def _retype(store: Store, page: PageRecord, sheet: Sheet, alias: str | None, operator: str) -> None:
    """Keeps what counts of a sheet, as if it had come from a table, and nothing of its paper."""
    assert sheet.student and sheet.rater and sheet.rotation
    form = stored_form(store, sheet.template).form
    names = [item.name for item in form.items] + [box.name for box in form.boxes]
    typed = {
        "student": sheet.student,
        "rater": alias or sheet.rater,
        "rotation": rotations.get_rotation(store, sheet.rotation).name,
        "station": sheet.station or "",
    }
    ink = Ink({name: label for name in names if (label := page.label(name))}, typed=typed)
    erasure.strip_page(store, page.id)
    pages.describe_page(store, page.id, "front")
    pages.add_reading(store, page.id, sheet.template, ink)
    if KEPT in page.corrections:
        kept = {page.id: {KEPT: page.corrections[KEPT]}}
        changes.add_change(store, operator, "Carried over at an erasure.", kept)


def _without_mentions_of(person: Person) -> Callable[[str], str]:
    """For file names, and what people typed on other sheets."""
    key = canonical_id(person.id)
    patterns = [rf"0*{re.escape(key)}"] if len(person.id) >= SHORTEST_TELLING_ID else []
    if words := re.findall(r"\w+", person.name):
        patterns += [r"[\W_]*".join(map(re.escape, order)) for order in (words, words[::-1])]
    if not patterns:
        return str
    mention = re.compile(rf"(?<![^\W_])({'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return partial(mention.sub, "[erased]")
