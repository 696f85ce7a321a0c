"""`import` and `export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scanform.cli.options import DEFAULT_DB, Clerkship, Db, Rotation, ScaleRange, TemplateName

commands = typer.Typer()


class Exported(StrEnum):
    ratings = "ratings"
    scores = "scores"
    raters = "raters"


@commands.command("import")
def import_(
    file: Annotated[
        Path, typer.Argument(help="CSV or xlsx: student, rater, rotation, then a column per item.")
    ],
    template: TemplateName = None,
    scale: ScaleRange = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Add ratings from a spreadsheet to the store."""
    from scanform.cli.creating import announcing_new_store
    from scanform.exchange import import_ratings

    with announcing_new_store(db):
        rows = import_ratings(file, db, template, scale, rotation, clerkship)
    others = (
        (rows.known, "already in the store"),
        (rows.waiting, "waiting for review, as the store has other marks from that rater"),
        (rows.erased, "left out, as a person on them was erased"),
    )
    counts = [f"{rows.counted} counted", *(f"{count} {fate}" for count, fate in others if count)]
    print(f"Sheets: {'; '.join(counts)}.")


@commands.command()
def export(
    what: Annotated[
        Exported, typer.Argument(help="The counted sheets, or the gradebook's students or raters.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file. Default: stdout.")
    ] = None,
    template: TemplateName = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Write ratings, scores or raters' leniencies as a table."""
    from scanform import exchange
    from scanform.cli.output import print_note
    from scanform.tables.writing import write_table

    table_of = {
        Exported.ratings: exchange.export_ratings,
        Exported.scores: exchange.export_scores,
        Exported.raters: exchange.export_raters,
    }[what]
    table = table_of(db, template, rotation, clerkship)
    write_table(table, output)
    if output:
        print_note(f"Wrote {len(table)} rows to {output}.")
