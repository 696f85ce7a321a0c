"""The sides of a form printed elsewhere: a reference image and blocks of bubbles."""

from collections.abc import Mapping
from dataclasses import replace

from templates.blocks import block_fields
from templates.errors import TemplateError
from templates.layout import SIDE_NAMES, Area, Side, SideName
from templates.pictures import decode_picture
from templates.spec import Marks, SideSpec, Spec

# Pixels. A smaller bubble has no inside to tell from its outline.
SMALLEST_BUBBLE = 4


def pictured_sides(spec: Spec, images: Mapping[str, bytes]) -> tuple[Side, ...]:
    """`images` holds each reference's file, by its name."""
    return tuple(
        _side(name, side, images[side.reference])
        for name, side in zip(SIDE_NAMES, spec.sides, strict=False)
    )


def _side(name: SideName, spec: SideSpec, image: bytes) -> Side:
    side = Side(
        name,
        decode_picture(image, spec.reference),
        spec.reference_is_blank,
        tuple(field for block in spec.blocks for field in block_fields(block, spec.bubble_size)),
        {area: Area(*rectangle) for area, rectangle in spec.areas.items()},
    )
    side = _with_marks(side, spec.marks) if spec.marks else side
    _check_inside(side, spec.reference)
    return side


def _with_marks(side: Side, marks: Marks) -> Side:
    x, y, width, height = marks.first_cell
    identity = tuple(
        (Area(x + place * marks.cell_step, y, width, height), cell == "1")
        for place, cell in enumerate(marks.cells)
    )
    return replace(
        side, corner_marks=marks.corners, corner_mark_size=marks.corner_size, identity=identity
    )


def _check_inside(side: Side, reference: str) -> None:
    height, width = side.reference.shape
    points = [(f"a bubble of {f.name!r}", b.x, b.y) for f in side.fields for b in f.bubbles]
    points += [("a corner mark", x, y) for x, y in side.corner_marks]
    for name, area in [*side.areas.items(), *(("identity", cell) for cell, _ in side.identity)]:
        points.append((f"the {name} area", area.x, area.y))
        points.append((f"the {name} area", area.x + area.width, area.y + area.height))
    for what, x, y in points:
        if not (0 <= x <= width and 0 <= y <= height):
            raise TemplateError(
                f"{what} lies at ({x:g}, {y:g}), outside {reference!r} ({width} x {height}); "
                "give positions in pixels of that image."
            )
    largest = min(width, height) // 4
    for field in side.fields:
        if min(field.bubble_size) < SMALLEST_BUBBLE or max(field.bubble_size) > largest:
            raise TemplateError(
                f"the `bubble_size` of {field.name!r} cannot be right; give it in pixels of "
                f"{reference!r}, from {SMALLEST_BUBBLE} to {largest}."
            )
