from dataclasses import replace

import pytest

from scanform.office.review import Reviewer
from scanform.store.opening import open_store
from simulation.readings import back, front, rejected, take
from tests.looking import (
    ANN,
    BEN,
    DR_A,
    DR_B,
    MARKS,
    OTHER_MARKS,
    counted,
    doubts,
    fates,
    printed,
    roster,
)


@pytest.mark.parametrize(
    ("second", "fate"),
    [
        (lambda: front(ANN, DR_A, "1", MARKS), "duplicate"),
        (lambda: front(ANN, DR_A, "   1", MARKS | {"q2": "4?"}), "duplicate"),
        (lambda: front(ANN, DR_A, "1", MARKS | {"q2": "?", "q9": "3?"}), "duplicate"),
        (lambda: front(ANN, DR_A, "1", MARKS | {"q2": "1?"}), "review"),
        (lambda: front(ANN, DR_A, "1", OTHER_MARKS), "review"),
        (lambda: front(ANN, DR_A, "1", MARKS | {f"q{n}": "?" for n in range(1, 9)}), "review"),
        (lambda: front(ANN, DR_A, "1", MARKS | {"too_little_contact": "yes"}), "review"),
        (lambda: front(ANN, DR_A, "1", MARKS | {"midpoint": "yes"}), "counted"),
        (lambda: front(BEN, DR_A, "1", MARKS), "counted"),
        (lambda: front(ANN, DR_B, "1", MARKS), "counted"),
        (lambda: front(ANN, DR_A, "2", MARKS), "counted"),
    ],
)
def test_a_second_sheet(store, second, fate):
    take(store, front(ANN, DR_A, "1", MARKS))
    take(store, second())
    assert fates(store) == ["counted", fate]


def test_sheets_of_two_stations_do_not_conflict(store):
    take(store, *(front(ANN, DR_A, "", {"q1": "2"}, station=s, template="osce") for s in "12"))
    assert fates(store) == ["counted", "counted"]


def test_sheets_that_name_nobody_are_not_dropped_for_sharing_their_marks(store):
    take(store, front(marks=MARKS), front(marks=MARKS))
    take(store, front("1 3", DR_A, "", MARKS), front("1 3", DR_A, "", MARKS))
    assert fates(store) == ["review"] * 4


def test_the_same_pictures_in_a_file_that_grew_are_duplicates(store):
    first = front(marks=MARKS), rejected()
    take(store, *first)
    take(store, *first, front(ANN, DR_A, "", MARKS))
    assert fates(store) == ["review", "rejected", "duplicate", "duplicate", "counted"]


def test_one_serial_on_two_different_sheets_is_a_question(store):
    roster(store, [ANN], [DR_A, DR_B])
    serial = printed(store, ANN, "")
    pages = take(store, *(front("", r, "", MARKS, code=serial) for r in (DR_A, DR_B, DR_A)))
    assert fates(store) == ["counted", "review", "duplicate"]
    assert doubts(store, pages[1]) == ["conflict"]


def test_copies_of_a_borrowed_form_are_not_dropped_for_sharing_their_marks(store):
    roster(store, [ANN], [DR_A])
    borrowed = front(marks=MARKS, code=printed(store, ANN, DR_A), overwritten=("student",))
    take(store, borrowed, replace(borrowed, picture=b"another"))
    assert fates(store) == ["review", "review"]


@pytest.mark.parametrize("correction", [{"student": BEN}, {"q1": "1"}, {"rotation": "2"}])
def test_a_rescan_of_a_corrected_sheet_is_still_a_duplicate(store, correction):
    [page] = take(store, front(ANN, DR_A, "1", MARKS))
    Reviewer(store, "Kim").correct(page, correction)
    take(store, front(ANN, DR_A, "1", MARKS))
    assert fates(store) == ["counted", "duplicate"]


