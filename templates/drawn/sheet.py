"""The plan of a sheet: everything on its two sides but the items."""

from math import ceil

from templates.drawn.canvas import (
    BUBBLE,
    HEIGHT,
    PITCH,
    WIDTH,
    Canvas,
    Outline,
    Solid,
    Text,
    square,
)
from templates.drawn.items import draw_items
from templates.errors import TemplateError
from templates.form import NO_COMMENTS, TICKED, IdGrid
from templates.layout import IDENTITY_CELLS, IDENTITY_NAME, IDENTITY_VERSION, Area, Bubble, Field
from templates.questions import DIGITS
from templates.source import digest
from templates.spec import Spec

CORNER_SIZE = 5.0
_NEAR, _RIGHT, _BOTTOM = CORNER_SIZE / 2, WIDTH - CORNER_SIZE / 2, HEIGHT - CORNER_SIZE / 2
CORNERS = ((_NEAR, _NEAR), (_RIGHT, _NEAR), (_RIGHT, _BOTTOM), (_NEAR, _BOTTOM))
# At the top, which survives when A4 is printed on Letter; a cell is 12 lines of a coarse fax.
CELL = 3.2
FIRST_CELL = Area((WIDTH - IDENTITY_CELLS * CELL) / 2, (CORNER_SIZE - CELL) / 2, CELL, CELL)

# 21 modules of 1 mm, four pixels each at 100 dpi, within a quiet margin.
CODE_SIZE = 27.0
CODE_MARGIN = 3.0
# Where a pre-filled sheet gives its rotation and says which numbers are left to fill in.
NOTE = Area(0, 32.6, 162, 4.6)

GRIDS_TOP = 38.5
GRIDS_BOTTOM = 104.0
# Before each grid: a gap, and the digits in black for scanners that drop the bubbles' print.
GRID_GUTTER = 5.0
NARROWEST_PANEL = 50.0
BOX_PITCH = 7.2
MOST_BOXES = 6
ITEMS_BOTTOM = HEIGHT - CORNER_SIZE - 3
SOFT_INK = 70


def lay_out(spec: Spec) -> list[Canvas]:
    """The front, and the back if the form takes comments."""
    if NO_COMMENTS in spec.boxes and not spec.comments:
        raise TemplateError(f"the box {NO_COMMENTS} needs a back; set `comments`, or delete it.")
    pages = [_front(spec), _back(spec)] if spec.comments else [_front(spec)]
    version = _version(pages)
    for page, side in zip(pages, ("1010", "0101"), strict=False):
        name = _bits(digest(spec.name), IDENTITY_NAME)
        page.identity = f"1{side}{name}{_bits(version, IDENTITY_VERSION)}0"
        _draw_marks(page)
        footer = f"Form {spec.name}, version {version.hex()[:6]}. Keep the black marks clear."
        page.draw(Text(Area(9, HEIGHT - CORNER_SIZE, 110, CORNER_SIZE), footer, 7, ink=SOFT_INK))
    return pages


def _version(pages: list[Canvas]) -> bytes:
    """Changes with the words or the places of bubbles, and not with how answers are scored."""
    words = [shape.text for page in pages for shape in page.shapes if isinstance(shape, Text)]
    places = [
        (field.name, bubble.label, round(bubble.x * 100), round(bubble.y * 100))
        for page in pages
        for field in page.fields
        for bubble in field.bubbles
    ]
    return digest(words, places)


