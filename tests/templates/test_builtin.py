import subprocess
import sys

import numpy as np
import pytest

from templates.drawn.rendering import drawn_sides
from templates.drawn.sheet import lay_out
from templates.layout import IDENTITY_NAME, IDENTITY_SIDE, IDENTITY_VERSION
from templates.loading import builtin_names, load_form, load_template
from templates.source import read_source

# Printed sheets carry these. A change makes all of them "another version", which is not read:
# add a new form instead of changing one.
IN_CIRCULATION = {
    "osce": ["5e41d6524e20b138", "110100110111011000010001011011110111110000010000"],
    "uams": [
        "b42ee577f96752e6",
        "110100000010110101111010101100010111100001110100",
        "101010000010110101111010101100010111100001110100",
    ],
}


def cells(side):
    return "".join("01"[black] for _, black in side.identity)


@pytest.mark.parametrize("name", builtin_names())
def test_a_form_in_circulation_never_changes(name):
    template = load_template(name)
    assert [template.key, *map(cells, template.sides)] == IN_CIRCULATION[name]


@pytest.mark.parametrize("name", builtin_names())
def test_the_shipped_references_are_what_is_drawn(name):
    drawn = drawn_sides(lay_out(read_source(name).spec))
    for shipped, fresh in zip(load_template(name).sides, drawn, strict=True):
        assert shipped.reference.shape == (1650, 1275)
        assert np.abs(shipped.reference.astype(int) - fresh.reference).max() < 100


def test_uams_asks_what_the_1981_form_asked():
    form = load_form("uams")
    assert [item.name for item in form.items] == [f"q{n}" for n in range(1, 41)]
    assert [item.role for item in form.items] == ["scored"] * 33 + ["grade"] + ["spare"] * 6
    categories = [item.category for item in form.scored_items]
    assert [categories.count(name) for name in dict.fromkeys(categories)] == [4, 5, 8, 11, 3, 1, 1]
    options = {tuple((o.label, o.value) for o in item.scale.options) for item in form.items}
    assert options == {(("5", 5), ("4", 4), ("3", 3), ("2", 2), ("1", 1), ("X", None), ("Y", None))}
    assert {grid.name: grid.digits for grid in form.ids} == {
        "student": 9,
        "rater": 6,
        "rotation": 4,
    }


def test_uams_keeps_scores_on_the_front_and_the_raters_name_out_of_the_comments():
    front, back = load_template("uams").sides
    assert [field.name for field in back.fields] == ["no_comments"]
    assert back.areas["signature"].y > back.areas["comments"].y + back.areas["comments"].height
    left = {
        field.name for field in front.fields if field.name[0] == "q" and field.bubbles[0].x < 640
    }
    assert left == {f"q{n}" for n in range(1, 21)}


def test_osce_has_a_station_and_a_global_rating():
    form = load_form("osce")
    assert [grid.name for grid in form.ids] == ["student", "rater", "station"]
    (overall,) = (item for item in form.items if item.role == "global")
    meanings = [option.meaning for option in sorted(overall.scale.options, key=lambda o: o.value)]
    assert meanings == ["Unsatisfactory", "Borderline", "Good", "Excellent"]


def test_identity_tells_side_version_and_form_apart(write_form):
    text = read_source("uams").path.read_text(encoding="utf-8")
    front, back = map(cells, load_template("uams").sides)
    reworded = cells(load_template(write_form(text.replace("Manual", "Hand"))).sides[0])
    other = cells(load_template("osce").sides[0])
    assert (front[IDENTITY_SIDE], back[IDENTITY_SIDE]) == ("1010", "0101")
    assert front[IDENTITY_NAME] == reworded[IDENTITY_NAME] != other[IDENTITY_NAME]
    assert back[IDENTITY_VERSION] == front[IDENTITY_VERSION] != reworded[IDENTITY_VERSION]
    assert {row.count("1") for row in (front, back, reworded, other)} == {24}


def test_rescoring_changes_the_key_and_leaves_printed_sheets_readable(write_form):
    text = read_source("osce").path.read_text(encoding="utf-8")
    rescored = load_template(write_form(text.replace('"2", value = 2', '"2", value = 2.5')))
    assert rescored.key != load_template("osce").key
    assert cells(rescored.sides[0]) == cells(load_template("osce").sides[0])


def test_a_form_alone_needs_no_image_library():
    code = (
        "import sys, templates.archive, templates.loading; templates.loading.load_form('uams');"
        "print({'numpy', 'PIL', 'cv2', 'typst'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
