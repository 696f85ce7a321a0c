"""DataFrames to CSV and xlsx. Text stays text, whatever it looks like; the index is left out."""

import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from scanform.errors import ScanformError, UsageError
from scanform.tables.cells import as_text, guard
from scanform.tables.table import categorical

# Excel's own limit, less the header.
MOST_WORKBOOK_ROWS = 1_048_575
# In characters: wide enough for a name, while a long note does not push the rest out of sight.
WIDEST_COLUMN = 50


def write_table(frame: pd.DataFrame, path: Path | None = None) -> None:
    """Writes CSV or xlsx by the path's extension, or with no path CSV on standard output."""
    if path is None:
        sys.stdout.write(_csv_text(frame))
    elif path.suffix.lower() == ".xlsx":
        write_workbook({"Sheet1": frame}, path)
    elif path.suffix.lower() == ".csv":
        _save(csv_bytes(frame), path)
    else:
        raise UsageError(f"{path}: the name must end in .csv or .xlsx, which chooses the format.")


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: Path) -> None:
    """Writes each table on a sheet of that name."""
    _save(workbook_bytes(sheets), path)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    text = _csv_text(frame)
    # Excel garbles accents without a byte-order mark, and other programs prefer to see none.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    if any(len(frame) > MOST_WORKBOOK_ROWS for frame in sheets.values()):
        raise ScanformError(f"A workbook holds {MOST_WORKBOOK_ROWS:,} rows; write CSV instead.")
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, frame in sheets.items():
            _fill(book.add_worksheet(name), frame, bold)
    return content.getvalue()


def _fill(sheet: Any, frame: pd.DataFrame, heading_format: Any) -> None:
    for place, (heading, column) in enumerate(frame.items()):
        longest = max(len(as_text(value)) for value in [heading, *column.unique()])
        sheet.set_column(place, place, min(longest + 2, WIDEST_COLUMN))
        sheet.write_string(0, place, str(heading), heading_format)
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(frame.itertuples(index=False, name=None), 1):
        for place, value in enumerate(row):
            if isinstance(value, str):
                if value:
                    sheet.write_string(number, place, value)
            elif not pd.isna(value):
                sheet.write(number, place, value)


def _csv_text(frame: pd.DataFrame) -> str:
    columns = {}
    for heading, column in frame.items():
        codes, values = column.factorize()
        texts = [guard(value) if isinstance(value, str) else as_text(value) for value in values]
        # Missing values have the code -1, which picks the last text.
        columns[guard(str(heading))] = categorical(codes, [*texts, ""])
    return pd.DataFrame(columns).to_csv(index=False, lineterminator="\n")


def _save(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
