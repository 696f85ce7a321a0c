"""Where a person appears in the record: on which pages, and in what text."""

import re
from collections.abc import Callable
from functools import cache, partial

from scanform.ids import canonical_id
from scanform.intake.grids import bubbled_number
from scanform.records import PageRecord
from scanform.roster_rows import Person, Role
from scanform.store import erasure, pages, sheets
from scanform.store.connection import Store
from scanform.store.templates import stored_form

# A shorter ID in a path or a remark is as likely a page number or a date.
SHORTEST_TELLING_ID = 4


def pages_of(store: Store, person: Person) -> list[PageRecord]:
    """Their sheets and others' that bear their name or number, with backs and rescans."""
    key = canonical_id(person.id)
    ids = {
        *erasure.sheets_of(store, person.role, key),
        *erasure.pages_printed_for(store, person.role, key),
        *pages_read_as(store, person.role, key),
    }
    ids |= {rescan for page in ids for rescan in sheets.rescans_of(store, page)}
    fronts = [page for id in ids if (page := pages.load_page(store, id)).kind != "back"]
    backs = [pages.load_page(store, id) for f in fronts for id in pages.backs_of(store, f.id)]
    ids |= {back.id for back in backs}
    ids |= {twin.id for back in backs for twin in pages.twins_of(store, back) if not twin.front}
    ids |= {back for front in fronts for back in erasure.unpaired_backs_beside(store, front)}
    return [pages.load_page(store, page) for page in sorted(ids)]


def pages_read_as(store: Store, role: Role, id: str) -> list[int]:
    """Those whose grid or table row gave this ID, though their sheet does not go by it."""
    form = cache(lambda template: stored_form(store, template).form)
    found = []
    for page, template, ink, unsettled in erasure.overruled_readings(store, role):
        number = bubbled_number(form(template), role, ink)
        read = ink.typed.get(role) or (number.digits if unsettled or not number.problem else "")
        if read and canonical_id(read) == canonical_id(id):
            found.append(page)
    return found


def without_mentions_of(person: Person) -> Callable[[str], str]:
    """For file names, and what people typed on other sheets."""
    spellings = (canonical_id(person.id), person.id)
    patterns = [rf"0*{re.escape(id)}" for id in spellings if len(id) >= SHORTEST_TELLING_ID]
    if words := re.findall(r"\w+", person.name):
        patterns += [r"[\W_]*".join(map(re.escape, order)) for order in (words, words[::-1])]
    if not patterns:
        return str
    mention = re.compile(rf"(?<![^\W_])({'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return partial(mention.sub, "[erased]")
