"""The scales and rows of items, in one column if they fit and otherwise in two."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from templates.drawn.canvas import PITCH, WIDTH, Canvas, Text
from templates.errors import TemplateError
from templates.form import Item, Option
from templates.layout import Area, Bubble
from templates.questions import named_groups, scale_of
from templates.spec import ScaleSpec, Spec

GUTTER = 6.0
NUMBER_WIDTH = 6.0
NARROWEST_TEXT = 24.0
# Generous for 8.5 pt type: Typst shrinks the rare text that is wider still.
LETTER_WIDTH = 1.3
LINE_HEIGHT = 3.4
# Rows spread to fill the page, by at most this much each.
MOST_SPREAD = 3.0
HEADING = 4.8
# Sets the options without a value (X, Y) apart from the scale.
BREAK = 1.5

# With the page's whole width, a short scale is spelt out above its bubbles and needs no legend.
MOST_WORDED = 5
WORDED_PITCH = 21.0
WORDED_HEADING = 8.0
# Characters. A longer label has to be spelt out.
LONGEST_LABEL = 3
WIDEST_WORDED = 132.0

LEGEND_TITLE = 4.0
LEGEND_ROW = 7.6
LEGEND_CELLS = 7
FAINT_INK = 190


@dataclass(frozen=True)
class Row:
    number: int
    item: Item
    group: int
    scale: ScaleSpec
    # The only row of a category with the same words: its own heading.
    alone: bool


@dataclass(frozen=True)
class Line:
    """A row with its heading, if it has one, measured for a column of some width."""

    row: Row
    heading: str
    heading_height: float
    height: float
    worded: bool
    # Each bubble's centre, and the end of the text, from the column's left edge.
    centres: list[float]
    text_end: float


def draw_items(page: Canvas, spec: Spec, top: float, bottom: float) -> None:
    rows = _rows(spec)
    for count in (1, 2):
        width = (WIDTH - (count - 1) * GUTTER) / count
        legends = _legends(rows, width)
        room = bottom - top - sum(map(_legend_height, legends))
        for parts in _splits(rows, count, room):
            columns = [_lines(part, width, rows) for part in parts]
            spread = min(_spread(column, room) for column in columns)
            if spread >= 0:
                for scale in legends:
                    top = _draw_legend(page, scale, top)
                for index, column in enumerate(columns):
                    _draw_column(page, column, index * (width + GUTTER), top, width, spread)
                return
    raise TemplateError(
        f"its {len(rows)} items do not fit on one page; use fewer items, categories or options, "
        f"shorter texts, or labels of at most {LONGEST_LABEL} characters."
    )


def _rows(spec: Spec) -> list[Row]:
    rows: list[Row] = []
    for index, (group, items) in enumerate(named_groups(spec)):
        alone = bool(group.category) and group.rows == [group.category]
        scale = scale_of(group, spec)
        rows += [Row(n, item, index, scale, alone) for n, item in enumerate(items, len(rows) + 1)]
    return rows


def _splits(rows: list[Row], count: int, room: float) -> list[list[list[Row]]]:
    """Ways to share the rows between the columns, the most even first."""
    if len(rows) * PITCH > count * room:
        return []
    if count == 1:
        return [[rows]]
    cuts = sorted(range(1, len(rows)), key=lambda cut: abs(cut - ceil(len(rows) / 2)))
    return [[rows[:cut], rows[cut:]] for cut in cuts]


def _is_worded(scale: ScaleSpec, width: float) -> bool:
    if any(len(option.label) > LONGEST_LABEL for option in scale.options):
        return True
    has_words = any(option.meaning for option in scale.options)
    return has_words and width == WIDTH and len(scale.options) <= MOST_WORDED


def _lines(rows: list[Row], width: float, every_row: list[Row]) -> list[Line]:
    lines = []
    for row in rows:
        before = every_row[row.number - 2] if row.number > 1 else None
        continues = before is not None and before.group == row.group
        worded = _is_worded(row.scale, width)
        under_same_labels = before is not None and before.scale == row.scale
        headed = row is rows[0] or not (continues or (row.alone and under_same_labels))
        heading = "" if row.alone else row.item.category
        centres, text_end = _centres(row.item.scale.options, width, worded)
        text_lines = ceil(len(row.item.text) * LETTER_WIDTH / max(text_end - NUMBER_WIDTH, 1))
        lines.append(
            Line(
                row,
                f"{heading}, continued" if heading and continues else heading,
                (WORDED_HEADING if worded else HEADING) if headed else 0.0,
                max(PITCH, text_lines * LINE_HEIGHT + 0.6),
                worded,
                centres,
                text_end,
            )
        )
    return lines


def _centres(options: tuple[Option, ...], width: float, worded: bool) -> tuple[list[float], float]:
    if worded:
        pitch = max(PITCH, min(WORDED_PITCH, WIDEST_WORDED / len(options)))
    else:
        pitch = PITCH + (1.5 if width == WIDTH else 0)
    offsets = [0.0]
    for left, right in pairwise(options):
        offsets.append(
            offsets[-1] + pitch + BREAK * ((left.value is None) != (right.value is None))
        )
    first = width - pitch / 2 - offsets[-1]
    return [first + offset for offset in offsets], first - pitch / 2 - 0.5


def _spread(column: list[Line], room: float) -> float:
    """What each row can gain in height; negative if the column does not fit."""
    if any(line.text_end - NUMBER_WIDTH < NARROWEST_TEXT for line in column):
        return -1
    needed = sum(line.heading_height + line.height for line in column)
    return min(MOST_SPREAD, (room - needed) / len(column))


def _draw_column(
    page: Canvas, column: list[Line], x: float, y: float, width: float, spread: float
) -> None:
    for line in column:
        if line.heading_height:
            _draw_heading(page, line, x, y, width)
            y += line.heading_height
        else:
            page.rule(x, y, line.text_end, 0.15, 0 if line.row.alone else FAINT_INK)
        item, height = line.row.item, line.height + spread
        number = Area(x, y, NUMBER_WIDTH - 1.8, height)
        text = Area(x + NUMBER_WIDTH, y, line.text_end - NUMBER_WIDTH, height)
        page.draw(Text(number, str(line.row.number), bold=True, align="right"))
        page.draw(Text(text, item.text, bold=line.row.alone))
        places = zip(item.scale.options, line.centres, strict=True)
        page.bubbles(item.name, [Bubble(o.label, x + at, y + height / 2) for o, at in places])
        y += height


def _draw_heading(page: Canvas, line: Line, x: float, y: float, width: float) -> None:
    height = line.heading_height
    page.rule(x, y + 0.8, width, 0.25)
    page.draw(Text(Area(x, y + 1, line.text_end, height - 1), line.heading, 9, bold=True))
    cell = 2 * (width - line.centres[-1])
    for option, centre in zip(line.row.item.scale.options, line.centres, strict=True):
        text = option.meaning if line.worded and option.meaning else option.label
        at = Area(x + centre - cell / 2, y + 1, cell, height - 1.2)
        page.draw(Text(at, text, 8 if line.worded else 7.5, bold=True, align="center"))


def _legends(rows: list[Row], width: float) -> list[ScaleSpec]:
    """The scales to explain above the items; only the title of one that is spelt out below."""
    scales = []
    for row in rows:
        explained = [o for o in row.scale.options if o.meaning and not _is_worded(row.scale, width)]
        scale = ScaleSpec(explained, row.scale.title)
        if row.scale.legend and scale not in scales:
            scales.append(scale)
    return scales


def _legend_height(scale: ScaleSpec) -> float:
    return LEGEND_TITLE * bool(scale.title) + LEGEND_ROW * ceil(len(scale.options) / LEGEND_CELLS)


def _draw_legend(page: Canvas, scale: ScaleSpec, y: float) -> float:
    """Returns where the next thing may begin."""
    if scale.title:
        page.draw(Text(Area(0, y, WIDTH, LEGEND_TITLE), scale.title, 9, bold=True))
        y += LEGEND_TITLE
    for start in range(0, len(scale.options), LEGEND_CELLS):
        options = scale.options[start : start + LEGEND_CELLS]
        # A cell's share of the width follows its text, which may take two lines.
        shares = [len(option.meaning) + 25 for option in options]
        x = 0.0
        for option, share in zip(options, shares, strict=True):
            width, indent = WIDTH * share / sum(shares), 2 + 2 * len(option.label)
            page.draw(Text(Area(x, y, indent, LEGEND_ROW), option.label, 11, bold=True))
            page.draw(Text(Area(x + indent, y, width - indent - 1, LEGEND_ROW), option.meaning, 8))
            x += width
        y += LEGEND_ROW
    return y
