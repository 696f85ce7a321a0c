from pathlib import Path

import pytest

from scanform.errors import ScanformError
from scanform.intake.folders import ingest
from scanform.office.erasing import erase
from scanform.office.overview import status
from scanform.office.review import Reviewer
from scanform.office.rosters import load_roster
from scanform.roster_rows import ExpectedSheet, Person, Roster
from scanform.store.comments import comments_in
from scanform.store.pages import image_of
from simulation.readings import back, front, take
from simulation.scans import Sheet, save, scan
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


def holds(store, *traces):
    return [trace for trace in traces if trace.encode() in on_disk(store)]


@pytest.mark.parametrize("slip", ["bubbled", "typed", "undone", "imported"])
def test_an_id_given_to_someone_elses_sheet_by_mistake_goes_and_the_sheet_stays(
    store, cli, tmp_path, slip
):
    load_roster(store, ROSTER)
    reviewer = Reviewer(store, "Kim")
    if slip == "imported":
        (tmp_path / "r.csv").write_text(f"student,rater,rotation,q1\n{STUDENT.id},{DR_B},1,5\n")
        assert cli("import", "r.csv", "--scale", "1-5").status == 0
    else:
        take(store, front(STUDENT.id if slip == "bubbled" else BEN, DR_B, "1", MARKS))
    change = reviewer.correct(1, {"student": STUDENT.id if slip in ("typed", "undone") else BEN})
    reviewer.transcribe(1, "Kind to patients.", "typed")
    if slip == "typed":
        reviewer.correct(1, {"student": BEN})
    elif slip == "undone":
        reviewer.undo(change)
    before = comments_in(store, 1)
    erase(store, STUDENT.id, operator="Kim")
    assert (counted(store, "q1"), holds(store, STUDENT.id)) == ([(BEN, DR_B, "1", "5")], [])
    assert comments_in(store, 1) == before
    assert bool(image_of(store, 1)) == (slip in ("typed", "undone"))


@pytest.mark.parametrize("person", [STUDENT, RATER])
@pytest.mark.parametrize("loose", ["excluded", "only signed", "copied"])
def test_a_back_that_is_not_paired_goes_too(store, person, loose):
    load_roster(store, ROSTER)
    own, other = front(STUDENT.id, RATER.id, "", MARKS), front(BEN, DR_B, "", MARKS)
    written = back(comments=loose != "only signed")
    if loose == "copied":
        backs = take(store, own, written)[1:] + take(store, written)
    else:
        backs = take(store, own, written, *[other] * (loose == "only signed"))[1:2]
    if loose == "excluded":
        Reviewer(store, "Kim").exclude(backs[0])
    erase(store, person.id)
    assert not any(image_of(store, page) for page in backs)


def test_an_excluded_sheet_with_an_id_that_was_never_listed_is_found(store):
    roster(store, [BEN])
    [page] = take(store, front(STUDENT.id, DR_B, "", MARKS), image=IMAGE)
    Reviewer(store, "Kim").exclude(page)
    erase(store, STUDENT.id)
    assert holds(store, STUDENT.id, "HANDWRITING") == []


def test_a_conflict_is_settled_first_since_it_may_be_a_classmates_sheet(store):
    take(store, front(STUDENT.id, DR_B, "", MARKS), front(STUDENT.id, DR_B, "", {"q1": "1"}))
    with pytest.raises(ScanformError, match="Page 2"):
        erase(store, STUDENT.id)


def test_a_files_name_does_not_bring_the_person_back(store, tmp_path):
    load_roster(store, ROSTER)
    path = save(tmp_path / "in/Quorra Vex.png", scan(Sheet(STUDENT.id, DR_B, "", MARKS)))
    ingest(path, store.path)
    erase(store, STUDENT.id)
    ingest(path, store.path)
    assert holds(store, "Quorra") == []


def test_a_short_number_in_someone_elses_comment_stays(store):
    roster(store, ["0042", BEN])
    [page] = take(store, front(BEN, DR_B, "1", MARKS))
    Reviewer(store, "Kim").transcribe(page, "Saw 42 patients with 0042.")
    erase(store, "42")
    assert comments_in(store, 1)[0].text == "Saw 42 patients with [erased]."
