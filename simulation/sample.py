"""Makes `sample_scans/`: one simulated rotation, with its roster and the truth."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from simulation.ratings import Scenario, simulate
from simulation.scans import Scan, Sheet, save, scan
from templates.form import NO_COMMENTS, TICKED

FOLDER = Path(__file__).resolve().parents[1] / "sample_scans"
SEED = 1981
SCENARIO = Scenario(students=12, raters=8, sheets_each=4, leniency=0.4, halo=0.2, missing=0.06)
ROTATION = "2601"
DOUBLE_MARKS = 3

# A rater keeps to one way of marking.
HANDS = (
    ("ballpoint",),
    ("blue ink",),
    ("felt pen",),
    ("heavy pencil",),
    ("ballpoint", "crosses"),
    ("blue ink", "ticks"),
    ("ballpoint", "half-filled"),
    ("red ink",),
)


@dataclass(frozen=True)
class Batch:
    """One file: how many sheets it holds, and how they were scanned."""

    name: str
    sheets: int
    dpi: int
    conditions: tuple[str, ...]
    both_sides: bool = False


BATCHES = (
    Batch("week-1.pdf", 5, 150, ("office scanner", "punched holes"), both_sides=True),
    Batch("week-2.pdf", 24, 240, ("office scanner", "1-bit"), both_sides=True),
    Batch("week-3.tif", 16, 240, ("office scanner", "1-bit", "feeder slip"), both_sides=True),
    Batch("photo-1.jpg", 1, 170, ("phone photo",)),
    Batch("photo-2.jpg", 1, 170, ("phone photo", "shadow")),
    Batch("photo-3.jpg", 1, 170, ("phone photo", "curl", "quarter turn")),
)
# Low enough to keep the folder small.
JPEG_QUALITY = 45


def main() -> None:
    rng = np.random.default_rng(SEED)
    sheets, rater_types = _rotation(rng)
    FOLDER.mkdir(exist_ok=True)
    waiting = [sheets[index] for index in rng.permutation(len(sheets))]
    truth = []
    for batch in BATCHES:
        pages = [page for _ in range(batch.sheets) for page in _pages(waiting.pop(), batch, rng)]
        save(FOLDER / batch.name, *pages, quality=JPEG_QUALITY)
        truth += [
            (batch.name, number, name, meant.value)
            for number, page in enumerate(pages, 1)
            for name, meant in page.truth.items()
        ]
    _write("truth.csv", ("file", "page", "field", "value"), truth)
    students = sorted({sheet.student for sheet in sheets})
    people = [(id, f"Simulated Student {id[-2:]}", "student", "") for id in students]
    people += [(id, f"Simulated Rater {id[-2:]}", "rater", kind) for id, kind in rater_types]
    _write("roster.csv", ("id", "name", "role", "type"), people)


def _rotation(rng: Generator) -> tuple[list[Sheet], list[tuple[str, str]]]:
    """The sheets, and each rater's ID and type."""
    table = simulate(SCENARIO, SEED).table
    table["student"] = table["student"].str.replace("S", "100000")
    table["rater"] = table["rater"].str.replace("R", "200")
    sheets = []
    for _, sheet in table.iterrows():
        row = sheet.filter(regex=r"^q\d+$").astype(float)
        marks = {
            str(item): str(rng.choice(["X", "Y", "Y", ""])) if np.isnan(mark) else f"{mark:.0f}"
            for item, mark in row.items()
        }
        marks["q34"] = f"{row.mean():.0f}"
        lines = int(rng.integers(2, 7)) if rng.random() < 0.4 else 0
        marks[NO_COMMENTS] = "" if lines else TICKED
        sheets.append(Sheet(sheet["student"], sheet["rater"], ROTATION, marks, comment_lines=lines))
    for index in rng.choice(len(sheets), DOUBLE_MARKS, replace=False):
        doubled = {**sheets[index].marks, f"q{rng.integers(1, 34)}": "4|3"}
        sheets[index] = replace(sheets[index], marks=doubled)
    return sheets, sorted(set(zip(table["rater"], table["rater_type"], strict=True)))


def _pages(sheet: Sheet, batch: Batch, rng: Generator) -> list[Scan]:
    conditions = (*batch.conditions, *HANDS[int(sheet.rater) % len(HANDS)])
    seed = int(rng.integers(2**31))
    front = scan(sheet, *conditions, dpi=batch.dpi, seed=seed)
    if not batch.both_sides:
        return [front]
    return [front, scan(sheet, *conditions, side="back", dpi=batch.dpi, seed=seed)]


def _write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (FOLDER / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    main()
