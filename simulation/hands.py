"""How raters fill a form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from simulation import pens
from simulation.paper import Paper
from simulation.pens import Pen, Shape, Stroke
from simulation.truth import Truth
from templates.layout import Bubble, Field


@dataclass(frozen=True)
class Hand:
    """One rater's habits. Sizes are in bubble radii, and the last five are chances per field."""

    pen: Pen = pens.BALLPOINT
    shapes: tuple[Shape, ...] = (pens.filled,)
    size: float = 1.0
    aim: float = 0.08
    lightest: float = 1.0  # The least share of its full pressure that a mark gets.
    residue: float = 0.2  # The share of a mark that an eraser leaves.
    ruled_rows: int = 0
    erased: float = 0.0
    struck_out: float = 0.0
    doubled: float = 0.0
    skipped: float = 0.0
    dotted: float = 0.0


def _faded(pen: Pen, share: float) -> Pen:
    return replace(pen, opacity=pen.opacity * share)


# What each condition changes in a hand, at a severity where 1 is the bad end of ordinary.
HABITS: dict[str, Callable[[float], dict[str, Any]]] = {
    "pencil": lambda s: {"pen": pens.PENCIL},
    "faint pencil": lambda s: {"pen": _faded(pens.PENCIL, 0.5**s)},
    "heavy pencil": lambda s: {"pen": Pen(0.8, 0.85, 0.12), "size": 1 + 0.1 * s},
    "uneven pressure": lambda s: {"pen": pens.PENCIL, "lightest": 0.5**s},
    "ballpoint": lambda s: {"pen": pens.BALLPOINT},
    "felt pen": lambda s: {"pen": pens.FELT},
    "blue ink": lambda s: {"pen": pens.BLUE},
    "red ink": lambda s: {"pen": pens.RED},
    "ticks": lambda s: {"shapes": (pens.tick,), "aim": 0.14 * s},
    "crosses": lambda s: {"shapes": (pens.cross,), "aim": 0.18 * s},
    "strokes": lambda s: {"shapes": (pens.slash,), "aim": 0.14 * s},
    "half-filled": lambda s: {"shapes": (pens.half_filled,)},
    "overflowing": lambda s: {"size": 1 + 0.35 * s, "aim": 0.14 * s},
    "circled": lambda s: {"shapes": (pens.ring,), "aim": 0.1 * s},
    "mixed marks": lambda s: {"shapes": (pens.filled, pens.filled, pens.tick, pens.cross)},
    "erasures": lambda s: {"pen": pens.PENCIL, "erased": 0.12, "residue": min(0.25 * s, 0.6)},
    "struck out": lambda s: {"struck_out": 0.08 * s},
    "double marks": lambda s: {"doubled": 0.08 * s},
    "blank rows": lambda s: {"skipped": 0.3 * s},
    "blank form": lambda s: {"skipped": 1.0},
    "stray dots": lambda s: {"dotted": 0.2 * s, "skipped": 0.15},
    "line through a column": lambda s: {"ruled_rows": round(6 * s)},
}


def fill(paper: Paper, marks: Mapping[str, str], hand: Hand, rng: Generator) -> None:
    """Marks the fields, with the hand's slips, and notes in `paper.truth` what was meant."""
    ruled = _rule_a_column(paper, hand, rng)
    for field in paper.side.fields:
        if field.name not in ruled:
            value = "" if rng.random() < hand.skipped else marks.get(field.name, "")
            paper.truth[field.name] = _fill_field(paper, field, value, hand, rng)
            if value.isdigit() and field.bubbles[0].y < field.bubbles[-1].y:
                _write_digit(paper, field, value, hand.pen, rng)


def write(paper: Paper, area: str, lines: int, pen: Pen, rng: Generator) -> None:
    """Lines of handwriting in a named area."""
    corner, width, height = paper.area_mm(area)
    pitch = min(8.5, 0.75 * height)
    words: list[Stroke] = []
    for row in range(1, min(lines, int(height / pitch)) + 1):
        x, end = rng.uniform(3, 6), width * rng.uniform(0.6, 0.95)
        while x + (length := rng.uniform(6, 22)) < max(end, 29):
            words.append(pens.cursive(rng, corner + complex(x, row * pitch), length, pitch / 2))
            x += length + 3
    pens.draw(paper, words, pen, rng)


