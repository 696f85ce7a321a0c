"""The people, rotations and true marks of a simulated school year."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from simulation.paper import template_named
from simulation.ratings import Scenario, simulate
from templates.form import MIDPOINT, TOO_LITTLE_CONTACT, Form

WARD_FORM = str(Path(__file__).resolve().parents[2] / "docs/examples/ward-form")
FIRST_DAY, BLOCK = date(2026, 7, 6), timedelta(weeks=8)


@dataclass(frozen=True)
class Clerkship:
    """`printed` are the names that its forms bear; raters bubble the other IDs."""

    name: str
    template: str
    printed: tuple[str, ...]
    route: Literal["command", "watcher", "web"]

    @property
    def form(self) -> Form:
        return template_named(self.template).form


CLERKSHIPS = (
    Clerkship("Surgery", "uams", (), "watcher"),
    Clerkship("Paediatrics", WARD_FORM, ("student", "rater"), "web"),
    Clerkship("Psychiatry", "uams", ("student",), "command"),
    Clerkship("Medicine", "uams", ("student", "rater"), "watcher"),
    Clerkship("Obstetrics", WARD_FORM, (), "command"),
    Clerkship("Family Medicine", "uams", ("student", "rater"), "web"),
)

# The share of sheets that each befalls. A sheet has one at most, and may be scanned twice besides.
MISHAPS = {
    "double mark": 0.02,
    "slip in an ID": 0.02,
    "borrowed form": 0.015,
    "second evaluation": 0.01,
    MIDPOINT: 0.05,
    TOO_LITTLE_CONTACT: 0.01,
    "never returned": 0.02,
    "late": 0.01,
    "unreadable": 0.003,
    "turned over": 0.02,
    "upside down": 0.02,
    "dropped back": 0.02,
}
RESCANNED = 0.03
COMMENTED = 0.3


@dataclass(frozen=True)
class Size:
    students: int = 200
    clerkships: int = 6
    blocks: int = 6
    sheets_each: int = 8


@dataclass(frozen=True)
class Rotation:
    clerkship: Clerkship
    block: int

    @property
    def name(self) -> str:
        return f"{self.clerkship.name} {self.block + 1}"

    @property
    def number(self) -> str:
        return f"27{CLERKSHIPS.index(self.clerkship) + 1}{self.block + 1}"

    @property
    def start(self) -> date:
        return FIRST_DAY + self.block * BLOCK


@dataclass(frozen=True)
class Evaluation:
    """One sheet as its rater meant it. `marks` holds every item, and any box that is ticked."""

    rotation: Rotation
    student: str
    rater: str
    marks: dict[str, str] = field(compare=False)
    mishap: str = ""
    rescanned: bool = False
    commented: bool = False

    @property
    def is_scored(self) -> bool:
        return self.mishap not in (MIDPOINT, TOO_LITTLE_CONTACT, "never returned")

    @property
    def is_extra(self) -> bool:
        """Nobody expected it, so it is on a blank form."""
        return self.mishap in (MIDPOINT, "second evaluation")


@dataclass(frozen=True)
class Year:
    """`raters` gives each one's type. The first roster has the ID of `mislisted` wrong."""

    students: list[str]
    raters: dict[str, str]
    sheets: dict[Rotation, list[Evaluation]]
    mislisted: str


def school_year(size: Size, seed: int) -> Year:
    """Every student takes every clerkship once, in a block that depends on their group."""
    rng = np.random.default_rng(seed)
    students = _ids(size.students, 7, rng)
    pool = max(-(-2 * size.students // len(CLERKSHIPS)), size.sheets_each + 1)
    staff = _ids(pool * size.clerkships, 5, rng)
    raters: dict[str, str] = {}
    planned: list[Evaluation] = []
    for place, clerkship in enumerate(CLERKSHIPS[: size.clerkships]):
        groups = [students[(b + place) % size.blocks :: size.blocks] for b in range(size.blocks)]
        own = staff[place * pool : (place + 1) * pool]
        for sheet, rater_type in _rated(clerkship, groups, own, size.sheets_each, rng):
            planned.append(sheet)
            raters[sheet.rater] = rater_type
    sheets: dict[Rotation, list[Evaluation]] = {each.rotation: [] for each in planned}
    for sheet in _with_mishaps(planned, rng):
        sheets[sheet.rotation].append(sheet)
    return Year(students, raters, sheets, mislisted=planned[0].rater)


def _ids(count: int, digits: int, rng: Generator) -> list[str]:
    """Some start with a zero. All are multiples of 11, so one wrong digit names nobody."""
    numbers = rng.choice(10**digits // 11 - 1, count, replace=False) + 1
    return [f"{11 * number:0{digits}}" for number in numbers]


def _rated(
    clerkship: Clerkship, groups: list[list[str]], raters: list[str], each: int, rng: Generator
) -> Iterator[tuple[Evaluation, str]]:
    """A clerkship's sheets, each with its rater's type."""
    form, most = clerkship.form, max(map(len, groups))
    scored = form.scored_items
    top = scored[0].scale.high
    scenario = Scenario(
        most, len(raters), each, len(groups), len(scored), 0.68 * top, resident_gap=0.15
    )
    for row in simulate(scenario, int(rng.integers(2**31))).table.to_dict("records"):
        block, seat = divmod(int(row["student"][1:]) - 1, most)
        if seat < len(groups[block]):
            marks = dict.fromkeys((item.name for item in form.items), "")
            for item in scored:
                mark = min(row[item.name], top)
                marks[item.name] = ("Y", "")[rng.integers(2)] if np.isnan(mark) else f"{mark:.0f}"
            ids = groups[block][seat], raters[int(row["rater"][1:]) - 1]
            yield Evaluation(Rotation(clerkship, block), *ids, marks), row["rater_type"]


def _with_mishaps(planned: list[Evaluation], rng: Generator) -> list[Evaluation]:
    """However small the year, each mishap happens."""
    waiting = [planned[index] for index in rng.permutation(len(planned))]
    sheets = []
    for mishap, share in MISHAPS.items():
        possible = [sheet for sheet in waiting if _can_befall(mishap, sheet.rotation.clerkship)]
        chosen = possible[: max(1, round(share * len(possible)))]
        sheets += [result for sheet in chosen for result in _befall(mishap, sheet, rng)]
        taken = set(chosen)
        waiting = [sheet for sheet in waiting if sheet not in taken]
    sheets += waiting
    sheets = [sheets[index] for index in rng.permutation(len(sheets))]
    return [
        replace(
            sheet,
            rescanned=place < RESCANNED * len(sheets) and sheet.mishap != "late",
            commented=rng.random() < COMMENTED and sheet.mishap != "dropped back",
        )
        for place, sheet in enumerate(sheets)
    ]


def _can_befall(mishap: str, clerkship: Clerkship) -> bool:
    if mishap in (MIDPOINT, TOO_LITTLE_CONTACT):
        return any(box.name == mishap for box in clerkship.form.boxes)
    if mishap == "slip in an ID":
        return "rater" not in clerkship.printed
    return mishap != "borrowed form" or bool(clerkship.printed)


def _befall(mishap: str, sheet: Evaluation, rng: Generator) -> list[Evaluation]:
    befallen = replace(sheet, mishap=mishap)
    if not befallen.is_extra:
        return [befallen]
    items = sheet.rotation.clerkship.form.scored_items
    changed = [items[index].name for index in rng.choice(len(items), 3, replace=False)]
    marks = sheet.marks | {name: "2" if sheet.marks[name] == "3" else "3" for name in changed}
    return [sheet, replace(befallen, marks=marks)]
