"""Found bubbles as fields: rows of options, columns of options, and ID grids."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count, pairwise
from string import ascii_uppercase

import cv2
import numpy as np

from templates.finding.bubbles import Found
from templates.finding.outlines import Ink, Spot, centres_of, patch
from templates.form import TICKED
from templates.layout import Bubble, Field
from templates.questions import DIGITS

# Bubble sizes: how far out of line the bubbles of one row or column may be.
IN_LINE = 0.4
# A gap this many times the one beside it ends a row or column.
WIDE_GAP = 1.55
# Bubble sizes. Rows or lone bubbles farther apart than this are not of one block.
FARTHEST_BELOW = 5
# Bubble sizes. Clear paper this tall, right across the page, parts two sections.
SECTION_GAP = 4
# Ink this dark between two bubbles, over this share of their height, is text.
TEXT_INK = 0.3
TEXT_HEIGHT = 0.25
SOLID_INK = 0.5
# Labels run down a block if they differ this much more downwards than across.
LABELS_DIFFER = 1.25

Run = list[Spot]
# Rows with the same columns, from the top.
Stack = list[Run]


def group_fields(found: Found) -> list[Field]:
    """Fields in reading order. What is printed is not read, so names and labels are stand-ins.

    Grids of digit columns are `id1.1`, `id1.2`, ...; lone boxes `box1`, ...; the rest `q1`, ...
    """
    slope = _slope(found.spots)
    stacks = _joined_singles(_stacks(_rows(found, slope), slope), slope)
    grids = [stack for stack in stacks if _is_grid(stack, found.ink)]
    fields = []
    for number, grid in enumerate(_reading_order(grids), 1):
        labels = list(DIGITS) if len(grid) == len(DIGITS) else _letters(len(grid))
        for place, column in enumerate(zip(*grid, strict=True), 1):
            fields.append(_field(f"id{number}.{place}", list(column), labels))
    items, boxes = count(1), count(1)
    for stack in _reading_order([stack for stack in stacks if stack not in grids]):
        for run in stack if len(stack[0]) > 1 else [[spot for (spot,) in stack]]:
            if len(run) == 1:
                fields.append(_field(f"box{next(boxes)}", run, [TICKED]))
            else:
                fields.append(_field(f"q{next(items)}", run, _letters(len(run))))
    return fields


def _field(name: str, run: Run, labels: list[str]) -> Field:
    bubbles = tuple(Bubble(label, spot.x, spot.y) for label, spot in zip(labels, run, strict=True))
    return Field(name, bubbles, (round(run[0].width), round(run[0].height)))


def _letters(options: int) -> list[str]:
    return [ascii_uppercase[place % 26] * (place // 26 + 1) for place in range(options)]


def _slope(spots: list[Spot]) -> float:
    """The skew of a scan: the usual rise from a bubble to the next in its row or column."""
    centres, slopes = centres_of(spots), []
    for centre in centres:
        right, down = (centres - centre).T
        for along, aside in ((right, down), (down, -right)):
            ahead = np.flatnonzero((along > 1) & (np.abs(aside) < 0.1 * along))
            if ahead.size:
                nearest = ahead[along[ahead].argmin()]
                slopes.append(aside[nearest] / along[nearest])
    if not slopes:
        return 0.0
    # Centres are found to half a pixel, so the median alone would be coarse.
    low, high = np.percentile(slopes, (10, 90), method="nearest")
    return float(np.clip(slopes, low, high).mean())


def _rows(found: Found, slope: float) -> list[Run]:
    rows: list[Run] = []
    is_blank = found.is_blank
    for line in _lines(found.spots, slope):
        runs = [[line[0]]]
        for left, right in pairwise(line):
            if left.boxy != right.boxy or _text_between(left, right, found.ink):
                runs.append([])
            runs[-1].append(right)
        if is_blank:
            runs = _without_examples(runs, found.ink)
        # Three or more with words between them are one question: "o Yes  o No  o Unsure".
        if len(runs) == len(line) >= 3:
            rows.append(line)
        else:
            rows += [part for run in runs for part in _split(run, lambda spot: spot.x)]
    return rows


def _without_examples(runs: list[Run], ink: Ink) -> list[Run]:
    """On a blank, bubbles on either side of a solid one only show how to mark."""
    examples = set()
    for index, (before, after) in enumerate(pairwise(runs)):
        left, right = before[-1], after[0]
        places = np.arange(left.x + left.width, right.x - left.width, left.width / 4)
        if right.x - left.x < 6 * left.width and any(
            patch(ink, replace(left, x=x), 0.6).min() > SOLID_INK for x in places.tolist()
        ):
            examples |= {index, index + 1}
    return [run for index, run in enumerate(runs) if index not in examples]


def _lines(spots: list[Spot], slope: float) -> list[Run]:
    """Bubbles on one level, from the left. Each follows the last, so a line may curve a little."""
    lines: list[Run] = []
    for spot in sorted(spots, key=lambda spot: spot.x):
        level = [
            line
            for line in lines
            if abs(spot.y - line[-1].y - slope * (spot.x - line[-1].x)) < IN_LINE * spot.height
        ]
        if level:
            max(level, key=lambda line: line[-1].x).append(spot)
        else:
            lines.append([spot])
    return lines


def _text_between(left: Spot, right: Spot, ink: Ink) -> bool:
    width = right.x - left.x - 1.3 * left.width
    if width < left.width / 3:
        return False
    between = Spot((left.x + right.x) / 2, (left.y + right.y) / 2, width, 2 * left.height)
    dark = (patch(ink, between) > TEXT_INK).astype(np.uint8)
    _, tops, _, heights, _ = cv2.connectedComponentsWithStats(dark)[2][1:].T
    # A table's rules, and the print of other rows, reach the strip's top or bottom.
    inside = (tops > 0) & (tops + heights < len(dark))
    return bool((inside & (heights > TEXT_HEIGHT * left.height)).any())


def _split(run: Run, place: Callable[[Spot], float]) -> list[Run]:
    """Cuts at each gap that is wide beside its neighbours."""
    gaps = np.diff([place(spot) for spot in run])
    parts = [[run[0]]]
    for index, spot in enumerate(run[1:]):
        if gaps[index] > WIDE_GAP * gaps[max(0, index - 1) : index + 2].min():
            parts.append([])
        parts[-1].append(spot)
    return parts


def _stacks(rows: list[Run], slope: float) -> list[Stack]:
    def is_below(row: Run, above: Run) -> bool:
        return len(row) == len(above) and all(
            0 < a.y - b.y < FARTHEST_BELOW * a.height
            and abs(a.x - b.x + slope * (a.y - b.y)) < IN_LINE * a.width
            for a, b in zip(row, above, strict=True)
        )

    stacks: list[Stack] = []
    for row in sorted(rows, key=lambda row: row[0].y):
        if above := [stack for stack in stacks if is_below(row, stack[-1])]:
            above[-1].append(row)
        else:
            stacks.append([row])
    cut = []
    for stack in stacks:
        by_first = {row[0]: row for row in stack}
        cut += [[by_first[spot] for spot in part] for part in _split(list(by_first), lambda s: s.y)]
    return cut


def _joined_singles(stacks: list[Stack], slope: float) -> list[Stack]:
    """Lone bubbles on one level are one question: "o Yes  o No"."""
    singles = [stack[0][0] for stack in stacks if len(stack) == len(stack[0]) == 1]
    others = [stack for stack in stacks if len(stack) > 1 or len(stack[0]) > 1]
    return others + [[line] for line in _lines(singles, slope)]


def _is_grid(stack: Stack, ink: Ink) -> bool:
    """Whether each field is a column: its labels say so, or else the boxes to write digits in."""
    if len(stack[0]) == 1 or len(stack) < 3:
        return False
    model = stack[0][0]
    labels = np.array(
        [
            [patch(ink, Spot(s.x, s.y, model.width, model.height), 0.55) for s in row]
            for row in stack
        ]
    )
    labels -= labels.mean(axis=(2, 3), keepdims=True)
    down, across = (np.median(np.abs(np.diff(labels, axis=n)).mean(axis=(2, 3))) for n in (0, 1))
    if max(down, across) > max(LABELS_DIFFER * min(down, across), 0.02):
        return bool(down > across)
    return len(stack) == len(DIGITS) and all(
        _is_ruled_above(*two, ink) for two in pairwise(stack[0])
    )


def _is_ruled_above(left: Spot, right: Spot, ink: Ink) -> bool:
    """Whether a stroke stands above the gap between two columns."""
    above = Spot((left.x + right.x) / 2, left.y - 3 * left.height, left.width / 2, 5 * left.height)
    strip = patch(ink, above)
    return bool((strip > np.median(strip) + TEXT_INK / 2).sum(axis=0).max() > 0.8 * left.height)


def _reading_order(stacks: list[Stack]) -> list[Stack]:
    """Sections from the top, and columns within them from the left."""
    if len(stacks) < 2:
        return stacks
    spans = np.array([centres_of([stack[0][0], stack[-1][-1]]) for stack in stacks])
    orders = np.argsort(spans[:, 0], axis=0, kind="stable").T
    across, down = (
        spans[order[1:], 0, axis] - np.maximum.accumulate(spans[order[:-1], 1, axis])
        for axis, order in enumerate(orders)
    )
    size = stacks[0][0][0].height
    in_columns = across.max() > size and down.max() < SECTION_GAP * size
    order, gaps = (orders[0], across) if in_columns else (orders[1], down)
    cut = int(gaps.argmax()) + 1
    first, second = ([stacks[index] for index in part] for part in (order[:cut], order[cut:]))
    return _reading_order(first) + _reading_order(second)
