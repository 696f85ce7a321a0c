"""Making, importing and checking templates, from the files that a school has."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanform.errors import ScanformError, UsageError
from scanner.errors import UnreadableError
from scanner.files import open_document
from scanner.page import Page
from scanner.views import overlay
from templates.errors import TemplateError, blaming
from templates.exchange import import_layout, read_json
from templates.finding.checking import check_side
from templates.finding.proposing import propose_template
from templates.form import Form
from templates.layout import Template
from templates.loading import load_template
from templates.omrchecker.importing import is_omrchecker, omrchecker_files
from templates.pictures import decode_picture, encode_png
from templates.source import read_source
from templates.writing import write_folder

# Kept as they are, so that a template's positions are pixels of the user's own file.
PLAIN_PICTURES = (".png", ".jpg", ".jpeg")

# PDFium is not thread-safe, and only here does it run in the caller's own process.
_opening = threading.Lock()


@dataclass(frozen=True)
class Check:
    """What a template asks, its faults, and where printed bubbles lie that no field has."""

    form: Form
    faults: list[str]
    unused: list[tuple[float, float]]


def new_template(blank: Path | str, folder: Path | str, force: bool = False) -> None:
    """Finds the bubbles on the first page of a PDF or scan, and writes a template to edit."""
    blank, folder = Path(blank), Path(folder)
    image, name = _reference_file(blank)
    with blaming(blank):
        files = propose_template(image, name, folder)
    write_folder(folder, files, force)


def import_template(
    file: Path | str, folder: Path | str, reference: Path | str | None = None, force: bool = False
) -> None:
    """Imports a `layout.json`, or OMRChecker's `template.json` with a picture of the form."""
    file, folder = Path(file), Path(folder)
    with blaming(file):
        document = read_json(file)
    if not is_omrchecker(document):
        if reference:
            raise UsageError(f"{file} names its own reference image; leave out --reference.")
        import_layout(file, folder, force)
        return
    picture = decode_picture(*_reference_file(Path(reference))) if reference else None
    with blaming(file):
        files = omrchecker_files(file, picture, folder)
    write_folder(folder, files, force)


def check_template(name_or_folder: str | Path) -> Check:
    """Loads a template, and compares its bubbles with each other and with its reference."""
    template = load_template(name_or_folder)
    findings = [check_side(side) for side in template.sides]
    faults = [fault for found in findings for fault in found.faults]
    return Check(template.form, faults, findings[0].unused)


def save_overlay(
    name_or_folder: str | Path, png: Path | str, scan: Path | str | None = None, back: bool = False
) -> None:
    """Draws the template over its reference, or over the first page of a scan."""
    png, scan = Path(png), Path(scan) if scan else None
    template, source = load_template(name_or_folder), read_source(name_or_folder)
    if back and len(template.sides) == 1:
        raise UsageError(f"The form {template.form.name} has no back; leave out --back.")
    inputs = [source.path.parent / side.reference for side in source.spec.sides] + [scan]
    if png.suffix.lower() != ".png" or png.resolve() in [path.resolve() for path in inputs if path]:
        raise UsageError(f"{png} cannot take the drawing; give -o the name of a new PNG file.")
    drawing = _over_scan(template, scan, back) if scan else overlay(template.sides[back])
    png.parent.mkdir(parents=True, exist_ok=True)
    png.write_bytes(drawing)


def _over_scan(template: Template, scan: Path, back: bool) -> bytes:
    page = _first_page(scan)
    for side in template.sides[back:]:
        with suppress(TemplateError):
            return overlay(side, page)
    raise ScanformError(
        f"{scan}: its first page does not line up with the form {template.form.name}; "
        "check that it is a whole scan of that form."
    )


def _reference_file(path: Path) -> tuple[bytes, str]:
    """A picture of a file's first page, and a name for it in a template's folder."""
    page = _first_page(path)
    if path.suffix.lower() in PLAIN_PICTURES:
        return path.read_bytes(), f"reference{path.suffix.lower()}"
    return encode_png(page.grey), "reference.png"


def _first_page(path: Path) -> Page:
    try:
        with _opening, open_document(path) as document:
            return document.page(0)
    except UnreadableError as error:
        raise ScanformError(f"{path}: {error}") from None
