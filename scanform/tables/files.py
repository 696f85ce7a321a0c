"""The rows of text in a CSV file or on the sheets of a workbook, and which row is the header."""

import csv
import io
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from scanform.errors import ScanformError
from scanform.tables.cells import as_text, column_key, unguard
from scanform.tables.formulas import uncomputed_cell

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Row = list[str]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
DELIMITERS = ",;\t|"
# Rows searched for the header: more than any letterhead takes.
HEADER_WITHIN = 50
# Twice a CSV file of a million sheets of 40 items.
MOST_BYTES = 250_000_000
# A workbook is unpacked whole, at some 60 bytes a cell; this is 250,000 sheets of 40 items.
MOST_WORKBOOK_CELLS = 12_000_000


def header_fit(row: Row, expected: Collection[str]) -> tuple[int, int]:
    """How like a header a row is: the expected headings in it, then its filled cells."""
    keys = [key for key in map(column_key, row) if key]
    return len(set(keys).intersection(expected)), len(keys)


def sheets_in(path: Path, expected: Collection[str]) -> Iterator[tuple[str, Iterable[Row]]]:
    """Each sheet's name for messages, and its rows from the first, empty ones included."""
    if path.stat().st_size > MOST_BYTES:
        raise ScanformError(f"{path} is over {MOST_BYTES // 10**6} MB; split it into parts.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        yield from _worksheets(path)
    else:
        yield str(path), _csv_rows(path, expected)


def _csv_rows(path: Path, expected: Collection[str]) -> Iterator[Row]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ScanformError(
            f'{path}, line {line}: the text is not UTF-8; save the file as "CSV UTF-8", '
            "or as a workbook with a name that ends in .xlsx."
        ) from None
    lines = io.StringIO(text, newline="").readlines()
    delimiter = max(DELIMITERS, key=lambda mark: _best_fit(lines, mark, expected))
    yield from _split(path, lines, delimiter, guarded="'" in text or "=" in text)


def _best_fit(lines: list[str], delimiter: str, expected: Collection[str]) -> tuple[int, int]:
    try:
        rows = csv.reader(lines[:HEADER_WITHIN], delimiter=delimiter, skipinitialspace=True)
        return max((header_fit(row, expected) for row in rows), default=(0, 0))
    except csv.Error:
        return 0, 0


def _split(path: Path, lines: list[str], delimiter: str, guarded: bool) -> Iterator[Row]:
    plain = lru_cache(maxsize=None)(unguard)
    done = 0
    try:
        # Strict, or a quotation mark left open would swallow the rows after it.
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            yield list(map(plain, row)) if guarded else row
            done += 1
    except csv.Error:
        raise ScanformError(
            f"{path}, row {done + 1}: a quotation mark is left open or stands inside a cell; "
            "remove it, or save the file again from a spreadsheet."
        ) from None


def _worksheets(path: Path) -> Iterator[tuple[str, Iterable[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if (cell := uncomputed_cell(path)) is not None:
                raise ScanformError(
                    f"{path}, cell {cell}: its formula has never been worked out; open the "
                    "workbook in a spreadsheet, recalculate it and save it again."
                )
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            ]
            for name in names:
                source = f"{path}, sheet {name!r}" if len(names) > 1 else str(path)
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                yield source, _worksheet_rows(source, sheet)
    except (CalamineError, BadZipFile, ParseError, zlib.error):
        raise ScanformError(
            f"{path} is damaged, has a password or is not a workbook of ordinary size; "
            "copy the table into a new workbook and save that as .xlsx."
        ) from None


def _worksheet_rows(source: str, sheet: "CalamineSheet") -> list[Row]:
    from python_calamine import CellError

    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MOST_WORKBOOK_CELLS:
        raise ScanformError(f"{source} spans over {MOST_WORKBOOK_CELLS:,} cells; save it as CSV.")
    text = lru_cache(maxsize=None, typed=True)(as_text)
    rows = [
        [cell.value if isinstance(cell, CellError) else text(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A cell merged down several rows speaks for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if left <= last_column:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows
