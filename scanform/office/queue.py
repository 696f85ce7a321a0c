"""Everything that waits for a person, with where it came from."""

from dataclasses import dataclass
from functools import cache, partial

from scanform.office.answers import nearest_people
from scanform.records import Doubt, PageRecord
from scanform.roster_rows import Person
from scanform.store import progress
from scanform.store.connection import Store
from scanform.store.files import place_of
from scanform.store.pages import load_page
from scanform.store.rotations import require_rotation


@dataclass(frozen=True)
class Question:
    """A doubt, or a page of the kind `rejected`. It is page `number` of `file`."""

    page: int
    kind: str
    field: str
    guess: str
    reason: str
    other: int | None
    nearest: tuple[Person, ...]
    file: str
    number: int

    @property
    def advice(self) -> str:
        offered = ", ".join(person.label for person in self.nearest)
        return f"{self.reason} Nearest: {offered}." if offered else self.reason


def questions(store: Store, rotation: str | None = None) -> list[Question]:
    place, nearest = cache(partial(place_of, store)), cache(partial(nearest_people, store, most=3))

    def about_doubt(doubt: Doubt) -> Question:
        page = load_page(store, doubt.page)
        offered = nearest(doubt.kind, doubt.guess) if doubt.kind in ("student", "rater") else []
        return Question(
            **vars(doubt), nearest=tuple(offered), file=place(page.file), number=page.number
        )

    def about_rejected(page: PageRecord) -> Question:
        return Question(
            page.id, "rejected", "", "", page.reason, None, (), place(page.file), page.number
        )

    with store.snapshot():
        id = require_rotation(store, rotation).id if rotation else None
        return [
            *map(about_doubt, progress.open_doubts(store, id)),
            *(about_rejected(load_page(store, page)) for page in progress.rejected_sheets(store)),
        ]
