"""`scanform read`: scans to CSV, with no store."""

import csv
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from scanform.cli.options import Jobs, TemplateNames

commands = typer.Typer()


@commands.command()
def read(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Scans, or folders of them.", readable=False),
    ],
    template: TemplateNames = None,
    jobs: Jobs = None,
) -> None:
    """Print the marks on scans as CSV, storing nothing."""
    from scanform.cli.output import print_note, printable
    from scanform.cli.progress import reading_progress
    from scanform.reading import Row, problem_with, read_rows, scans_in
    from scanner.results import RefusedFile

    scans = scans_in(paths)
    results = read_rows(scans, template or (), jobs)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(Row._fields)
    counts: Counter[str] = Counter()
    # Rows that scroll by on the terminal show the progress themselves.
    with reading_progress(len(scans), wanted=not sys.stdout.isatty()) as advance:
        for result, rows in results:
            file = _as_text(printable(str(result.path)))
            table.writerows((file, *row[1:]) for row in rows)
            if problem := problem_with(result):
                print_note(problem)
            if isinstance(result, RefusedFile):
                counts["refused"] += 1
            else:
                counts.update(["pages", *(row.status for row in rows)])
            advance(result)
    sys.stdout.flush()
    print_note(_closing_count(counts))
    if counts["refused"] or counts["rejected"]:
        raise typer.Exit(1)


def _as_text(path: str) -> str:
    """The same path, in a spelling that a spreadsheet will not take for a formula."""
    return f".{os.sep}{path}" if path.startswith(("=", "+", "-", "@")) else path


def _closing_count(counts: Counter[str]) -> str:
    forms = counts["pages"] - counts["blank"] - counts["rejected"]
    return (
        f"Pages: {forms:,} read, {counts['blank']:,} blank, {counts['rejected']:,} rejected. "
        f"Fields: {counts['unsure']:,} unsure, {counts['multiple']:,} with several marks. "
        f"Files refused: {counts['refused']:,}."
    )
