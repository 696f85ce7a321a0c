"""`layout.json`, the form in which other programs give and take a template."""

import json
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from templates.blocks import as_blocks
from templates.errors import TemplateError, blaming
from templates.layout import Bubble, Field
from templates.source import read_beside
from templates.spec import (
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
    convert,
)
from templates.writing import template_files, write_folder

LAYOUT_FILE = "layout.json"


class _Field(Struct, omit_defaults=True):
    name: str
    options: Annotated[dict[str, Point], Meta(min_length=1)]
    bubble_size: Size | None = None


class _Side(Struct, omit_defaults=True):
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
