import json
import tomllib

import msgspec
import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from templates.archive import pack, unpack, unpack_form
from templates.errors import TemplateError
from templates.exchange import export_layout, import_layout
from templates.form import IdGrid
from templates.loading import load_form, load_template
from templates.source import read_source


def row(labels, y=50):
    return {label: [30 + 20 * place, y] for place, label in enumerate(labels)}


def assert_same_fields(template, fields, within):
    given_fields = template.sides[0].fields
    assert [(f.name, [b.label for b in f.bubbles]) for f in given_fields] == [
        (name, list(options)) for name, options in fields.items()
    ]
    centres = [(b.x, b.y) for f in given_fields for b in f.bubbles]
    wanted = [centre for options in fields.values() for centre in options.values()]
    assert np.abs(np.subtract(centres, wanted)).max() <= within


WORDS = st.text("aZ9é李\"'\\.#[]= ", max_size=5).map(lambda text: f"x{text}1")


@st.composite
def layouts(draw):
    """Blocks of fields, regular or not, with awkward names."""
    fields = {}
    for block in range(draw(st.integers(1, 3))):
        labels = draw(
            st.lists(WORDS | st.sampled_from("12345"), min_size=1, max_size=5, unique=True)
        )
        stem, jitter = draw(WORDS), draw(st.sampled_from([0, 0.04, 0.5, 6]))
        x, y, across, down = (draw(st.floats(20, 40)) for _ in range(4))
        random = np.random.default_rng(draw(st.integers(0, 99)))
        for n in range(draw(st.integers(1, 8))):
            fields[f"b{block}{stem}{n}"] = {
                label: (
                    np.add(random.uniform(-jitter, jitter, 2), (x + place * across, y + n * down))
                ).tolist()
                for place, label in enumerate(labels)
            }
    return fields


@given(layouts())
def test_any_layout_survives_import_export_and_the_archive(write_layout, fields):
    file = write_layout(fields)
    first, exported, second = (file.parent / name for name in ("first", "exported", "second"))
    import_layout(file, first)
    export_layout(first, exported)
    import_layout(exported / "layout.json", second)
    template = load_template(second)
    assert_same_fields(template, fields, within=0.11)
    assert template.form == load_form(first)
    assert load_template(exported).key == load_template(first).key
    kept = unpack(pack(template))
    assert (kept.key, kept.form) == (template.key, unpack_form(pack(template)))
    assert kept.form == template.form
    assert kept.sides[0].fields == template.sides[0].fields


def test_the_archive_keeps_all_of_a_drawn_form():
    template = load_template("uams")
    for kept, side in zip(unpack(pack(template)).sides, template.sides, strict=True):
        assert np.array_equal(kept.reference, side.reference)
        assert vars(kept) | {"reference": None} == vars(side) | {"reference": None}


def test_a_damaged_or_newer_archive_is_refused():
    with pytest.raises(TemplateError, match="damaged"):
        unpack(pack(load_template("osce"))[:-9])
    with pytest.raises(TemplateError, match="newer"):
        unpack_form(msgspec.msgpack.encode({"version": 2}))


@pytest.mark.parametrize(
    ("name", "paper", "size"), [("uams", "letter", (2550, 3300)), ("osce", "a4", (2480, 3508))]
)
def test_a_built_in_form_survives_export_and_import(tmp_path, name, paper, size):
    export_layout(name, tmp_path / "out", paper)
    layout = json.loads((tmp_path / "out/layout.json").read_bytes())
    with Image.open(tmp_path / "out" / layout["reference"]) as blank:
        assert blank.size == size
    import_layout(tmp_path / "out/layout.json", tmp_path / "in")
    copy, original = load_template(tmp_path / "in"), load_template(name)
    assert copy.form == original.form == load_form(tmp_path / "out")
    for side, drawn in zip(copy.sides, original.sides, strict=True):
        assert side.areas.keys() == drawn.areas.keys()
        middles = [side.reference[int(a.y + 19), int(a.x + 19)] for a, _ in side.identity]
        assert [grey < 128 for grey in middles] == [black for _, black in drawn.identity]


def test_names_and_labels_say_what_a_field_is(write_layout, tmp_path):
    fields = {
        "student.1": row("0123456789"),
        "student.2": row("0123456789"),
        "rating": row("321X"),
        "letters": row("ABC"),
        "roll1": row("1234567890"),
        "visits": row(["0", "1", "2+"]),
        "midpoint": row(["yes"]),
    }
    import_layout(write_layout(fields), tmp_path / "ward")
    form = load_form(tmp_path / "ward")
    assert (form.name, form.ids) == ("ward", (IdGrid("student", 2),))
    assert [box.name for box in form.boxes] == ["midpoint"]
    assert [item.name for item in form.items] == ["rating", "letters", "roll1", "visits"]
    (rating,) = form.scored_items
    assert [option.value for option in rating.scale.options] == [3, 2, 1, None]
    assert (rating.scale.low, rating.scale.high) == (1, 3)


def test_a_regular_grid_is_one_short_block_and_items_can_rescore_it(write_layout, tmp_path):
    import_layout(write_layout({f"q{n}": row("AB", 20 * n) for n in range(1, 21)}), tmp_path)
    text = (tmp_path / "template.toml").read_text()
    assert text.endswith(
        'fields = "q1..20"\noptions = ["A", "B"]\nfirst = [30, 20]\n'
        "option_step = [20, 0]\nfield_step = [0, 20]\n"
    )
    scale = '[scales.s]\noptions = [{label = "A", value = 1}, {label = "B", value = 0}]\n'
    (tmp_path / "template.toml").write_text(f'{text}{scale}[[items]]\nnames = "q3..4"')
    assert [item.name for item in load_form(tmp_path).scored_items] == ["q3", "q4"]