@pytest.mark.parametrize(
    ("answer", "fate"), [("keep", "counted"), ("replace", "counted"), ("exclude", "excluded")]
)
def test_a_rescan_of_an_excluded_sheet_is_neither_counted_nor_dropped_unasked(store, answer, fate):
    first = front(ANN, DR_A, "1", MARKS)
    [page] = take(store, first)
    take(store, front(ANN, DR_A, "1", MARKS))
    Reviewer(store, "Kim").exclude(page)
    _, rescan, _ = take(store, first, front(ANN, DR_A, "1", MARKS), front(ANN, DR_A, "1", MARKS))
    assert fates(store) == ["excluded", "excluded", "duplicate", "review", "duplicate"]
    getattr(Reviewer(store, "Kim"), answer)(rescan)
    assert (fates(store, [rescan]), len(counted(store))) == ([fate], fate == "counted")


def test_a_correction_on_a_rescan_is_not_lost_when_the_first_scan_is_settled(store):
    first, second = take(store, front("1 2", DR_A, "1", MARKS), front(ANN, DR_A, "1", MARKS))
    Reviewer(store, "Kim").correct(second, {"q1": "1"})
    Reviewer(store, "Kim").correct(first, {"student": ANN})
    assert doubts(store, second) == ["conflict"]


@pytest.mark.parametrize("marks", [OTHER_MARKS, MARKS | {"q3": "1"}])
def test_a_kept_sheet_is_compared_anew_when_it_goes_to_another_student(store, marks):
    sheets = (ANN, MARKS), (BEN, marks), (ANN, OTHER_MARKS)
    *_, kept = take(store, *(front(student, DR_A, "1", each) for student, each in sheets))
    Reviewer(store, "Kim").keep(kept)
    Reviewer(store, "Kim").correct(kept, {"student": BEN})
    assert fates(store, [kept]) == ["duplicate" if marks == OTHER_MARKS else "review"]


def test_a_third_evaluation_is_asked_about_once(store):
    pages = take(store, *(front(ANN, DR_A, "1", {"q1": mark}) for mark in "123"))
    for page in pages[1:]:
        Reviewer(store, "Kim").keep(page)
    assert fates(store) == ["counted"] * 3


@pytest.mark.parametrize(
    "pages",
    [
        lambda n: [front(ANN, DR_A, "1", MARKS), back(), rejected()] * n,
        lambda n: [front(ANN, DR_A, "1", MARKS) for _ in range(n)],
    ],
)
def test_twice_the_copies_of_a_sheet_take_twice_the_queries(tmp_path, pages):
    queries = {100: [], 200: []}
    for n, run in queries.items():
        with open_store(tmp_path / f"{n}.db", create=True) as store:
            store.connection.set_trace_callback(run.append)
            take(store, *pages(n))
            assert len(counted(store)) == 1
    assert len(queries[200]) < 2.1 * len(queries[100])


@pytest.mark.parametrize(
    ("decide", "standing"),
    [
        (lambda r, first, second: r.keep(second), [(ANN, "5"), (ANN, "2")]),
        (lambda r, first, second: r.replace(second), [(ANN, "2")]),
        (lambda r, first, second: r.exclude(second), [(ANN, "5")]),
        (lambda r, first, second: r.correct(second, {"student": BEN}), [(ANN, "5"), (BEN, "2")]),
        (lambda r, first, second: r.correct(first, {"student": BEN}), [(BEN, "5"), (ANN, "2")]),
    ],
)
def test_each_answer_to_a_conflict_and_its_undoing(store, decide, standing):
    pages = take(store, front(ANN, DR_A, "1", MARKS), front(ANN, DR_A, "1", OTHER_MARKS))
    reviewer = Reviewer(store, "Kim")
    change = decide(reviewer, *pages)
    assert [(row[0], row[-1]) for row in counted(store, "q1")] == standing
    reviewer.undo(change)
    assert fates(store) == ["counted", "review"]


def test_a_readable_rescan_of_a_page_that_was_typed_in_is_a_duplicate(store):
    roster(store, [ANN], [DR_A])
    [page] = take(store, rejected())
    typed = {"student": ANN, "rater": DR_A, "rotation": "Spring"} | MARKS
    Reviewer(store, "Kim").type_in(page, "uams", typed)
    take(store, front(marks=MARKS, code=printed(store, ANN, DR_A)))
    assert fates(store) == ["counted", "duplicate"]
