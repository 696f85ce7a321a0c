"""A store that a release wrote opens whole in every later version. Never remake these files.

Each holds simulated sheets: twelve imported, one pre-filled with its back, one of a stranger and
one that came after the issue; with a roster, a waiver, corrections, an undo and an amendment.
"""

import gzip
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest

import scanform
from scanform.intake.rereading import reread
from scanform.store.changes import changes
from scanform.store.comments import comments_in
from scanform.store.opening import MIGRATIONS, open_store
from scanform.store.pages import image_of, load_page, placement_of
from scanform.store.templates import stored_template
from scanner.files import page_from_bytes
from scanner.views import crop, page_area
from simulation.readings import front, take
from tests.looking import counted

RELEASED = sorted(Path(__file__).with_name("released").glob("format-*.sqlite.gz"))
PREFILLED, ITS_BACK, STRANGER = 13, 14, 16


@pytest.fixture(params=RELEASED, ids=lambda path: path.name)
def old(request, tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress(request.param.read_bytes()))
    with open_store(tmp_path / "old.db") as store:
        yield store


def test_every_format_has_its_store():
    assert len(RELEASED) == len(MIGRATIONS)


def test_it_ends_up_with_the_schema_of_a_new_store(old, store):
    sql = "SELECT name, sql FROM sqlite_schema"
    assert old.mapping(sql) == store.mapping(sql)
    assert (old.value("PRAGMA integrity_check"), old.all("PRAGMA foreign_key_check")) == ("ok", [])


def test_its_pages_sheets_and_roster_are_there(old):
    found = scanform.status(old)
    assert (found.pages, found.counted, found.review, found.blank, found.imported) == (
        5,
        3,
        1,
        1,
        12,
    )
    [spring] = found.rotations
    assert (spring.rotation.name, spring.rotation.clerkship) == ("Spring", "Medicine")
    assert [sheet.student.name for sheet in spring.missing] == ["Simulated Student 3"]
    assert [sheet.waived_because for sheet in spring.waived] == ["On leave"]
    assert counted(old, "q1", "q2", "q3")[-3:] == [
        ("100000004", "200004", "Spring", "4", "4", "4"),
        ("100000001", "200001", "Spring", "5", "4", "3"),
        ("100000002", "200001", "Spring", "2", "3", "Y"),
    ]
    assert [(each.page, each.guess) for each in scanform.questions(old)] == [
        (STRANGER, "100000009")
    ]


def test_its_readings_corrections_and_images_are_there(old):
    page = load_page(old, PREFILLED)
    assert (page.ink.values["q2"], page.corrections) == ("4|3", {"q2": "4"})
    assert [(each.id, each.undoes) for each in changes(old, PREFILLED)] == [
        (3, None),
        (2, 1),
        (1, None),
    ]
    [comment] = comments_in(old, 1)
    assert (comment.page, comment.text, comment.approval) == (
        ITS_BACK,
        "A simulated comment.",
        "typed",
    )
    side = stored_template(old, page.template).sides[0]
    upright = crop(image_of(old, PREFILLED), placement_of(old, PREFILLED), side, page_area(side))
    assert np.corrcoef(page_from_bytes(upright).grey.ravel(), side.reference.ravel())[0, 1] > 0.6
    assert reread(old).unmatched == ()


def test_its_issued_results_are_as_they_were_and_print(old, tmp_path):
    def grades(edition):
        [results] = scanform.rotation_results(old, "Spring", edition=edition)
        return [(float(student.score), student.grade) for student in results.students]

    assert grades(1) == [(39.6, "Fail"), (45.2, "Pass"), (64.3, "Pass"), (69.8, "Pass")]
    assert grades(None) == [(39.6, "Fail"), (36.5, "Fail"), (64.3, "Pass"), (69.8, "Pass")]
    scanform.write_reports(scanform.rotation_results(old), tmp_path / "reports")
    report = pdfium.PdfDocument(tmp_path / "reports/students/100000001.pdf")
    text = "".join(page.get_textpage().get_text_range() for page in report)
    assert all(words in text for words in ("Example School", "39.6", "A simulated comment."))


def test_it_takes_further_sheets_and_amendments(old):
    take(old, front("100000003", "200001", "", {"q1": "5"}))
    [amended] = scanform.amend_results(old, "Spring", "Kim", "Another late sheet")
    assert [student.raters for student in amended.students] == [4, 4, 4, 3]
