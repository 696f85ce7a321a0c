"""Reading a request: each slip in a form gets a sentence."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

import msgspec
from flask import abort, request
from werkzeug.datastructures import FileStorage

from scanform.errors import UsageError
from scanform.office.review import StalePageError
from scanform.store.rotations import Rotation, rotations
from scanform.tables.cells import number_in
from scanform.web.desk import store

Row = TypeVar("Row")

# Above any count or row number here, and within what SQLite takes.
MOST_DIGITS = 15


def text(name: str) -> str:
    return request.values.get(name, "").strip()


def whole_number(name: str, default: int | None = None) -> int:
    given = text(name)
    if given.isascii() and given.isdigit() and len(given) <= MOST_DIGITS:
        return int(given)
    if given or default is None:
        raise UsageError(f"Give a whole number for “{name.replace('_', ' ')}”.")
    return default


def number(given: str, what: str) -> float:
    if (value := number_in(given.strip())) is None:
        raise UsageError(f"Give a number for {what}.")
    return value


def day(name: str) -> date | None:
    try:
        return date.fromisoformat(text(name)) if text(name) else None
    except ValueError:
        raise UsageError(f"{text(name)!r} is no date; write it as 2027-01-31.") from None


def chosen_files(name: str) -> list[FileStorage]:
    if files := [file for file in request.files.getlist(name) if file.filename]:
        return files
    raise UsageError("No file is chosen; choose one first.")


def rotation_numbered(id: int) -> Rotation:
    return next((each for each in rotations(store()) if each.id == id), None) or abort(404)


def fingerprint(shown: object) -> str:
    """A form sends this back as `seen`, to say what the person was looking at."""
    return hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:16]


def require_as_seen(seen: str, what: str) -> None:
    if text("seen") != seen:
        raise StalePageError(f"{what} changed after you opened this screen; look again.")


@dataclass(frozen=True)
class Screenful(Generic[Row]):
    """Part of a long list, with where the parts before and after it start."""

    rows: Sequence[Row]
    parameter: str
    earlier: int | None
    later: int | None


def screenful(
    source: Sequence[Row] | Callable[[int, int], Sequence[Row]], size: int, parameter: str = "from"
) -> Screenful[Row]:
    """`source` is the whole list, or gives part of it from a limit and an offset."""
    start = whole_number(parameter, 0)
    rows = source(size + 1, start) if callable(source) else source[start : start + size + 1]
    earlier = max(start - size, 0) if start else None
    return Screenful(rows[:size], parameter, earlier, start + size if len(rows) > size else None)
