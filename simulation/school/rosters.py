"""A simulated school's roster, as its office keeps it."""

from datetime import timedelta
from pathlib import Path

import pandas as pd

from simulation.school.year import BLOCK, Year


def write_roster(year: Year, path: Path, mistyped: bool = False) -> Path:
    """A workbook of four lists. If `mistyped`, one rater's ID has a digit too many."""
    people = [
        (id, f"Simulated Student {n + 1}", "student", "") for n, id in enumerate(year.students)
    ]
    people += [
        (id + "0" * (mistyped and id == year.mislisted), f"Simulated Rater {n + 1}", "rater", kind)
        for n, (id, kind) in enumerate(year.raters.items())
    ]
    last_day = BLOCK - timedelta(days=1)
    rotations = [
        (r.name, r.clerkship.name, r.number, r.start, r.start + last_day) for r in year.sheets
    ]
    sheets = [sheet for group in year.sheets.values() for sheet in group]
    enrolment = {(sheet.student, sheet.rotation.name) for sheet in sheets}
    expected = {
        (sheet.student, sheet.rater, sheet.rotation.name)
        for sheet in sheets
        if "rater" in sheet.rotation.clerkship.printed
    }
    lists = {
        "People": pd.DataFrame(people, columns=["id", "name", "role", "type"]),
        "Rotations": pd.DataFrame(
            rotations, columns=["rotation", "clerkship", "number", "start", "end"]
        ),
        "Enrolment": pd.DataFrame(sorted(enrolment), columns=["student", "rotation"]),
        "Expected": pd.DataFrame(sorted(expected), columns=["student", "rater", "rotation"]),
    }
    with pd.ExcelWriter(path, engine="xlsxwriter") as workbook:
        for name, table in lists.items():
            table.to_excel(workbook, sheet_name=name, index=False)
    return path