def _bits(data: bytes, cells: slice) -> str:
    """Exactly half are black, so that no tear or pen stroke turns one pattern into another."""
    places = range(cells.stop - cells.start)
    black = sorted(places, key=lambda place: digest(data, place))[: len(places) // 2]
    return "".join("01"[place in black] for place in places)


def _draw_marks(page: Canvas) -> None:
    page.draw(*(Solid(square(x, y, CORNER_SIZE)) for x, y in CORNERS))
    # A run of cells is one bar, or seams would show between them.
    start = 0
    for run in page.identity.split("0"):
        if run:
            page.draw(Solid(Area(FIRST_CELL.x + start * CELL, FIRST_CELL.y, len(run) * CELL, CELL)))
        start += len(run) + 1


def _front(spec: Spec) -> Canvas:
    page = Canvas(areas={"code": Area(WIDTH - CODE_SIZE, 8, CODE_SIZE, CODE_SIZE)})
    page.draw(Text(Area(0, 8.5, 162, 8.5), spec.title or spec.name, 17, bold=True))
    page.areas["student_name"] = _name_line(page, "Student", 0, 18, 78)
    page.areas["rater_name"] = _name_line(page, "Rater", 84, 18, 78)
    x = 0.0
    for name, digits in spec.ids.items():
        x = _id_grid(page, IdGrid(name, digits), x)
    _panel(page, spec, x + 2 if x else 0)
    draw_items(page, spec, GRIDS_BOTTOM + 3, ITEMS_BOTTOM)
    if spec.comments:
        over = Area(WIDTH - 69, HEIGHT - CORNER_SIZE, 60, CORNER_SIZE)
        page.draw(Text(over, "Please turn over to comment and sign", bold=True, align="right"))
    return page


def _name_line(page: Canvas, label: str, x: float, y: float, width: float) -> Area:
    """A labelled line to write on. Returns the clear space above it."""
    page.draw(Text(Area(x, y, width, 3.6), label, bold=True))
    page.rule(x, y + 13.5, width)
    return Area(x, y + 4, width, 9)


def _id_grid(page: Canvas, grid: IdGrid, x: float) -> float:
    """Returns where the next thing may begin."""
    left = x + GRID_GUTTER - 2
    width = grid.digits * PITCH
    heading = f"{grid.name.capitalize()} number" if grid.digits > 3 else grid.name.capitalize()
    page.draw(Text(Area(left, GRIDS_TOP, max(width, PITCH + 4), 3.6), heading, bold=True))
    rows = {digit: GRIDS_BOTTOM - (9.5 - int(digit)) * PITCH for digit in DIGITS}
    for digit, y in rows.items():
        page.draw(Text(Area(x, y - 2, 2.4, 4), digit, 7.5, align="right"))
    for place, column in enumerate(grid.columns):
        page.draw(Outline(Area(left + place * PITCH, GRIDS_TOP + 4, PITCH, 6)))
        centre = left + (place + 0.5) * PITCH
        page.bubbles(column, [Bubble(digit, centre, y) for digit, y in rows.items()])
    return left + width + 2


def _panel(page: Canvas, spec: Spec, x: float) -> None:
    """The instructions and tick boxes, beside the grids."""
    width = WIDTH - x
    if width < NARROWEST_PANEL:
        most = sum(spec.ids.values()) - ceil((NARROWEST_PANEL - width) / PITCH)
        raise TemplateError(f"the IDs are too wide; give [ids] at most {most} digits in all.")
    boxes = {name: text for name, text in spec.boxes.items() if name != NO_COMMENTS}
    if len(boxes) > MOST_BOXES:
        raise TemplateError(f"the front has room for {MOST_BOXES} boxes; delete some in [boxes].")
    boxes_top = GRIDS_BOTTOM - len(boxes) * BOX_PITCH
    if spec.instructions:
        room = Area(x, GRIDS_TOP + 4.8, width, boxes_top - GRIDS_TOP - 10)
        page.draw(Text(Area(x, GRIDS_TOP, width, 3.6), "How to fill in this sheet", bold=True))
        page.draw(Text(room, "\n".join(spec.instructions), top=True))
    if boxes:
        page.draw(Text(Area(x, boxes_top - 4.2, width, 3.6), "Mark only if it applies", bold=True))
    for row, (name, text) in enumerate(boxes.items()):
        _box(page, name, text, Area(x, boxes_top + row * BOX_PITCH, width, BOX_PITCH))


def _box(page: Canvas, name: str, text: str, at: Area) -> None:
    bubble = Bubble(TICKED, at.x + BUBBLE / 2, at.y + at.height / 2)
    page.fields.append(Field(name, (bubble,), (BUBBLE, BUBBLE)))
    page.draw(Outline(square(bubble.x, bubble.y, BUBBLE)))
    page.draw(Text(Area(at.x + BUBBLE + 2.5, at.y, at.width - BUBBLE - 2.5, at.height), text))


def _back(spec: Spec) -> Canvas:
    # The code lies behind the front's, so that it cannot show through as ink over a name.
    page = Canvas(areas={"code": Area(0, 8, CODE_SIZE, CODE_SIZE)})
    title = Area(30, 8.5, WIDTH - 30, 8.5)
    page.draw(Text(title, spec.title or spec.name, 17, bold=True, align="right"))
    page.areas["student_name"] = _name_line(page, "Student", WIDTH - 78, 33, 78)
    page.draw(Text(Area(0, 38, 105, 5), "Comments", 12, bold=True))
    page.draw(Text(Area(0, 44, 105, 13), spec.comments, 9, top=True))
    if NO_COMMENTS in spec.boxes:
        _box(page, NO_COMMENTS, spec.boxes[NO_COMMENTS], Area(WIDTH - 78, 49, 78, BOX_PITCH))
    page.draw(Outline(Area(0, 59, WIDTH, 160)))
    page.areas["comments"] = Area(1, 60, WIDTH - 2, 158)
    for label, x, width in (("Signature", 0, 76), ("Date", 82, 32), ("Your name", 120, 72)):
        page.draw(Text(Area(x, 224, width, 3.6), label, bold=True))
        page.rule(x, 243, width)
    page.areas["signature"] = Area(0, 228.5, 76, 14)
    return page
