"""The part of a scan that a person needs to see, with frames and rings to draw over it."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from scanform.records import ID_FIELDS, PageRecord
from scanform.store.connection import Store
from scanform.store.pages import image_of, placement_of
from scanform.store.templates import stored_template
from scanner.views import crop, field_area, page_area
from templates.layout import Area, Field, Side, Template

# In bubbles: enough to show a row's wording, the rows beside it, and a grid's write-in boxes.
LEFT_OF_ROW = 16
RIGHT_OF_BOX = 20
ABOVE_GRID = 2.5

# A key stands for the same template for ever, and a school has few.
_templates: dict[str, Template] = {}


@dataclass(frozen=True)
class Excerpt:
    """`source` holds the picture itself, so that a question never shows without it."""

    source: str
    area: Area
    frame: Area | None


def side_of(store: Store, page: PageRecord) -> Side | None:
    """None for a page that was not read as a form."""
    if page.template is None or not page.scanned or page.kind not in ("front", "back"):
        return None
    if page.template not in _templates:
        _templates[page.template] = stored_template(store, page.template)
    return next(side for side in _templates[page.template].sides if side.name == page.kind)


def picture(store: Store, page: PageRecord, part: str = "") -> bytes:
    """A JPEG of the upright page, or of one of its named areas. Empty where none is kept."""
    image, side = image_of(store, page.id), side_of(store, page)
    if not image or side is None:
        return image
    return crop(image, placement_of(store, page.id), side, side.areas.get(part) or page_area(side))


def excerpt(store: Store, page: PageRecord, field_name: str) -> Excerpt | None:
    """A row, a box or an ID with its surroundings. None where the paper has no such thing."""
    image, side = image_of(store, page.id), side_of(store, page)
    if not image or side is None:
        return None
    areas = _around_id(side, field_name) if field_name in ID_FIELDS else _around(side, field_name)
    if not areas:
        return None
    area = _within(_enclosing(areas), page_area(side))
    jpeg = crop(image, placement_of(store, page.id), side, area)
    frame = next((_frame(field) for field in side.fields if field.name == field_name), None)
    return Excerpt(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}", area, frame)


def rings(page: PageRecord, side: Side) -> list[Area]:
    """Around each bubble that counts as marked."""
    return [
        _grown(Area(bubble.x, bubble.y, 0, 0), *(0.75 * size for size in field.bubble_size))
        for field in side.fields
        for bubble in field.bubbles
        if bubble.label in page.label(field.name).split("|")
    ]


def _around(side: Side, name: str) -> list[Area]:
    field = next((field for field in side.fields if field.name == name), None)
    if field is None:
        return []
    across, down = field.bubble_size
    area = _grown(field_area(side, name), 0, 0.6 * down)
    reach = RIGHT_OF_BOX * across if len(field.bubbles) == 1 else -LEFT_OF_ROW * across
    return [area, replace(area, x=area.x + reach)]


def _around_id(side: Side, name: str) -> list[Area]:
    grid = []
    for field in side.fields:
        if field.name.startswith(f"{name}."):
            area = field_area(side, field.name)
            grid += [area, replace(area, y=area.y - ABOVE_GRID * field.bubble_size[1])]
    printed = side.areas.get(f"{name}_name")
    return [*grid, _grown(printed, printed.height / 2, printed.height / 2)] if printed else grid


def _frame(field: Field) -> Area:
    centres = _enclosing([Area(bubble.x, bubble.y, 0, 0) for bubble in field.bubbles])
    across, down = field.bubble_size
    return _grown(centres, across, 0.75 * down)


def _grown(area: Area, across: float, down: float) -> Area:
    return Area(area.x - across, area.y - down, area.width + 2 * across, area.height + 2 * down)


def _enclosing(areas: Sequence[Area]) -> Area:
    left, top, right, bottom = zip(*map(_edges, areas), strict=True)
    return _from_edges((min(left), min(top), max(right), max(bottom)))


def _within(area: Area, page: Area) -> Area:
    left, top, right, bottom = _edges(area)
    return _from_edges(
        (max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height))
    )


def _edges(area: Area) -> tuple[float, float, float, float]:
    return area.x, area.y, area.x + area.width, area.y + area.height


def _from_edges(edges: Iterable[float]) -> Area:
    left, top, right, bottom = map(round, edges)
    return Area(left, top, right - left, bottom - top)
