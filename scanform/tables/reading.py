"""Files and DataFrames to tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import pandas as pd

from scanform.errors import ScanformError
from scanform.tables.cells import as_text, column_key, tidy
from scanform.tables.files import HEADER_WITHIN, Row, header_fit, sheets_in
from scanform.tables.table import Table, categorical

TableSource = Path | str | pd.DataFrame

# Far more than any form has items; it bounds the memory that a stray file can take.
MOST_COLUMNS = 2_000


def read_table(source: TableSource, columns: Sequence[str] = ()) -> Table:
    """The one table in a CSV file, workbook or DataFrame that has these columns."""
    if isinstance(source, pd.DataFrame):
        tables = [_frame_table(source)]
    else:
        tables = read_tables(Path(source), columns)
    fitting = [table for table in tables if table.has(*columns)]
    if not fitting:
        max(tables, key=lambda table: sum(map(table.has, columns))).require(*columns)
    filled = [table for table in fitting if len(table.cells)]
    if not filled:
        raise ScanformError(f"{fitting[0].source} has no rows under its header; fill it in first.")
    if len(filled) > 1:
        raise ScanformError(
            f"{filled[0].source} and {filled[1].source} both hold such a table; "
            "put the rows on one sheet, or save each sheet as a file of its own."
        )
    return filled[0]


def read_tables(path: Path, headings: Collection[str]) -> list[Table]:
    """A table for each sheet that has any of the headings; if none has, for every filled sheet."""
    expected = set(map(column_key, headings))
    found = []
    for source, all_rows in sheets_in(path, expected):
        rows = iter(all_rows)
        top = list(islice(rows, HEADER_WITHIN))
        if (header := _header_place(top, expected)) is not None:
            matches, _ = header_fit(top[header], expected)
            found.append((matches, source, header, chain(top[header:], rows)))
    if not found:
        raise ScanformError(f"{path} is empty; choose the file that holds the table.")
    wanted = [sheet for sheet in found if sheet[0]] or found
    return [_rows_table(source, header + 1, rows) for _, source, header, rows in wanted]


def _header_place(top: list[Row], expected: Collection[str]) -> int | None:
    """The first row with the most expected headings or, with none, the first of the fullest."""
    fits = [header_fit(row, expected) for row in top]
    matches, filled = max(fits, default=(0, 0))
    if matches:
        return [fit[0] for fit in fits].index(matches)
    return fits.index((0, filled)) if filled else None


def _rows_table(source: str, header_row: int, rows: Iterator[Row]) -> Table:
    header = next(rows)
    width = len(header)
    if width > MOST_COLUMNS:
        raise ScanformError(f"{source} has over {MOST_COLUMNS:,} columns; delete the spare ones.")
    # Each distinct text is kept once, and the cells as its number: 4 bytes a cell.
    numbers: dict[str, int] = defaultdict(count().__next__)
    cells = chain.from_iterable(_even_rows(source, rows, width, header_row + 1))
    grid = np.fromiter(map(numbers.__getitem__, cells), np.int32).reshape(-1, width)
    texts = np.array([tidy(text) for text in numbers], dtype=object)
    columns = []
    for place in range(width):
        codes, used = pd.factorize(grid[:, place])
        columns.append(categorical(codes, list(texts[used])))
    return _table(source, header, columns, header_row + 1)


def _even_rows(source: str, rows: Iterable[Row], width: int, first: int) -> Iterator[Row]:
    """Rows of the header's width. Spreadsheets leave out the empty cells at the end of a row."""
    for number, row in enumerate(rows, first):
        if len(row) == width:
            yield row
        elif tidy("".join(row[width:])):
            raise ScanformError(
                f"{source}, row {number}: it has more cells than the header has headings; "
                "put quotation marks around any cell that holds the separator."
            )
        else:
            yield (row + [""] * width)[:width]


def _frame_table(frame: pd.DataFrame) -> Table:
    columns = []
    for _, column in frame.items():
        codes, values = column.factorize()
        # Missing values have the code -1, which picks the last text.
        columns.append(categorical(codes, [*(tidy(as_text(v)) for v in values.tolist()), ""]))
    return _table("The table", [as_text(name) for name in frame.columns], columns, 1)


def _table(source: str, header: Row, columns: list[pd.Categorical], first_row: int) -> Table:
    """The columns that have a heading, without empty rows and repeats of the header."""
    named: dict[str, pd.Categorical] = {}
    keys = set()
    for place, (heading, column) in enumerate(zip(map(tidy, header), columns, strict=True), 1):
        if not heading:
            if (filled := np.flatnonzero(column != "")).size:
                raise ScanformError(
                    f"{source}, row {first_row + filled[0]}: column {place} holds "
                    f"{column[filled[0]]!r} but has no heading; name the column, or delete it."
                )
        elif column_key(heading) in keys:
            raise ScanformError(
                f"{source}, row {first_row - 1}: the column {heading!r} stands twice; "
                "rename or delete one of the two."
            )
        else:
            keys.add(column_key(heading))
            named[heading] = column
    cells = pd.DataFrame(named)
    cells.index = pd.RangeIndex(first_row, first_row + len(cells), name="row")
    empty = np.all([column == "" for column in named.values()], axis=0)
    repeats = np.all([column == heading for heading, column in named.items()], axis=0)
    return Table(source, cells[~(empty | repeats)] if named else cells)
