"""Results on stdout, as aligned tables or JSON. Light to import: it loads no pandas."""

import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import msgspec
from rich.cells import cell_len

from scanform.rounding import round_half_up

if TYPE_CHECKING:
    import pandas as pd

NO_VALUE = "-"

# Control characters and direction overrides would let a name move the cursor or reorder a row.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub(" ", text)


def print_rows(
    header: Sequence[str], rows: Iterable[Sequence[object]], decimals: int | Mapping[str, int] = 1
) -> None:
    """Prints text aligned left and numbers right, with a dash for None and NaN.

    `decimals` is for all columns, or by column name (one decimal for the others).
    """
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    aligned = [
        _column(name, values, decimals if isinstance(decimals, int) else decimals.get(name, 1))
        for name, values in zip(header, columns, strict=True)
    ]
    print("\n".join("  ".join(line).rstrip() for line in zip(*aligned, strict=True)))


def print_table(table: "pd.DataFrame", decimals: int | Mapping[str, int] = 1) -> None:
    """Prints a DataFrame, without its index, as `print_rows` does."""
    cells = table.astype(object).where(table.notna(), None)
    print_rows([str(name) for name in table.columns], cells.to_numpy().tolist(), decimals)


def print_json(value: object) -> None:
    """Prints JSON. DataFrames become lists of rows, dataclasses objects, and NaN null."""
    print(msgspec.json.format(msgspec.json.encode(value, enc_hook=_plain)).decode())


def print_note(text: str) -> None:
    """Prints a message on stderr."""
    print(printable(text), file=sys.stderr)


def _column(name: str, values: Sequence[object], decimals: int) -> list[str]:
    cells = [printable(name), *(_cell(value, decimals) for value in values)]
    lengths = [cell_len(cell) for cell in cells]
    width = max(lengths)
    cells.insert(1, "-" * width)
    lengths.insert(1, width)
    padded = zip(cells, (" " * (width - length) for length in lengths), strict=True)
    if any(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        return [padding + cell for cell, padding in padded]
    return [cell + padding for cell, padding in padded]


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return NO_VALUE
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | Integral) or not isinstance(value, Real):
        return printable(str(value))
    if not math.isfinite(value):
        return NO_VALUE
    return f"{round_half_up(float(value), decimals):z.{decimals}f}"


def _plain(value: Any) -> object:
    if hasattr(value, "columns"):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value)
