import shutil

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
import zxingcpp
from pdf2image import convert_from_bytes

from templates.errors import TemplateError
from templates.exchange import import_layout
from templates.loading import load_template
from templates.printing import Prefill, name_picture, print_sheets
from templates.typesetting import missing_characters

# Where a paper's corner lies in the Letter reference, in millimetres.
SHIFT = {"letter": (0, 0), "a4": ((215.9 - 210) / 2, (279.4 - 297) / 2)}
SHEET = Prefill("ABCDEFGH2345", "Student One", "Rater Two", "Medicine 1")
NO_FONT_HAS = "\u0378"


def pictures(pdf, dpi=150):
    pages = pdfium.PdfDocument(pdf)
    return [np.array(page.render(dpi / 72).to_pil().convert("L")) for page in pages]


def texts(pdf):
    return [" ".join(p.get_textpage().get_text_range().split()) for p in pdfium.PdfDocument(pdf)]


def cut(picture, area):
    x, y = round(area.x), round(area.y)
    return picture[y : y + round(area.height), x : x + round(area.width)]


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="poppler is absent")
@pytest.mark.parametrize(("name", "paper"), [("uams", "letter"), ("uams", "a4"), ("osce", "a4")])
def test_poppler_finds_the_print_where_the_layout_says(name, paper):
    pages = convert_from_bytes(print_sheets(name, [SHEET], paper), 300, grayscale=True)
    for side, page in zip(load_template(name).sides, pages, strict=True):
        black = (np.array(page) < 170).astype(np.uint8)
        contours, _ = cv2.findContours(black, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        boxes = np.array([cv2.boundingRect(contour) for contour in contours])
        centres = (boxes[:, :2] + boxes[:, 2:] / 2) / 2 + np.array(SHIFT[paper]) * 150 / 25.4 - 0.5
        wanted = [(b.x, b.y, f.bubble_size[0]) for f in side.fields for b in f.bubbles]
        wanted += [(x, y, side.corner_mark_size) for x, y in side.corner_marks]
        for x, y, size in wanted:
            of_its_size = np.abs(boxes[:, 2:] / 2 - size).max(axis=1) < 2
            assert np.hypot(*(centres[of_its_size] - (x, y)).T).min() < 0.7
        rows, columns = np.nonzero(black)
        margins = rows.min(), columns.min(), page.height - rows.max(), page.width - columns.max()
        assert min(margins) > 8.5 / 25.4 * 300


def test_the_identity_cells_are_printed():
    for side, page in zip(load_template("uams").sides, pictures(print_sheets("uams")), strict=True):
        assert all((np.median(cut(page, cell)) < 128) == black for cell, black in side.identity)


def test_each_sheet_has_its_serial_on_both_sides_even_by_fax():
    sheets = [SHEET, Prefill("ZZZZZZZZ9999", "Student Three", "", "Medicine 1")]
    codes = []
    for page in pictures(print_sheets("uams", sheets), 204):
        fax = cv2.resize(page, None, fx=1, fy=98 / 204, interpolation=cv2.INTER_AREA)
        square = cv2.resize(np.where(fax < 128, 0, 255).astype(np.uint8), page.shape[::-1])
        found = zxingcpp.read_barcodes(square, zxingcpp.BarcodeFormat.QRCode)
        codes += [code.text for code in found]
    assert codes == ["ABCDEFGH2345"] * 2 + ["ZZZZZZZZ9999"] * 2


def test_a_sheet_says_which_numbers_are_left_to_fill_in():
    open_rater = Prefill("A", "Student Three", "", "Medicine 1")
    named, _, unnamed, _ = texts(print_sheets("uams", [SHEET, open_rater]))
    assert "Medicine 1. If the names are right, leave the numbers below empty." in named
    assert "fill in only the rater number." in unnamed
    assert "only the rater and station numbers." in texts(print_sheets("osce", [open_rater]))[0]


@pytest.mark.parametrize(
    "name", ["Nguyễn Thị Ánh", "Жанна Ёлкина", '#panic("x") *b* $a$ <l> @r \\ // c', "O'Neil -- ~"]
)
def test_a_name_is_printed_as_written(name):
    assert name in texts(print_sheets("uams", [Prefill("A", name, "", "")]))[0]


@pytest.mark.parametrize("name", ["Student One", "Ångström-Wolfeschlegel " * 8, "Wj" * 24])
def test_a_name_stays_in_its_area_and_matches_its_picture(name):
    template = load_template("uams")
    area = template.sides[0].areas["rater_name"]
    page, without = (
        pictures(print_sheets("uams", [Prefill("A", "S", rater, "")]))[0]
        for rater in (name, "\xa0")
    )
    printed, expected = cut(page, area), name_picture(template, "rater_name", name)
    # The renderer's smoothing tints the next pixel by two greys, which is no ink.
    ink = without.astype(int) - page > 5
    assert ink.sum() == cut(ink, area).sum() > 300
    blurred = (cv2.GaussianBlur(picture, (0, 0), 1.5).ravel() for picture in (printed, expected))
    assert np.corrcoef(*blurred)[0, 1] > 0.9


def test_characters_that_no_font_has_are_named():
    assert missing_characters(f"Zoë {NO_FONT_HAS} Жанна {NO_FONT_HAS}") == NO_FONT_HAS
    with pytest.raises(TemplateError, match=r"[Nn]o font .* in 'Ann "):
        print_sheets("uams", [Prefill("A", f"Ann {NO_FONT_HAS}", "", "")])


@pytest.mark.parametrize(
    ("sheet", "paper", "cause"),
    [
        (SHEET, "legal", "choose letter or a4"),
        (Prefill("a name", "S", "R", ""), "a4", "is no serial"),
        (Prefill("A", "long " * 300, "R", ""), "a4", "too long to print"),
    ],
)
def test_what_cannot_be_printed_is_refused(sheet, paper, cause):
    with pytest.raises(TemplateError, match=cause):
        print_sheets("uams", [sheet], paper)


def test_the_blank_is_stored_once_however_many_sheets():
    sheets = [Prefill(f"S{n}", f"Student {n}", "R", "") for n in range(50)]
    assert len(print_sheets("uams", sheets)) < len(print_sheets("uams")) + 50 * 6000


def test_a_form_printed_elsewhere_is_not_printed(write_layout, tmp_path):
    import_layout(write_layout({"q1": {"A": [50, 50]}}), tmp_path)
    with pytest.raises(TemplateError, match="printed elsewhere"):
        print_sheets(tmp_path)
