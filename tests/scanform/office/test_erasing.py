from pathlib import Path

import pytest

from scanform.errors import ScanformError
from scanform.office.erasing import erase
from scanform.office.overview import status
from scanform.office.review import Reviewer
from scanform.office.rosters import load_roster
from scanform.roster_rows import ExpectedSheet, Person, Roster
from simulation.readings import back, front, take
from tests.looking import BEN, DR_B, MARKS, counted, dump, fates, printed, roster

STUDENT, RATER = Person("731942865", "student", "Quorra Vex"), Person("864213", "rater", "Zed Ulm")
ROSTER = Roster(
    (STUDENT, RATER, Person(BEN, "student"), Person(DR_B, "rater")),
    expected=(ExpectedSheet(STUDENT.id, RATER.id, "1"), ExpectedSheet(BEN, DR_B, "1")),
)
IMAGE = b"HANDWRITING" * 2000


def on_disk(store):
    return b"".join(path.read_bytes() for path in store.path.parent.glob("scanform.db*"))


@pytest.fixture
def filled(store):
    load_roster(store, ROSTER)
    sheet = front(STUDENT.id, RATER.id, "", MARKS)
    _, written = take(store, sheet, back(), name="Vex_Quorra-Zed Ulm.pdf", image=IMAGE)
    take(store, front(STUDENT.id, RATER.id, "", MARKS), name="rescan.pdf", image=IMAGE)
    [other] = take(store, front(BEN, DR_B, "", MARKS), name="other.pdf")
    Reviewer(store, "Kim").transcribe(written, "SECRET REMARK", "typed")
    Reviewer(store, "Kim", "Zed Ulm says this is not 731942865").correct(other, {"q1": "4"})
    return store


@pytest.mark.parametrize("person", [STUDENT, RATER])
def test_the_person_is_really_gone_from_the_file_and_stays_out(filled, person):
    serial = printed(filled, STUDENT.id, RATER.id, "1")
    traces = [person.id, *person.name.split(), "HANDWRITING", "SECRET REMARK"]
    assert all(trace.encode() in b"".join(map(str.encode, dump(filled))) for trace in traces[:3])
    done = erase(filled, person.id, operator="Kim")
    assert {Path(path).name for path in done.files} == {"Vex_Quorra-Zed Ulm.pdf", "rescan.pdf"}
    take(filled, front(STUDENT.id, RATER.id, "", {"q1": "1"}), back(), image=IMAGE)
    take(filled, back(code=serial), front(marks=MARKS, code=serial), image=IMAGE)
    assert load_roster(filled, ROSTER).erased == 1
    assert fates(filled)[4:] == ["excluded"] * 4
    assert status(filled).pages == 8
    assert [trace for trace in traces if trace.encode() in on_disk(filled)] == []


def test_a_students_sheets_go_and_others_stay(filled):
    erase(filled, STUDENT.id)
    assert counted(filled, "q1") == [(BEN, DR_B, "1", "4")]


def test_a_raters_marks_stay_under_a_random_id(filled):
    erase(filled, RATER.id)
    (student, rater, *rest), _ = counted(filled, "q1")
    assert (student, rater[:7], rest) == (STUDENT.id, "erased-", ["1", "5"])


def test_another_students_sheet_on_a_borrowed_form_keeps_its_marks(store):
    load_roster(store, ROSTER)
    serial = printed(store, STUDENT.id, DR_B, "1")
    [page] = take(store, front(marks=MARKS, code=serial, overwritten=("student",)), image=IMAGE)
    with pytest.raises(ScanformError, match="settle"):
        erase(store, STUDENT.id)
    Reviewer(store, "Kim").correct(page, {"student": BEN})
    erase(store, STUDENT.id)
    assert counted(store, "q1") == [(BEN, DR_B, "1", "5")]
    assert b"HANDWRITING" not in on_disk(store)


def test_the_command_names_an_unknown_or_ambiguous_id(cli, store):
    roster(store, ["7"], ["7"])
    assert "--role" in cli("erase", "7", "--yes").err
    assert "nobody" in cli("erase", "8", "--yes").err
    assert cli("erase", "007", "--role", "rater", "--yes").status == 0
    assert store.column("SELECT role FROM people") == ["student"]
