import pytest

from scanform.office.review import Reviewer
from scanform.office.rosters import set_up_rotation
from scanform.roster_rows import RotationPlan
from simulation.readings import front, take
from tests.looking import ANN, BEN, CAL, DR_A, DR_B, MARKS, counted, doubts, fates, printed, roster


def test_with_nothing_set_up_a_rotation_is_made_when_first_seen(store):
    take(store, front(ANN, DR_A, "2601", MARKS), front(BEN, DR_A, "", MARKS))
    assert sorted(counted(store)) == [(ANN, DR_A, "2601"), (BEN, DR_A, "")]


@pytest.mark.parametrize("bubbled", ["42", "       42", "000000042"])
def test_a_short_number_may_stand_left_or_right_or_have_zeros(store, bubbled):
    roster(store, ["0042"], [DR_A])
    take(store, front(bubbled, DR_A, "", MARKS))
    assert counted(store) == [("0042", DR_A, "")]


@pytest.mark.parametrize(
    ("bubbled", "slip"),
    [
        ("1000 0001", {}),
        ("", {}),
        (" 42", {}),
        (ANN, {"student.9": "1|2"}),
        (ANN, {"student.2": "0?"}),
    ],
)
def test_an_unclear_number_waits_even_if_its_guess_is_on_the_roster(store, bubbled, slip):
    roster(store, [ANN, "10000001", "42"], [DR_A])
    [page] = take(store, front(bubbled, DR_A, "", MARKS | slip))
    assert (fates(store), doubts(store, page), counted(store)) == (["review"], ["student"], [])


@pytest.mark.parametrize("order", [1, -1])
def test_without_a_roster_a_short_number_waits_whichever_came_first(store, order):
    pages = {id: take(store, front(id, DR_A, "", MARKS)) for id in ["10000002", ANN, BEN][::order]}
    assert {id: fates(store, page) for id, page in pages.items()} == {
        "10000002": ["review"], ANN: ["counted"], BEN: ["counted"],
    }  # fmt: skip


def test_one_number_with_a_stray_digit_does_not_put_the_others_in_doubt(store):
    take(store, *(front(f"5000{n}", DR_A, "", MARKS) for n in range(9)), front("500017", DR_A))
    assert fates(store) == ["counted"] * 9 + ["review"]


def test_a_corrected_roster_releases_a_sheet_and_a_first_one_holds_a_stranger(store):
    take(store, front(ANN, DR_A, "", MARKS), front(BEN, DR_A, "", MARKS))
    assert roster(store, [ANN]).held == 1
    assert fates(store) == ["counted", "review"]
    assert roster(store, [BEN]).released == 1
    assert fates(store) == ["counted", "counted"]


@pytest.mark.parametrize(
    ("grid", "batch", "folder", "enrolled", "expected"),
    [
        ("0001", None, None, [], "1"),
        ("", "1", None, [], "1"),
        ("", None, "1", [], "1"),
        ("", None, None, ["1"], "1"),
        ("0007", None, None, [], "Spring"),
        ("0007", "spring", "Spring", ["Spring", "2"], "Spring"),
        ("0001", "2", None, [], None),
        ("", "1", "2", [], None),
        ("0001", None, None, ["2"], None),
        ("", "1", None, ["2"], None),
        ("", None, None, ["1", "2"], None),
        ("0099", None, None, [], None),
    ],
)
def test_the_rotation_is_what_its_sources_agree_on(store, grid, batch, folder, enrolled, expected):
    for plan in (RotationPlan("1"), RotationPlan("2"), RotationPlan("Spring", number="7")):
        set_up_rotation(store, plan)
    roster(store, enrolment=[(ANN, name) for name in enrolled])
    [page] = take(store, front(ANN, DR_A, grid, MARKS), rotation=batch, folder=folder)
    assert counted(store) == ([(ANN, DR_A, expected)] if expected else [])
    assert doubts(store, page) == ([] if expected else ["rotation"])


