"""Formulas that no spreadsheet has worked out. Calamine would give each as an empty cell or a 0."""

from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile, is_zipfile

CHUNK_BYTES = 2**20


def uncomputed_cell(path: Path) -> str | None:
    """The first such cell's address, such as `C2`, in a workbook that a program wrote."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as book:
        parts = [part for part in book.namelist() if part.endswith(".xml")]
        # Programs that put 0 for every formula also ask for it all to be worked out on opening.
        zero_stands_in = any(
            _holds(book.open(part), b'fullCalcOnLoad="1"') for part in parts if "workbook" in part
        )
        for part in parts:
            # Parsing is slow, and most sheets have no end of a formula in them.
            if "worksheets/" in part and _holds(book.open(part), b"f>"):
                with book.open(part) as sheet:
                    for _, element in iterparse(sheet):
                        if element.tag.endswith("}c") and _is_uncomputed(element, zero_stands_in):
                            return element.get("r", "")
                        if element.tag.endswith("}row"):
                            element.clear()
    return None


def _holds(part: IO[bytes], wanted: bytes) -> bool:
    seen = b""
    with part:
        while wanted not in seen and (chunk := part.read(CHUNK_BYTES)):
            seen = seen[-len(wanted) :] + chunk
    return wanted in seen


def _is_uncomputed(cell: Element, zero_stands_in: bool) -> bool:
    texts = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
    if "f" not in texts:
        return False
    if texts.get("v") == "":
        # A formula that came to empty text is a true blank.
        return cell.get("t") != "str"
    return "v" not in texts or (texts["v"] == "0" and zero_stands_in)