def strike_through(paper: Paper, area: str, pen: Pen, rng: Generator) -> None:
    """A line through the text in a named area."""
    corner, width, height = paper.area_mm(area)
    start = corner + 0.55j * height
    pens.draw(paper, [pens.line(rng, start, start + 0.6 * width)], pen, rng)


def _fill_field(paper: Paper, field: Field, value: str, hand: Hand, rng: Generator) -> Truth:
    labels = value.split("|") if value else []
    if unknown := set(labels) - {bubble.label for bubble in field.bubbles}:
        raise ValueError(f"{field.name} has no bubble {unknown.pop()}.")
    others = [bubble for bubble in field.bubbles if bubble.label not in labels]
    corrected = False
    if others:
        other = others[rng.integers(len(others))]
        corrected = bool(labels) and _mark_and_cancel(paper, field, other, hand, rng)
        if labels and not corrected and rng.random() < hand.doubled:
            labels.append(other.label)
        elif rng.random() < hand.dotted:
            _mark(paper, field, other, replace(hand, shapes=(pens.dot,), aim=0.5), rng)
    meant = [bubble for bubble in field.bubbles if bubble.label in labels]
    for bubble in meant:
        _mark(paper, field, bubble, hand, rng)
    value = "|".join(bubble.label for bubble in meant)
    return Truth(value, "double" if len(meant) > 1 else "corrected" if corrected else "plain")


def _mark_and_cancel(paper: Paper, field: Field, wrong: Bubble, hand: Hand, rng: Generator) -> bool:
    if rng.random() < hand.erased:
        share = hand.residue * rng.uniform(0.4, 1)
        smear = replace(_faded(hand.pen, share), width_mm=2 * hand.pen.width_mm)
        _mark(paper, field, wrong, replace(hand, pen=smear), rng)
        return True
    if rng.random() < hand.struck_out:
        _mark(paper, field, wrong, replace(hand, shapes=(pens.filled,)), rng)
        _mark(paper, field, wrong, replace(hand, shapes=(pens.cross, pens.slash), size=1.5), rng)
        return True
    return False


def _mark(paper: Paper, field: Field, bubble: Bubble, hand: Hand, rng: Generator) -> None:
    across, down = (side / 2 * paper.mm_per_unit for side in field.bubble_size)
    # However careless, a hand puts the middle of its mark inside the bubble.
    miss = complex(*np.clip(rng.normal(0, hand.aim, 2), -0.6, 0.6))
    shape = hand.shapes[rng.integers(len(hand.shapes))]
    strokes = [stroke * hand.size + miss for stroke in shape(rng)]
    centre = paper.mm(bubble.x, bubble.y)
    pen = hand.pen if hand.lightest == 1 else _faded(hand.pen, rng.uniform(hand.lightest, 1))
    pens.draw(paper, [centre + s.real * across + 1j * s.imag * down for s in strokes], pen, rng)


def _write_digit(paper: Paper, column: Field, digit: str, pen: Pen, rng: Generator) -> None:
    """In the box above an ID's column."""
    first, second = (paper.mm(bubble.x, bubble.y) for bubble in column.bubbles[:2])
    middle = first - 1.17 * (second - first)
    pens.draw(paper, [middle + 2 * pens.numeral(rng, int(digit))], pen, rng)


def _rule_a_column(paper: Paper, hand: Hand, rng: Generator) -> set[str]:
    """Gives several rows the same answer with one line, and returns their names."""
    rows = [f for f in paper.side.fields if f.bubbles[0].y == f.bubbles[-1].y and f.bubbles[1:]]
    if not (hand.ruled_rows and rows):
        return set()
    first = rng.integers(max(1, len(rows) - hand.ruled_rows))
    place = rng.integers(len(rows[first].bubbles))
    top = rows[first].bubbles[place]
    crossed = {
        row.name: bubble
        for row in rows[first : first + hand.ruled_rows]
        for bubble in row.bubbles
        if abs(bubble.x - top.x) < 1
    }
    start, end = paper.mm(top.x, top.y), paper.mm(top.x, max(b.y for b in crossed.values()))
    pens.draw(paper, [pens.line(rng, start - 1.5j, end + 1.5j)], hand.pen, rng)
    paper.truth.update({name: Truth(bubble.label, "ruled") for name, bubble in crossed.items()})
    return set(crossed)
