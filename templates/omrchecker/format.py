"""OMRChecker's `template.json`, and its fields in the pixels of its `pageDimensions`."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from templates.errors import TemplateError
from templates.layout import Bubble, Field
from templates.questions import ID_NAMES
from templates.spec import MOST_FIELDS, Number, Point, Size, expand

Direction = Literal["horizontal", "vertical"]

FIELD_TYPES: dict[str, tuple[str, Direction]] = {
    "QTYPE_INT": ("0123456789", "vertical"),
    "QTYPE_INT_FROM_1": ("1234567890", "vertical"),
    "QTYPE_MCQ4": ("ABCD", "horizontal"),
    "QTYPE_MCQ5": ("ABCDE", "horizontal"),
    "QTYPE_MCQ4_RTL": ("DCBA", "horizontal"),
    "QTYPE_MCQ5_RTL": ("EDCBA", "horizontal"),
}


class FieldBlock(Struct, rename="camel"):
    origin: Point
    field_labels: list[str]
    bubbles_gap: Number
    labels_gap: Number
    field_type: str = ""
    bubble_values: Annotated[list[str], Meta(max_length=200)] = []
    direction: Direction | None = None
    bubble_dimensions: Size | None = None


class PreProcessor(Struct):
    name: str
    options: dict[str, Any] = {}


class OmrTemplate(Struct, rename="camel"):
    page_dimensions: Size
    bubble_dimensions: Size
    field_blocks: dict[str, FieldBlock]
    pre_processors: list[PreProcessor] = []
    custom_labels: dict[str, list[str]] = {}


def page_blocks(template: OmrTemplate) -> list[list[Field]]:
    """Positions count from the page's edge. A custom label such as `student` becomes that ID."""
    id_columns = {
        name: f"{label.lower()}.{place}"
        for label, members in template.custom_labels.items()
        if label.lower() in ID_NAMES
        for place, name in enumerate(_names(members), 1)
    }
    blocks = []
    for title, block in template.field_blocks.items():
        values, direction = _values(title, block)
        width, height = block.bubble_dimensions or template.bubble_dimensions
        fields = []
        for index, name in enumerate(_names(block.field_labels)):
            bubbles = []
            for place, value in enumerate(values):
                along, aside = place * block.bubbles_gap, index * block.labels_gap
                right, down = (along, aside) if direction == "horizontal" else (aside, along)
                # Unrounded: OMRChecker's rounding to whole pixels is no part of the paper.
                x, y = block.origin[0] + right + width / 2, block.origin[1] + down + height / 2
                bubbles.append(Bubble(value, x, y))
            fields.append(Field(id_columns.get(name, name), tuple(bubbles), (width, height)))
        if fields:
            blocks.append(fields)
        if sum(map(len, blocks)) > MOST_FIELDS:
            raise TemplateError(f"it has more than {MOST_FIELDS} fields; check `fieldLabels`.")
    if not blocks:
        raise TemplateError("it has no fields; check `fieldBlocks`.")
    return blocks


def _names(strings: list[str]) -> list[str]:
    return [name for string in strings for name in expand(re.sub(r"\.{3}", "..", string))]


def _values(title: str, block: FieldBlock) -> tuple[list[str], Direction]:
    preset, usual = FIELD_TYPES.get(block.field_type, ("", None))
    values, direction = block.bubble_values or list(preset), block.direction or usual
    if not values or not direction:
        raise TemplateError(
            f"the block {title!r} needs `bubbleValues` and `direction`, or a `fieldType` "
            f"({', '.join(FIELD_TYPES)})."
        )
    return values, direction
