import json

from scanform.office.overview import status
from simulation.readings import BLANK, front, rejected, take
from tests.looking import ANN, BEN, CAL, DR_A, DR_B, MARKS, roster


def test_the_fates_add_up_to_the_pages(cli, store):
    sheets = [front(id, DR_A, "", MARKS) for id in (ANN, ANN, "1 2", BEN)]
    pages = take(store, *sheets, BLANK, rejected())
    cli("review", "exclude", pages[3])
    found = json.loads(cli("status", "--json").out)
    assert list(found.items())[:7] == [
        ("pages", 6), ("counted", 1), ("review", 1), ("duplicate", 1), ("blank", 1),
        ("excluded", 1), ("rejected", 1),
    ]  # fmt: skip


def test_missing_sheets_are_listed_by_rater_until_returned_or_waived(cli, store):
    pairs = [(ANN, DR_A), (BEN, DR_A), (ANN, DR_B), (BEN, DR_B)]
    roster(store, [ANN, BEN, CAL], [DR_A, DR_B], [(CAL, "1")], [(*pair, "1") for pair in pairs])
    take(store, front(ANN, DR_A, "", MARKS), front(BEN, DR_A, "", MARKS | {"midpoint": "yes"}))

    def missing():
        return [(sheet.student.id, sheet.rater.id) for sheet in status(store).rotations[0].missing]

    assert missing() == pairs[1:]
    assert f"Rater {DR_B} ({DR_B}): Student {ANN} ({ANN}), Student {BEN}" in cli("status").out
    assert cli("waive", DR_B, "--rotation", "1", "--why", "on leave").out == "Sheets waived: 2.\n"
    assert missing() == [(BEN, DR_A)]
    cli("waive", DR_B, "--rotation", "1", "--student", ANN, "--undo")
    assert missing() == pairs[1:3]
    short = {each.student.id: each.raters for each in status(store).rotations[0].too_few}
    assert short == {ANN: 1, BEN: 0, CAL: 0}


def test_a_rotation_yet_to_come_lists_nobody_unless_it_is_asked_for(cli, store):
    roster(
        store, [ANN, BEN, CAL], [DR_A], [], [(ANN, DR_A, "1"), (CAL, DR_A, "1"), (BEN, DR_A, "2")]
    )
    take(store, front(ANN, DR_A, "", MARKS))
    listed = cli("status").out
    assert CAL in listed
    assert BEN not in listed
    assert "Rotation 2: students 1, missing 1" in listed
    assert BEN in cli("status", "--rotation", "2").out


def test_without_a_store_status_says_so_and_makes_none(cli, tmp_path):
    done = cli("status")
    assert (done.status, len(done.err.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])


def test_a_sheet_without_a_valid_mark_is_not_one_of_a_students_raters(store):
    take(store, front(ANN, DR_A, "", MARKS), front(ANN, DR_B, "", {"q1": "Y"}))
    assert [each.raters for each in status(store).rotations[0].too_few] == [1]