def test_a_student_outside_the_rotations_enrolment_waits(store):
    roster(store, [ANN, BEN], enrolment=[(ANN, "1")])
    take(store, front(BEN, DR_A, "1", MARKS))
    assert fates(store) == ["review"]


def test_any_known_rater_counts_and_an_expected_sheet_picks_among_rotations(store):
    roster(store, [], [DR_B], [(ANN, "1")], expected=[(ANN, DR_A, "2")])
    take(store, front(ANN, DR_A, "", MARKS), front(ANN, DR_B, "2", MARKS))
    assert counted(store) == [(ANN, DR_A, "2"), (ANN, DR_B, "2")]


def test_a_later_enrolment_does_not_reopen_a_sheet(store):
    roster(store, enrolment=[(ANN, "1")])
    [page] = take(store, front(ANN, DR_A, "", MARKS))
    roster(store, enrolment=[(ANN, "2")])
    Reviewer(store, "Kim").correct(page, {"q1": "4"})
    assert counted(store) == [(ANN, DR_A, "1")]


def test_enrolment_loaded_afterwards_places_sheets_that_named_no_rotation(store):
    take(store, front(ANN, DR_A, "", MARKS))
    roster(store, enrolment=[(ANN, "Spring")])
    assert counted(store) == [(ANN, DR_A, "Spring")]


@pytest.mark.parametrize(
    ("on_paper", "in_doubt"),
    [
        ({}, []),
        ({"student": ANN, "rater": DR_A}, []),
        ({"student": BEN}, ["student"]),
        ({"rater": DR_B}, ["rater"]),
        ({"overwritten": ("rater",)}, ["rater"]),
        ({"rotation": "0003"}, ["rotation"]),
        ({"marks": {"not_the_printed_person": "yes"}}, ["student", "rater"]),
        ({"marks": {"not_the_printed_person": "?"}}, ["student", "rater"]),
        ({"code": "", "student": ANN, "rater": DR_A}, ["student", "rater"]),
        ({"code": "FROMELSEWHERE"}, ["student", "rater"]),
    ],
)
def test_a_borrowed_form_is_caught(store, on_paper, in_doubt):
    roster(store, [ANN, BEN, CAL], [DR_A, DR_B])
    [page] = take(store, front(**{"marks": MARKS, "code": printed(store, ANN, DR_A)} | on_paper))
    assert doubts(store, page) == in_doubt
    assert counted(store) == ([] if in_doubt else [(ANN, DR_A, "Spring")])


def test_a_form_printed_with_the_student_alone_needs_the_raters_number(store):
    roster(store, [ANN], [DR_A])
    with_rater, without = (
        front("", r, "", MARKS, code=printed(store, ANN, "")) for r in (DR_A, "")
    )
    take(store, with_rater, without)
    assert fates(store) == ["counted", "review"]


def test_a_student_enrolled_nowhere_is_not_filed_under_no_rotation_once_others_are(store):
    [earlier] = take(store, front(CAL, DR_A, "", MARKS))
    roster(store, [ANN, BEN, CAL], enrolment=[(ANN, "1")])
    [page] = take(store, front(BEN, DR_A, "", MARKS))
    Reviewer(store, "Kim").correct(earlier, {"q1": "4"})
    assert (fates(store), doubts(store, page)) == (["counted", "review"], ["rotation"])
    assert roster(store, enrolment=[(BEN, "1")]).released == 1


def test_rotation_10_follows_rotation_9_without_a_doubt(store):
    take(store, *(front(f"5000{n}", DR_A, "9", MARKS) for n in range(9)))
    assert fates(store, take(store, front("50000", DR_A, "10", MARKS))) == ["counted"]


def test_admitting_a_rotation_releases_its_other_sheets(store):
    set_up_rotation(store, RotationPlan("1"))
    page, _ = take(store, front(ANN, DR_A, "2", MARKS), front(BEN, DR_A, "2", MARKS))
    Reviewer(store, "Kim").correct(page, {"rotation": "2"}, allow_new=True)
    assert fates(store) == ["counted", "counted"]
