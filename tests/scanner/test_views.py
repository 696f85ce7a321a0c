import cv2
import numpy as np
import pytest

from scanner import views
from scanner.page import Page
from scanner.reader import PageReader
from simulation.paper import template_named
from simulation.scans import Sheet, random_sheet, scan
from templates.errors import TemplateError

SIDE = template_named("uams").sides[0]


def decoded(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)


def page_of(sheet, *conditions):
    return Page(np.array(scan(sheet, *conditions, dpi=200).image.convert("L")))


@pytest.fixture(scope="module")
def stored():
    page = page_of(Sheet(marks={"q7": "2"}), "felt pen", "skew", "quarter turn")
    return PageReader([template_named("uams")], keep_images=True).read(page)


def test_a_cropped_row_is_upright_with_the_mark_in_its_place(stored):
    area = views.field_area(SIDE, "q7")
    row = decoded(views.crop(stored.image, stored.placement, SIDE, area))
    bubbles = next(field for field in SIDE.fields if field.name == "q7").bubbles
    greys = {b.label: cv2.blur(row, (9, 9))[int(b.y - area.y), int(b.x - area.x)] for b in bubbles}
    assert [label for label, grey in greys.items() if grey < 100] == ["2"]


def test_the_whole_page_lies_on_the_reference(stored):
    page = decoded(views.crop(stored.image, stored.placement, SIDE, views.page_area(SIDE)))
    assert np.corrcoef(page.ravel(), SIDE.reference.ravel())[0, 1] > 0.8


def test_an_overlay_is_drawn_on_a_scan_of_that_side_only():
    on_scan = decoded(views.overlay(SIDE, page_of(random_sheet(1), "skew")))
    on_blank = decoded(views.overlay(SIDE))
    assert on_scan.shape == on_blank.shape == SIDE.reference.shape
    assert on_scan.mean() < on_blank.mean() < SIDE.reference.mean()
    with pytest.raises(TemplateError, match="does not line up"):
        views.overlay(SIDE, page_of(random_sheet(1, "osce")))
