"""Compares what scanform ended the year with against the true marks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.school_year.coordinator import Coordinator
from benchmarks.school_year.office import reports_of
from fitting.raters.freezing import freeze, rescore
from fitting.raters.model import fit
from scanform.store.comments import comments_in
from scanform.store.files import place_of
from scanform.store.opening import open_store
from scanform.store.pages import load_page
from scanform.store.rotations import require_rotation
from simulation.school.year import Evaluation, Rotation, Year

# Points. The gradebook has four decimals.
SCORE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Check:
    """How many things were checked, and those at fault."""

    name: str
    among: int
    faults: Sequence[object]


def check_sheets(year: Year, exported: Path) -> Iterator[Check]:
    """A sheet on the wrong student shows as one lost and one doubled."""
    true: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for sheet in _scored(year, year.sheets):
        marks = {name: label for name, label in sheet.marks.items() if label}
        true.setdefault((sheet.rotation.name, sheet.student, sheet.rater), []).append(marks)
    expected = Counter({key: len(sheets) for key, sheets in true.items()})
    counted: Counter[tuple[str, ...]] = Counter()
    wrong = []
    table = pd.read_csv(exported, dtype=str, na_filter=False)
    for key, row in zip(
        table[["rotation", "student", "rater"]].itertuples(index=False, name=None),
        table.filter(regex=r"^q\d+$").to_dict("records"),
        strict=True,
    ):
        counted[key] += 1
        marks = {str(name): label for name, label in row.items() if label}
        if marks in true.get(key, []):
            true[key].remove(marks)
        elif counted[key] <= expected[key]:
            wrong.append(key)
    yield Check("sheets lost", expected.total(), list((expected - counted).elements()))
    yield Check("sheets doubled", expected.total(), list((counted - expected).elements()))
    yield Check("sheets with a wrong mark", expected.total(), wrong)


def check_comments(year: Year, db: Path, coordinator: Coordinator) -> Iterator[Check]:
    written = {
        sheet
        for sheets in year.sheets.values()
        for sheet in sheets
        if sheet.commented and sheet.mishap != "never returned"
    }
    found, misplaced = set(), []
    with open_store(db) as store:

        def sheet_on(page: int) -> Evaluation | None:
            record = load_page(store, page)
            return coordinator.leaves_of(place_of(store, record.file))[record.number - 1].sheet

        for rotation in year.sheets:
            for comment in comments_in(store, require_rotation(store, rotation.name).id):
                found.add(sheet_on(comment.page))
                if sheet_on(comment.page) != sheet_on(comment.sheet):
                    misplaced.append(comment)
    yield Check("comments lost", len(written), list(written - found))
    yield Check("comments on another's sheet", len(written), misplaced)


def check_reports(year: Year, folder: Path) -> Iterator[Check]:
    tables, missing = [], []
    for rotation in year.sheets:
        reports = reports_of(rotation, folder)
        grades = pd.read_csv(reports / "grades.csv", dtype={"student": str}).set_index("student")
        issued = grades[grades["status"] == "issued"][["raw", "adjusted"]]
        table = true_scores(year, rotation).add_suffix(" true").join(issued, how="outer")
        tables.append(table.assign(rotation=rotation.name))
        missing += [id for id in table.index if not (reports / f"students/{id}.pdf").exists()]
    scores = pd.concat(tables).reset_index()
    for name in ("raw", "adjusted"):
        same = (scores[name] - scores[f"{name} true"]).abs() <= SCORE_TOLERANCE
        yield Check(f"{name} scores that differ", len(scores), scores[~same].to_dict("records"))
    yield Check("students without a report", len(scores), missing)


def true_scores(year: Year, rotation: Rotation) -> pd.DataFrame:
    """Raw scores by plain arithmetic; adjusted ones by the model, fitted to the true marks.

    The fit has what had arrived by the issue. A late sheet is scored against its leniencies.
    """
    so_far = [
        r for r in year.sheets if r.clerkship == rotation.clerkship and r.block <= rotation.block
    ]
    sheets = _scored(year, so_far)
    scale = rotation.clerkship.form.scored_items[0].scale
    names = [item.name for item in rotation.clerkship.form.scored_items]
    marks = pd.DataFrame([s.marks for s in sheets])[names].apply(pd.to_numeric, errors="coerce")
    points = 100 * (marks - scale.low) / (scale.high - scale.low)
    table = pd.DataFrame(
        [(s.student, s.rater, s.rotation.name, year.raters[s.rater]) for s in sheets],
        columns=["student", "rater", "rotation", "rater_type"],
    ).assign(score=points.mean(axis=1))
    own = table["rotation"] == rotation.name
    late = own & pd.Series([sheet.mishap == "late" for sheet in sheets])
    issued = fit(table[~late], points[~late]).in_rotation(rotation.name)
    adjusted = issued.students.set_index("id")["adjusted"].to_dict()
    if (amended := own & table["student"].isin(table["student"][late])).any():
        rescored = rescore(freeze(issued), table[amended], points[amended])
        adjusted |= rescored.students.set_index("id")["adjusted"].to_dict()
    raw = table[own].groupby(["student", "rater"])["score"].mean().groupby("student").mean()
    return pd.DataFrame({"raw": raw, "adjusted": pd.Series(adjusted)})


def _scored(year: Year, rotations: Iterable[Rotation]) -> list[Evaluation]:
    return [sheet for rotation in rotations for sheet in year.sheets[rotation] if sheet.is_scored]
