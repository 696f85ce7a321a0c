"""A first template for a form that a school already has."""

from pathlib import Path
from statistics import mode

from templates.blocks import as_blocks
from templates.errors import TemplateError
from templates.finding.bubbles import find_bubbles
from templates.finding.grouping import group_fields
from templates.pictures import decode_picture
from templates.spec import FORMAT, SideSpec, Spec
from templates.writing import template_files

# Of a bubble's size. Found centres are no more exact than this, so a grid may stand in for them.
GRID_TOLERANCE = 0.07


def propose_template(image: bytes, image_name: str, folder: Path) -> dict[str, bytes]:
    """The files of a template for this picture of a blank, by name."""
    found = find_bubbles(decode_picture(image, image_name))
    if not found.spots:
        raise TemplateError(
            "no bubbles or boxes were found; use a flat, clean scan of the blank form, or its PDF."
        )
    fields = group_fields(found)
    size = mode(field.bubble_size for field in fields)
    blocks = as_blocks(fields, size, GRID_TOLERANCE * min(size))
    front = SideSpec(image_name, found.is_blank, size, blocks=blocks)
    return template_files(Spec(FORMAT, folder.resolve().name, front=front), {image_name: image})
