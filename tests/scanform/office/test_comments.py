import pytest

from scanform.errors import ScanformError
from scanform.office.review import Reviewer
from scanform.records import APPROVAL
from scanform.store.comments import comments_in
from scanform.store.pages import load_page
from simulation.readings import back, front, take
from tests.looking import ANN, BEN, DR_A, DR_B, MARKS


def approvals(store):
    return [(comment.student, comment.approval) for comment in comments_in(store, 1)]


@pytest.mark.parametrize("commented", [0, 1, 3], ids=["front", "back", "back of a rescan"])
def test_an_approval_does_not_follow_a_sheet_to_another_student(store, commented):
    pages = [
        page
        for n in (1, 3)
        for page in take(store, front(ANN, DR_A, "1", MARKS), back(comments=n == commented))
    ]
    reviewer = Reviewer(store, "Kim")
    reviewer.transcribe(pages[commented], "Careful work.", "typed")
    reviewer.correct(pages[0], {"q1": "4"})
    assert approvals(store) == [(ANN, "typed")]
    change = reviewer.correct(pages[0], {"student": BEN})
    assert approvals(store) == [(BEN, "")]
    assert load_page(store, pages[commented]).corrections[APPROVAL] == ""
    reviewer.undo(change)
    assert approvals(store) == [(ANN, "typed")]


def test_an_approval_does_not_follow_a_back_to_another_student(store):
    _, written = take(store, front(ANN, DR_A, "1", MARKS), back())
    [ben] = take(store, front(BEN, DR_A, "1", MARKS))
    reviewer = Reviewer(store, "Kim")
    reviewer.transcribe(written, "Careful work.", "typed")
    paired = reviewer.pair(written, ben)
    assert approvals(store) == [(BEN, "")]
    reviewer.transcribe(written, "Careful work.", "handwriting")
    assert approvals(store) == [(BEN, "handwriting")]
    reviewer.undo(paired)
    assert approvals(store) == [(ANN, "")]


def test_nothing_is_approved_while_its_student_is_in_doubt(store):
    _, written = take(store, front("1 2", DR_B, "1", MARKS), back())
    Reviewer(store, "Kim").transcribe(written, "Careful work.")
    with pytest.raises(ScanformError, match="student"):
        Reviewer(store, "Kim").transcribe(written, "Careful work.", "typed")


def test_a_file_that_grew_offers_each_comment_once(store):
    first = front(ANN, DR_A, "1", MARKS), back()
    take(store, *first)
    take(store, *first, front(BEN, DR_A, "1", MARKS), back())
    assert [comment.page for comment in comments_in(store, 1)] == [2, 6]
