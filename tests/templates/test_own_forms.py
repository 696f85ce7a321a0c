"""A school's own items and scales, laid out and drawn."""

import json
from itertools import combinations

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.page import Page
from scanner.reader import PageReader
from templates.errors import TemplateError
from templates.loading import load_form, load_template


def form_text(items, labels, text="Item", groups=1, head=""):
    options = ", ".join(f'{{label = "{name}", value = {n}}}' for n, name in enumerate(labels))
    rows = [[text] * len(range(group, items, groups)) for group in range(min(groups, items))]
    tables = "".join(f'[[items]]\ncategory = "Part"\nrows = {json.dumps(part)}\n' for part in rows)
    return (
        f'format = 1\nname = "own"\n{head}\n[ids]\nstudent = 7\nrater = 4\n'
        f"[scales.only]\noptions = [{options}]\n{tables}"
    )


@settings(max_examples=10)
@given(st.integers(1, 30), st.integers(2, 10), st.integers(1, 3), st.integers(1, 4))
def test_any_modest_form_is_laid_out_clear_and_inside_the_frame(
    write_form, items, options, groups, words
):
    labels = [str(n) for n in range(options)]
    (side,) = load_template(write_form(form_text(items, labels, "Word " * words, groups))).sides
    assert [[b.label for b in field.bubbles] for field in side.fields[11:]] == [labels] * items
    centres = [complex(b.x, b.y) for field in side.fields for b in field.bubbles]
    assert min(abs(a - b) for a, b in combinations(centres, 2)) > 5.49 * 150 / 25.4
    (left, top), _, (right, bottom), _ = side.corner_marks
    assert all(left <= c.real <= right and top + 30 < c.imag < bottom - 30 for c in centres)


@pytest.mark.parametrize(
    ("items", "labels"), [(44, "1234567"), (6, ["Never", "Sometimes", "Often", "Always"])]
)
def test_marks_on_a_schools_own_form_are_read(write_form, items, labels):
    template = load_template(write_form(form_text(items, labels)))
    paper, marked = template.sides[0].reference.copy(), {}
    for index, field in enumerate(template.sides[0].fields):
        bubble = field.bubbles[index * 3 % len(field.bubbles)]
        cv2.circle(paper, (round(bubble.x), round(bubble.y)), 10, 40, -1)
        marked[field.name] = (bubble.label, "ok")
    page = PageReader([load_template("uams"), template]).read(Page(paper))
    assert {field.name: (field.value, field.status) for field in page.fields} == marked


GOOD = form_text(3, "123")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (form_text(60, "12345"), "60 items do not fit"),
        (form_text(3, [str(n) for n in range(40)]), "do not fit"),
        (form_text(3, "123", head=f'title = "{"Long " * 200}"'), "'Long Long .* too long"),
        (GOOD.replace("student = 7", "student = 20"), "at most 23 digits"),
        (GOOD.replace("student", "pupil"), "'pupil' is no ID"),
        (GOOD.replace("category", "catgory"), "unknown field `catgory`, at `items no. 1`"),
        (GOOD.replace("category", "scale"), "the scale 'Part' .* not defined"),
        (GOOD.replace("value = 2", "value = nan"), "value"),
        (GOOD.replace('"3"', '"2"'), "'2' is a label on one scale 2 times"),
        (GOOD.replace('"3"', '"?"'), "cannot be a label"),
        (GOOD.replace("format = 1", "format = 2"), "newer"),
        (GOOD.replace("format = 1", ""), "format = 1"),
        (GOOD + 'names = "q1..2"', "2 names and 3 rows"),
        (GOOD + 'names = "q1..999999"', "at most 2000"),
        (GOOD + 'names = ["a", "Rater", "c"]', "reserved"),
        (GOOD + 'names = ["a", "A", "c"]', "2 times"),
        (GOOD + '[boxes]\nno_comments = "None"', "needs a back"),
        (GOOD + '[boxes]\nMid_point = "Midpoint"', "nearly 'midpoint'"),
        (form_text(3, "1"), "two options with different values"),
        (GOOD + "[", "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_form_is_refused_with_file_and_cause(write_form, text, cause):
    with pytest.raises(TemplateError, match=rf"template\.toml: .*{cause}"):
        load_template(write_form(text))


def test_a_file_saved_by_notepad_is_the_same_form(write_form):
    assert load_form(write_form("\ufeff" + GOOD)) == load_form(write_form(GOOD))


def test_an_unknown_name_lists_the_built_in_forms():
    with pytest.raises(TemplateError, match=r"uam is neither a built-in form \(osce, uams\)"):
        load_form("uam")
