"""How the rater of one sheet usually marks."""

from dataclasses import dataclass

import numpy as np

from scanner.arrays import Floats, quantile
from scanner.bubbles import Bubbles
from scanner.ink import Ink

# With less darkness than this, only a sharp stroke is a mark.
FAINTEST_MARK = 0.07
# In bubble radii: a stroke crosses at least half the bubble.
SHORTEST_STROKE = 1.0

# A sheet is judged as if it also had three marks of ordinary pencil, so that a smudge or two on
# a blank form cannot pass for a light hand.
_ORDINARY_FILL, _ORDINARY_TONE, _ORDINARY_MARKS = 0.35, 0.5, 3
# No hand is taken to be paler than this: the other side of the paper can show as much.
_PALEST_HAND = 0.2
# A filled bubble has more than this share of its tone as mean darkness, and a cross less.
_SOLID = 0.65


@dataclass(frozen=True)
class Hand:
    """The usual mark's fill, tone and `spill` outside its bubble, and the empty bubbles' scatter.

    `crosses` is true where nearly every lone mark is made of strokes.
    """

    fill: float
    tone: float
    spill: float
    crosses: bool
    noise: float


def usual_hand(ink: Ink, bubbles: Bubbles) -> Hand:
    fill, shapes = ink.fill, ink.shapes
    light = fill[fill <= FAINTEST_MARK]
    is_likely = (fill > FAINTEST_MARK) & (shapes.length > SHORTEST_STROKE) & (shapes.line_ends < 2)
    marks = is_likely & (fill == np.maximum.reduceat(fill, bubbles.starts)[bubbles.fields])
    lone = is_likely & (bubbles.count(is_likely) == 1)[bubbles.fields]
    strokes = np.count_nonzero(fill[lone] < _SOLID * shapes.tone[lone])

    def usual(values: Floats, ordinary: float) -> float:
        return quantile(np.append(values[marks], [ordinary] * _ORDINARY_MARKS), 0.5)

    return Hand(
        fill=usual(fill, _ORDINARY_FILL),
        tone=max(_PALEST_HAND, usual(shapes.tone, _ORDINARY_TONE)),
        spill=usual(ink.halo.mean(axis=1), 0),
        crosses=bool(strokes >= max(5, 0.9 * np.count_nonzero(lone))),
        noise=(quantile(light, 0.84) - quantile(light, 0.16)) / 2,
    )
