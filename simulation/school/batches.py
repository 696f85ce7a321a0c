"""Which page lies where in the files that a simulated school's scanner writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from simulation.school.year import Evaluation, Rotation, Year

SHEETS_IN_A_FILE = 40
# One file in this many starts with a cover letter.
LETTER_EVERY = 4


@dataclass(frozen=True)
class Leaf:
    """One scanned page. `again` marks a sheet's second pass through the scanner."""

    side: Literal["front", "back", "letter"]
    sheet: Evaluation | None = None
    again: bool = False

    @property
    def mishap(self) -> str:
        """What befell the paper, or its first pass."""
        of_feeding = ("unreadable", "turned over", "upside down", "dropped back")
        if self.sheet is None:
            return "cover letter"
        return "" if self.again and self.sheet.mishap in of_feeding else self.sheet.mishap


@dataclass(frozen=True)
class Batch:
    """One file. A `late` one arrives after its rotation was issued."""

    name: str
    rotation: Rotation
    leaves: tuple[Leaf, ...]
    late: bool = False


def batches_of(year: Year) -> list[Batch]:
    batches = []
    for rotation, sheets in year.sheets.items():
        stem = rotation.name.lower().replace(" ", "-")
        pile = [(s, False) for s in sheets if s.mishap not in ("late", "never returned")]
        pile += [(sheet, True) for sheet, _ in pile if sheet.rescanned]
        for number, start in enumerate(range(0, len(pile), SHEETS_IN_A_FILE)):
            leaves = [Leaf("letter")] * (number % LETTER_EVERY == 0)
            leaves += [
                leaf for each in pile[start : start + SHEETS_IN_A_FILE] for leaf in _fed(*each)
            ]
            batches.append(Batch(f"{stem}-{number + 1:02}.pdf", rotation, tuple(leaves)))
        if late := [leaf for s in sheets if s.mishap == "late" for leaf in _fed(s, False)]:
            batches.append(Batch(f"{stem}-late.pdf", rotation, tuple(late), late=True))
    return batches


def _fed(sheet: Evaluation, again: bool) -> Iterator[Leaf]:
    front, back = Leaf("front", sheet, again), Leaf("back", sheet, again)
    yield from {"turned over": (back, front), "dropped back": (front,)}.get(
        front.mishap, (front, back)
    )
