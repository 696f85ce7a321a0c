"""`layout.json`, the form in which other programs give and take a template."""

import json
from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta, Struct

from templates.blocks import as_blocks
from templates.drawn.rendering import drawn_sides
from templates.drawn.sheet import lay_out
from templates.elsewhere import SMALLEST_BUBBLE, pictured_sides
from templates.errors import TemplateError, blaming
from templates.layout import Bubble, Field, Side
from templates.pictures import encode_png
from templates.questions import named_groups
from templates.source import read_beside, read_source
from templates.spec import (
    FILE_NAME,
    FORMAT,
    MOST_FIELDS,
    AreaName,
    ItemGroup,
    Marks,
    Point,
    Rectangle,
    ScaleSpec,
    SideSpec,
    Size,
    Spec,
    abbreviate,
    convert,
)
from templates.writing import template_files, write_folder

LAYOUT_FILE = "layout.json"
EXPORT_DPI = 300
BLANKS = ("blank.png", "blank-back.png")

_Numbers = TypeVar("_Numbers", bound=tuple[float, ...])


class _Field(Struct, omit_defaults=True):
    name: str
    options: Annotated[dict[str, Point], Meta(min_length=1)]
    bubble_size: Size | None = None


class _Side(Struct):
    reference: str
    bubble_size: Size
    fields: Annotated[list[_Field], Meta(max_length=MOST_FIELDS)]
    reference_is_blank: bool = False
    areas: dict[AreaName, Rectangle] = {}
    marks: Marks | None = None


class _Layout(_Side):
    """The front, and what the template file says beyond positions."""

    back: _Side | None = None
    name: str = ""
    title: str = ""
    boxes: dict[str, str] = {}
    scales: dict[str, ScaleSpec] = {}
    items: list[ItemGroup] = []


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise TemplateError(f"it is not valid JSON ({error}); correct it.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two equal keys, which would lose a bubble."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise TemplateError(f"the key {key!r} occurs twice in one object; rename one.")
        table[key] = value
    return table


def import_layout(layout_json: Path, folder: Path, force: bool = False) -> None:
    """Makes a template folder. The form is named after it, unless the layout has a name."""
    with blaming(layout_json):
        layout = convert(read_json(layout_json), _Layout)
        spec = Spec(
            FORMAT,
            layout.name or folder.resolve().name,
            layout.title,
            boxes=layout.boxes,
            scales=layout.scales,
            items=layout.items,
            front=_side_spec(layout),
            back=_side_spec(layout.back) if layout.back else None,
        )
        images = {side.reference: read_beside(layout_json, side.reference) for side in spec.sides}
        files = template_files(spec, images)
    write_folder(folder, files, force)


def _side_spec(side: _Side) -> SideSpec:
    fields = [
        Field(
            field.name,
            tuple(Bubble(label, x, y) for label, (x, y) in field.options.items()),
            field.bubble_size or side.bubble_size,
        )
        for field in side.fields
    ]
    blocks = as_blocks(fields, side.bubble_size)
    return SideSpec(
        side.reference, side.reference_is_blank, side.bubble_size, side.areas, side.marks, blocks
    )


def export_layout(
    name_or_folder: str | Path, folder: Path, paper: str = "letter", force: bool = False
) -> None:
    """Writes `layout.json`, the image of each side and the editable `template.toml`."""
    source = read_source(name_or_folder)
    spec = source.spec
    with blaming(source.path):
        if spec.sides:
            files = source.images()
            sides = pictured_sides(spec, files)
            names = [side.reference for side in spec.sides]
        else:
            sides = drawn_sides(lay_out(spec), paper, EXPORT_DPI)
            names = list(BLANKS[: len(sides)])
            files = {
                n: encode_png(s.reference, EXPORT_DPI) for n, s in zip(names, sides, strict=True)
            }
        files[FILE_NAME] = source.path.read_bytes()
    front, *back = map(_exported_side, sides, names)
    layout = _Layout(
        **msgspec.structs.asdict(front),
        back=back[0] if back else None,
        name=spec.name,
        title=spec.title,
        boxes=spec.boxes,
        scales=spec.scales,
        items=[
            msgspec.structs.replace(group, names=abbreviate([item.name for item in items]))
            for group, items in named_groups(spec)
        ],
    )
    files[LAYOUT_FILE] = json.dumps(msgspec.to_builtins(layout)).encode() + b"\n"
    write_folder(folder, files, force)


def _exported_side(side: Side, reference: str) -> _Side:
    usual = side.fields[0].bubble_size if side.fields else (SMALLEST_BUBBLE, SMALLEST_BUBBLE)
    fields = [
        _Field(
            field.name,
            {bubble.label: _rounded((bubble.x, bubble.y)) for bubble in field.bubbles},
            None if field.bubble_size == usual else _rounded(field.bubble_size),
        )
        for field in side.fields
    ]
    areas = {name: _rounded(astuple(area)) for name, area in side.areas.items()}
    return _Side(
        reference,
        _rounded(usual),
        fields,
        side.reference_is_blank,
        convert(areas, dict[AreaName, Rectangle]),
        _marks(side) if side.identity else None,
    )


def _marks(side: Side) -> Marks:
    (first, _), (second, _) = side.identity[:2]
    top_left, top_right, bottom_right, bottom_left = map(_rounded, side.corner_marks)
    return Marks(
        (top_left, top_right, bottom_right, bottom_left),
        round(side.corner_mark_size, 3),
        _rounded((first.x, first.y, first.width, first.height)),
        round(second.x - first.x, 3),
        "".join("01"[is_black] for _, is_black in side.identity),
    )


def _rounded(numbers: _Numbers) -> _Numbers:
    return cast(_Numbers, tuple(round(number, 3) for number in numbers))
