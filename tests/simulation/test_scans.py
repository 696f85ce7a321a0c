import numpy as np
import pytest

from scanner.results import FieldReading
from simulation.paper import template_named
from simulation.scans import MARK_CONDITIONS, PAGE_CONDITIONS, Sheet, random_sheet, save, scan
from simulation.truth import Truth


def dark_bubbles(page):
    """Looks straight at the bubbles of an unmoved page at 150 dpi, without the reader."""
    grey = np.asarray(page.image.convert("L"))

    def is_dark(bubble):
        x, y = round(bubble.x), round(bubble.y)
        return grey[y - 5 : y + 6, x - 5 : x + 6].mean() < 170

    return {
        field.name: "|".join(bubble.label for bubble in field.bubbles if is_dark(bubble))
        for field in template_named("uams").sides[0].fields
    }


def test_a_sheet_is_marked_as_asked():
    page = scan(Sheet(student="4 2", marks={"q1": "5", "q2": "3|4", "midpoint": "yes"}))
    asked = {"student.1": "4", "student.3": "2", "q1": "5", "q2": "4|3", "midpoint": "yes"}
    assert {name: value for name, value in dark_bubbles(page).items() if value} == asked
    assert {name: truth.value for name, truth in page.truth.items() if truth.value} == asked
    assert page.truth["q2"].kind == "double"


@pytest.mark.parametrize("habit", ["double marks", "blank rows", "blank form", "stray dots"])
def test_the_truth_follows_the_hands_slips(habit):
    page = scan(random_sheet(1), habit)
    assert page.truth != scan(random_sheet(1)).truth
    assert dark_bubbles(page) == {name: truth.value for name, truth in page.truth.items()}


def test_corrections_and_hidden_rows_are_noted():
    for condition, kinds in [("struck out", {"corrected"}), ("sticky note", {"hidden", "grazed"})]:
        page = scan(random_sheet(1), condition, severity=2)
        seen = dark_bubbles(page)
        changed = {truth.kind for name, truth in page.truth.items() if seen[name] != truth.value}
        assert changed and changed <= kinds


@pytest.mark.parametrize("condition", sorted({*MARK_CONDITIONS, *PAGE_CONDITIONS} - {"ballpoint"}))
def test_every_condition_changes_the_page(condition):
    plain, changed = (scan(random_sheet(2), *names, dpi=60) for names in ([], [condition]))
    assert (plain.image, plain.stated_dpi) != (changed.image, changed.stated_dpi)


def test_a_seed_gives_the_same_bytes(tmp_path):
    first, again, other = (
        save(tmp_path / name, scan(random_sheet(1), "phone photo", dpi=60, seed=seed)).read_bytes()
        for name, seed in [("a.pdf", 1), ("b.pdf", 1), ("c.pdf", 2)]
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("truth", "value", "status", "verdict"),
    [
        (Truth("5"), "5", "ok", "right"),
        (Truth("5"), "", "ok", "silent error"),
        (Truth("5"), "5", "unsure", "needless doubt"),
        (Truth("5"), "5|4", "multiple", "needless doubt"),
        (Truth("5|4", "double"), "5|4", "multiple", "right"),
        (Truth("5|4", "double"), "5", "ok", "silent error"),
        (Truth("5", "corrected"), "5|4", "multiple", "fair doubt"),
        (Truth("5", "corrected"), "4", "ok", "silent error"),
        (Truth("", "hidden"), "", "ok", "silent error"),
        (Truth("", "hidden"), "", "unsure", "fair doubt"),
    ],
)
def test_verdicts(truth, value, status, verdict):
    assert truth.judge(FieldReading("q1", value, status)) == verdict
