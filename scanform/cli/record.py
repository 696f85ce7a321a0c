"""`scanform backup` and `erase`: the care of the record."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from scanform.cli.options import DEFAULT_DB, Db, Operator

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The copy to write.")], db: Db = DEFAULT_DB
) -> None:
    """Write a consistent copy of the store, which opens as a store."""
    from scanform.cli.output import printable
    from scanform.store.backup import write_backup
    from scanform.store.opening import open_store

    with open_store(db) as store:
        write_backup(store, file)
    print(printable(f"Wrote {file}."))


@commands.command()
def erase(
    id: Annotated[str, typer.Argument(help="A student's or a rater's ID.")],
    by: Operator,
    role: Annotated[
        Literal["student", "rater"] | None, typer.Option(help="Where the ID is both.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Erase one person from the store, for good."""
    from scanform.cli.output import printable
    from scanform.office import erasing
    from scanform.store.opening import open_store

    with open_store(db) as store:
        person = erasing.whom_to_erase(store, id, role)
        if not yes:
            question = printable(f"Erase the {person.role} {person.label} for good?")
            typer.confirm(question, abort=True, err=True)
        done = erasing.erase(store, id, person.role, by)
    print(f"Erased the {person.role} from the store, with {done.pages} pages.")
    print("Earlier backups, reports, exports and roster files may still hold this person.")
    if done.files:
        print("So do these files:", *(f"  {printable(path)}" for path in done.files), sep="\n")
