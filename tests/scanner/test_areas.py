"""The 2D code, handwriting and printed names."""

from dataclasses import replace

import numpy as np
import pytest

from scanner.names import is_written_over
from scanner.page import Page
from scanner.reader import PageReader
from simulation.paper import template_named
from simulation.scans import Sheet, scan
from templates.printing import Prefill, name_picture

PREFILL = Prefill("ABCD1234EFGH", "Simulated Student 01 (100000001)", "Al Li", "Surgery")
POOR_SCANS = ["office scanner", "photocopy", "1-bit", "phone photo", "show-through", "out of focus"]


@pytest.fixture(scope="module")
def read():
    reader = PageReader([template_named("uams")])

    def run(sheet, *conditions, side="front", change=lambda grey: None):
        grey = np.array(scan(sheet, *conditions, side=side).image.convert("L"))
        change(grey)
        return reader.read(Page(grey))

    return run


def struck_names(page):
    texts = {"student_name": PREFILL.student, "rater_name": PREFILL.rater}
    return {
        area
        for area, text in texts.items()
        if is_written_over(page.name_strips[area], name_picture(template_named("uams"), area, text))
    }


@pytest.mark.parametrize("condition", POOR_SCANS)
@pytest.mark.parametrize("struck", ["student_name", "rater_name"])
def test_the_code_reads_and_only_the_struck_name_is_flagged(read, condition, struck):
    page = read(Sheet(prefill=PREFILL, struck_names=(struck,)), condition)
    assert page.code == PREFILL.serial
    assert struck_names(page) == {struck}


def test_a_name_under_correction_fluid_is_flagged(read):
    area = template_named("uams").sides[0].areas["student_name"]

    def paint(grey):
        grey[int(area.y) : int(area.y + area.height), int(area.x) : int(area.x + area.width)] = 250

    assert struck_names(read(Sheet(prefill=PREFILL), change=paint)) == {"student_name"}


def test_no_code_and_a_ruined_code_stay_apart(read):
    area = template_named("uams").sides[0].areas["code"]

    def blot(grey):
        grey[int(area.y) + 50 : int(area.y) + 90, int(area.x) + 20 : int(area.x) + 140] = 0

    plain = read(Sheet())
    assert (plain.code, plain.name_strips) == (None, {})
    assert read(Sheet(prefill=PREFILL), change=blot).code == ""


@pytest.mark.parametrize("condition", ["pencil", "photocopy", "show-through", "streaks"])
def test_handwriting_is_told_from_an_empty_area(read, condition):
    empty = Sheet(signed=False)
    commented, signed = replace(empty, comment_lines=1), replace(empty, signed=True)
    found = [read(sheet, condition, side="back").written for sheet in (empty, commented, signed)]
    assert found == [set(), {"comments"}, {"signature"}]


@pytest.mark.parametrize("hand", ["ballpoint", "ticks", "crosses"])
@pytest.mark.parametrize("value", ["", "yes"])
def test_a_lone_tick_box_is_read(read, hand, value):
    (field,) = read(Sheet(marks={"no_comments": value}), hand, "1-bit", side="back").fields
    assert (field.value, field.status) == (value, "ok")
