"""Blank and pre-filled sheets, as a PDF to print."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import zxingcpp

from templates.drawn.canvas import Canvas, Code, Shape, Text
from templates.drawn.rendering import MM_PER_INCH, Paper, paper_named, render_pdf, render_pictures
from templates.drawn.sheet import CODE_MARGIN, CORNER_SIZE, NOTE, lay_out
from templates.errors import TemplateError, blaming
from templates.form import Form
from templates.layout import Area, Grey, Template
from templates.source import read_source

NAME_SIZE = 13
# Millimetres. Accents on capitals rise above the line that Typst measures.
ACCENT_ROOM = 0.5
# Sixteen characters fit the smallest QR code with a quarter of it to spare for damage.
SERIAL = re.compile(r"[A-Z0-9]{1,16}")


@dataclass(frozen=True)
class Prefill:
    """What is printed on one sheet. The code holds the serial alone; `rater` may be empty."""

    serial: str
    student: str
    rater: str
    rotation: str


def print_sheets(
    name_or_folder: str | Path, prefills: Sequence[Prefill] = (), paper: str = "letter"
) -> bytes:
    """A sheet for each prefill, front then back; with none, one blank sheet."""
    source, stock = read_source(name_or_folder), paper_named(paper)
    with blaming(source.path):
        if source.spec.sides:
            raise TemplateError(
                "this form is printed elsewhere and is only read here; print its original."
            )
        pages = lay_out(source.spec)
        blank = render_pdf([page.shapes for page in pages], stock, source.form.title)
    if not prefills:
        return blank
    overprints = [shapes for sheet in prefills for shapes in _overprint(sheet, pages, source.form)]
    return render_pdf(overprints, stock, source.form.title, blank, len(pages))


def name_picture(template: Template, area_name: str, text: str) -> Grey:
    """A name's area as it is printed with this text, at the scale of the reference image."""
    front = template.sides[0]
    if area_name not in front.areas or not front.corner_marks:
        raise TemplateError(f"The form {template.form.name} has no printed {area_name}.")
    area = front.areas[area_name]
    scale = front.corner_mark_size / CORNER_SIZE
    # The picture begins at the pixel that holds the area's corner.
    left, top = round(area.x), round(area.y)
    inset = (area.x - left + 0.5) / scale, (area.y - top + 0.5) / scale
    at = Area(*inset, area.width / scale, area.height / scale)
    scrap = Paper((at.width + 1, at.height + 1), (0, 0))
    (picture,) = render_pictures([[_name(text, at)]], scrap, scale * MM_PER_INCH)
    return picture[: round(area.height), : round(area.width)].copy()


def _name(text: str, at: Area) -> Text:
    inside = Area(at.x, at.y + ACCENT_ROOM, at.width, at.height - 2 * ACCENT_ROOM)
    return Text(inside, " ".join(text.split()), NAME_SIZE)


def _overprint(sheet: Prefill, pages: list[Canvas], form: Form) -> list[list[Shape]]:
    names = {"student_name": sheet.student, "rater_name": sheet.rater}
    sides: list[list[Shape]] = [
        [
            _code(sheet.serial, page.areas["code"]),
            *(_name(text, page.areas[area]) for area, text in names.items() if area in page.areas),
        ]
        for page in pages
    ]
    sides[0].append(Text(NOTE, _note(sheet, form), 9, bold=True))
    return sides


def _note(sheet: Prefill, form: Form) -> str:
    printed = {"student": sheet.student, "rater": sheet.rater, "rotation": sheet.rotation}
    left = [grid.name for grid in form.ids if not printed.get(grid.name)]
    if left:
        advice = f"Below, fill in only the {' and '.join(left)} number{'s' * (len(left) > 1)}."
    else:
        advice = "If the names are right, leave the numbers below empty."
    return f"{' '.join(sheet.rotation.split())}. {advice}" if sheet.rotation else advice


def _code(serial: str, area: Area) -> Code:
    if not SERIAL.fullmatch(serial):
        raise TemplateError(f"{serial!r} is no serial; use up to 16 capital letters and digits.")
    barcode = zxingcpp.create_barcode(serial, zxingcpp.BarcodeFormat.QRCode, ec_level="Q")
    size = area.width - 2 * CODE_MARGIN
    at = Area(area.x + CODE_MARGIN, area.y + CODE_MARGIN, size, size)
    return Code(at, barcode.to_svg(add_quiet_zones=False))