@pytest.mark.parametrize(
    ("fields", "more", "cause"),
    [
        ({"q1": {"A": [500, 20]}}, {}, r"'q1' lies at \(500, 20\), outside 'page.png'"),
        ({"q1": row("AB"), "rater.2": row("01")}, {}, "no column rater.1"),
        ({"q1": row(["A|B"])}, {}, "cannot be a label"),
        ({"q1": row("AB"), "midpoint": row("YN")}, {}, "the box 'midpoint' needs"),
        ({}, {}, "no items"),
        ({"q1": row("AB")}, {"reference": "gone.png"}, "'gone.png' is missing"),
        ({"q1": row("AB")}, {"reference": "../page.png"}, "not a plain file name"),
        ({"q1": row("AB")}, {"reference": "layout.json"}, "no picture"),
        ({"q1": row("AB")}, {"bubble_size": [0.1, 0.1]}, "bubble_size"),
        (
            {"q1": row("12")},
            {
                "back": {
                    "reference": "page.png",
                    "bubble_size": [9, 9],
                    "fields": [{"name": "q2", "options": row("12")}],
                }
            },
            "'q2' is on the back",
        ),
    ],
)
def test_a_faulty_layout_is_refused_and_writes_nothing(write_layout, tmp_path, fields, more, cause):
    with pytest.raises(TemplateError, match=rf"layout\.json: .*{cause}"):
        import_layout(write_layout(fields, **more), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("size", "format", "cause"),
    [((120, 40_000), "PNG", "a long strip"), ((400, 500), "EPS", "no picture")],
)
def test_a_reference_that_is_no_page_is_refused(write_layout, tmp_path, size, format, cause):
    file = write_layout({"q1": row("AB")})
    Image.new("L", size, 255).save(file.with_name("page.png"), format)
    with pytest.raises(TemplateError, match=cause):
        import_layout(file, tmp_path / "out")


def test_a_forgotten_value_does_not_shorten_the_scale(write_layout, tmp_path):
    options = [{"label": "1", "value": 1}, {"label": "2", "value": 2}, {"label": "3"}]
    stated = {"scales": {"s": {"options": options}}, "items": [{"names": "q1"}]}
    with pytest.raises(TemplateError, match="the option '3' needs either a `value`"):
        import_layout(write_layout({"q1": row("123")}, **stated), tmp_path)
    options[2]["no_value"] = True
    import_layout(write_layout({"q1": row("123")}, **stated), tmp_path)
    assert [option.value for option in load_form(tmp_path).items[0].scale.options] == [1, 2, None]


def test_a_repeated_label_is_not_lost_in_silence(write_layout, tmp_path):
    file = write_layout({"q1": row("AB")})
    file.write_text(file.read_text().replace('"B"', '"A"'))
    with pytest.raises(TemplateError, match="'A' occurs twice"):
        import_layout(file, tmp_path)


def test_an_edited_template_is_replaced_only_by_force(write_layout, tmp_path):
    file, toml = write_layout({"q1": row("AB")}), tmp_path / "template.toml"
    import_layout(file, tmp_path)
    import_layout(file, tmp_path)
    toml.write_text("edited")
    with pytest.raises(TemplateError, match="--force"):
        import_layout(file, tmp_path)
    assert toml.read_text() == "edited"
    import_layout(file, tmp_path, force=True)
    assert load_form(tmp_path).items


@pytest.mark.parametrize("name", ["iu-exam-pencil", "kit-likert-crosses", "upsc-phone-angles"])
def test_real_layouts_keep_their_positions(shared, tmp_path, name):
    file = shared(f"scans/{name}/layout.json")
    import_layout(file, tmp_path)
    fields = {field["name"]: field["options"] for field in json.loads(file.read_bytes())["fields"]}
    assert_same_fields(load_template(tmp_path), fields, within=0.051)


JUNK = st.sampled_from(
    [0, -1, 1e300, float("nan"), True, "", " ", "\0", "q9..1", "x" * 400, [], [[]], [1], [1, 2], {}]
)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mangle(document, data):
    parent, key = data.draw(st.sampled_from(list(places(document))))
    if data.draw(st.booleans()):
        parent[key] = data.draw(JUNK)
    else:
        del parent[key]
    return document


def loads_or_says_why(load, file):
    try:
        assert load()
    except TemplateError as error:
        assert str(error).startswith(f"{file}: ")
        assert str(error).endswith(".") and "\n" not in str(error)


@settings(max_examples=100)
@given(st.data(), st.sampled_from(["layout", "toml"]))
def test_a_mangled_layout_or_block_gives_a_sentence(write_layout, data, stage):
    fields = {"q1": row("12"), "q2": row("12", 70), "a": {"x": [9, 9], "y": [30, 9], "z": [70, 20]}}
    file = write_layout(fields, areas={"comments": [10, 300, 200, 100]})
    folder = file.parent / "out"
    if stage == "layout":
        file.write_text(json.dumps(mangle(json.loads(file.read_text()), data)))
        loads_or_says_why(lambda: import_layout(file, folder) or load_template(folder), file)
    else:
        import_layout(file, folder)
        toml = folder / "template.toml"
        toml.write_text(
            tomli_w.dumps(mangle(tomllib.loads(toml.read_text("utf-8")), data)), "utf-8"
        )
        loads_or_says_why(lambda: load_template(folder), toml)


@settings(max_examples=40)
@given(st.data())
def test_a_mangled_drawn_form_gives_a_sentence(write_form, data):
    document = tomllib.loads(read_source("osce").path.read_text(encoding="utf-8"))
    folder = write_form(tomli_w.dumps(mangle(document, data)))
    loads_or_says_why(lambda: load_template(folder), folder / "template.toml")
