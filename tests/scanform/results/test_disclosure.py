from hypothesis import given, settings
from hypothesis import strategies as st

from scanform.results.disclosure import class_figures, shown_item_means
from scanform.results.values import Person, SheetResult, StudentResult
from templates.form import Form, Item, Scale

FORM = Form("test", tuple(Item(f"q{number}", Scale(1, 5)) for number in (1, 2, 3)))


def rated(*rows):
    return tuple(
        SheetResult(number, Person(rater), (), tuple(marks), score=50)
        for number, (rater, *marks) in enumerate(rows)
    )


def shown(*rows):
    return [mean and mean.value for mean in shown_item_means(FORM, rated(*rows))]


def test_several_sheets_from_one_rater_weigh_as_one():
    assert shown(("a", 1, 1, 1), ("a", 3, 1, 1), ("b", 5, 1, 1), ("c", 5, 1, 1)) == [4, 1, 1]


def test_three_sheets_from_two_raters_show_nothing():
    assert shown(("a", 1, 1, 1), ("a", 3, 1, 1), ("b", 5, 1, 1)) == [None] * 3


def test_a_lone_mark_cannot_be_had_by_subtracting_from_the_raw_score():
    assert shown(("a", 1, 2, 3), ("b", None, 2, 3), ("c", None, 2, 3)) == [None, 2, None]


def test_an_item_that_nobody_marked_needs_no_cover():
    assert shown(("a", None, 2, 3), ("b", None, 2, 3), ("c", None, 2, 3)) == [None, 2, 3]


def test_withheld_items_cover_each_other_when_three_raters_stand_behind_them():
    assert shown(("a", 1, None, 3), ("b", 1, None, 3), ("c", None, 2, 3)) == [None, None, 3]


MARK = st.none() | st.integers(1, 5)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from("abcde"), MARK, MARK, MARK), min_size=3, max_size=7))
def test_each_shown_mean_and_all_that_is_withheld_rest_on_three_raters(rows):
    behind = [{row[0] for row in rows if row[place] is not None} for place in (1, 2, 3)]
    pairs = list(zip(shown(*rows), behind, strict=True))
    assert all(len(raters) >= 3 for mean, raters in pairs if mean)
    remainder = set().union(*(raters for mean, raters in pairs if not mean))
    assert len(remainder) not in (1, 2) or not any(mean for mean, _ in pairs)


def student(score, raters="abc"):
    sheets = rated(*((rater, score / 10, None, 1) for rater in raters))
    return StudentResult(Person(str(score)), sheets, score, score, None, None, score, "")


def test_class_figures_leave_out_students_with_too_few_raters():
    figures = class_figures(FORM, [*map(student, (40, 10, 20, 30)), student(50, "ab")])
    assert figures.scores == (10, 20, 30, 40)
    assert figures.item_means == (2.5, None, 1)


def test_a_class_of_three_has_no_figures_to_subtract_oneself_from():
    figures = class_figures(FORM, [student(score) for score in (10, 20, 30)])
    assert (figures.scores, figures.item_means) == ((), (None, None, None))
