"""Which front a back belongs to. A comment on the wrong student's report is a leak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from scanform.records import EXCLUDED, FRONT, PageKind, PageRecord
from scanform.store.connection import Store
from scanform.store.pages import fronts_with_serial, load_page, page_at


@dataclass(frozen=True)
class Neighbour:
    """A back's front by place in the file; or None, and whether a front beside it must be it."""

    front: int | None
    between_fronts: bool


def pair_by_order(kinds: Sequence[PageKind]) -> dict[int, Neighbour]:
    """The neighbour of each back in one file.

    Scanners drop blank backs and people turn sheets over, so a sheet is front-back, back-front or
    a lone front. A stretch of alternating sides splits into such sheets in one way only when its
    two ends differ. A page that was not read may have been a front.
    """
    backs = [place for place, kind in enumerate(kinds) if kind == "back"]
    # In a one-sided batch a stray back is a sheet fed upside down, and belongs to no neighbour.
    if 2 * len(backs) < kinds.count("front"):
        return dict.fromkeys(backs, Neighbour(None, False))
    neighbours = {}
    for stretch in _alternating_stretches(kinds):
        starts_with_back, ends_with_back = (kinds[stretch[end]] == "back" for end in (0, -1))
        for place in stretch:
            if kinds[place] != "back":
                continue
            if starts_with_back == ends_with_back:
                neighbours[place] = Neighbour(None, between_fronts=not starts_with_back)
            else:
                neighbours[place] = Neighbour(place + 1 if starts_with_back else place - 1, True)
    return neighbours


def _alternating_stretches(kinds: Sequence[PageKind]) -> Iterator[list[int]]:
    stretch: list[int] = []
    for place, kind in enumerate(kinds):
        if stretch and (kind == "blank" or (kind == "back") == (kinds[stretch[-1]] == "back")):
            yield stretch
            stretch = []
        if kind != "blank":
            stretch.append(place)
    if stretch:
        yield stretch


def pairs_implied(store: Store, back: PageRecord, front: PageRecord) -> Iterator[tuple[int, int]]:
    """Once a front has its back, the back on its other side must be of the front beyond, and so on.

    Gives (back, front) pairs, as far as no person has decided otherwise.
    """
    step = front.number - back.number
    if not (back.has_two_neighbours and front.file == back.file and abs(step) == 1):
        return
    for number in count(back.number + 2 * step, 2 * step):
        next_back, beyond = (page_at(store, back.file, n) for n in (number, number + step))
        if not (next_back and next_back.has_two_neighbours and beyond):
            return
        if FRONT in next_back.corrections or EXCLUDED in next_back.corrections:
            return
        if not _may_be_one_sheet(next_back, beyond):
            return
        yield next_back.id, beyond.id


def front_of(store: Store, back: PageRecord) -> PageRecord | None:
    """By a person's word, else by serial, else by order where the two codes do not gainsay it."""
    if FRONT in back.corrections:
        return load_page(store, int(back.corrections[FRONT]))
    neighbour = None if back.neighbour is None else load_page(store, back.neighbour)
    if neighbour and back.serial and neighbour.serial == back.serial:
        return neighbour
    if back.serial and (fronts := fronts_with_serial(store, back.serial)):
        # A neighbour whose code was not read may be a photocopy that bears this serial too.
        if neighbour and (neighbour.kind == "rejected" or neighbour.ink.code == ""):
            return None
        for candidates in (
            [front for front, file, _ in fronts if file == back.file],
            [front for front, _, fate in fronts if fate != "duplicate"],
        ):
            if len(candidates) == 1:
                return load_page(store, candidates[0])
        return None
    if neighbour is None or neighbour.kind == "erased":
        return neighbour if not back.serial else None
    return neighbour if _may_be_one_sheet(back, neighbour) else None


def _may_be_one_sheet(back: PageRecord, front: PageRecord) -> bool:
    if not front.is_sheet or (back.serial and front.serial):
        return False
    alike = (back.ink.code is None) == (front.ink.code is None) or front.kind == "rejected"
    return alike and back.template == front.template
