"""The one table of ratings that a command works on, from a file or from the store."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from scanform.errors import ScanformError, UsageError
from scanform.ids import rotation_key
from scanform.ratings import Ratings
from scanform.ratings_file import PEOPLE, table_ratings
from scanform.ratings_forms import FormChoice, choose_form
from scanform.store.opening import open_store, store_exists
from scanform.tables.reading import TableSource, read_table
from scanform.tables.table import Table
from templates.form import Form

# More names than this would bury the sentence that lists them.
MOST_LISTED = 12


def select_ratings(
    file: TableSource | Table | None,
    db: Path | None = None,
    template: str | None = None,
    scale: str | None = None,
    rotation: str | None = None,
    clerkship: str | None = None,
    *,
    history: bool = False,
) -> Ratings:
    """The sheets of one clerkship and form, from `file` or else from the store at `db`.

    With `rotation`, only that rotation's sheets; with `history` too, those of all the rotations
    of its clerkship and form.
    """
    if file is not None:
        table = file if isinstance(file, Table) else read_table(file, PEOPLE)
        source, found = table.source, _from_table(table, db, template, scale, rotation, clerkship)
    elif db is not None:
        source, found = str(db), _from_store(db, template, scale)
    else:
        raise UsageError("There is nothing to read; give a table of ratings or a store.")
    found = narrowed(found, source, rotation, clerkship)
    if len(found) > 1:
        kinds = [
            f"--template {each.form.name}" + (f" --clerkship {name!r}" if name else "")
            for each in found
            for name in [each.clerkship]
        ]
        raise UsageError(
            f"{source} holds sheets that are not scored together; choose with {_either(kinds)}."
        )
    return found[0].of_rotation(rotation) if rotation and not history else found[0]


def narrowed(
    found: list[Ratings], source: str, rotation: str | None, clerkship: str | None
) -> list[Ratings]:
    """Those of the clerkship that have sheets in the rotation, whole. There is at least one."""
    if clerkship:
        _require_among([each.clerkship for each in found], clerkship, "clerkship", source)
        found = [each for each in found if _same(each.clerkship, clerkship)]
    if rotation:
        rotations = [name for each in found for name in each.rotations]
        _require_among(rotations, rotation, "rotation", source)
        found = [each for each in found if any(_same(name, rotation) for name in each.rotations)]
    return found


def stored_forms(db: Path | None) -> list[Form]:
    """The forms that a table can name besides the built-in ones; none where there is no store."""
    if db is None or not store_exists(db):
        return []
    from scanform.store.templates import known_forms

    with open_store(db) as store:
        return known_forms(store)


def with_form(found: list[Ratings], source: str, choice: FormChoice) -> list[Ratings]:
    """Those on the chosen form or scale. There is at least one."""
    if not found:
        raise ScanformError(
            f"{source} has no counted sheets yet; ingest scans or import ratings, "
            "and settle any sheets that wait for review."
        )
    if chosen := [each for each in found if choice.allows(each.form)]:
        return chosen
    forms = _either([f"--template {each.form.name}" for each in found])
    raise UsageError(f"{source} has no counted sheets on that form or scale; choose {forms}.")


def _from_store(db: Path, template: str | None, scale: str | None) -> list[Ratings]:
    from scanform.store.ratings import counted_ratings

    with open_store(db) as store:
        found = counted_ratings(store)
    return with_form(found, str(db), choose_form(template, scale, [each.form for each in found]))


def _from_table(
    table: Table,
    db: Path | None,
    template: str | None,
    scale: str | None,
    rotation: str | None,
    clerkship: str | None,
) -> list[Ratings]:
    """An option chooses among the rows that say, and speaks for a table that does not."""
    choice = choose_form(template, scale, stored_forms(db) if table.has("template") else ())
    for column, name in (("template", choice.name), ("clerkship", clerkship)):
        if name and any(names := table.names(column)):
            _require_among(names.replace("", name).unique().tolist(), name, column, table.source)
            table = table.rows(_matching(names, name))
    return table_ratings(
        table, choice, None if any(table.names("rotation").unique()) else rotation, clerkship
    )


def _matching(names: "pd.Series[str]", name: str) -> "pd.Series[bool]":
    return names.isin([each for each in names.unique() if not each or _same(each, name)])


def _same(name: str, other: str) -> bool:
    return rotation_key(name) == rotation_key(other)


def _require_among(names: Sequence[str], name: str, option: str, source: str) -> None:
    if not any(_same(each, name) for each in names):
        named = [repr(each) for each in names if each]
        remedy = f"choose {_either(named)}" if named else f"leave out --{option}"
        raise UsageError(f"{source} has no sheets to score of the {option} {name!r}; {remedy}.")


def _either(choices: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(choices))
    rest = len(distinct) - MOST_LISTED
    return " or ".join(distinct[:MOST_LISTED] + ([f"one of {rest} more"] if rest > 0 else []))
