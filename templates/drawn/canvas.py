"""One side of a form as shapes to draw, with the places that the reader needs.

Lengths are millimetres from the top left of the printed frame, and type sizes are points.
"""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from templates.layout import Area, Bubble, Field

# The frame is centred on the paper. It leaves 9 mm beside it on A4 and 10.7 mm above it on Letter.
WIDTH = 192.0
HEIGHT = 258.0
BUBBLE = 4.0
# From centre to centre. The paper between bubbles keeps an overflowing mark out of the next one.
PITCH = 5.5

Align = Literal["left", "center", "right"]


class Text(Struct, tag=True):
    """Text that shrinks to fit its rectangle. `ink` runs from 0, black, to 255."""

    at: Area
    text: str
    size: float = 8.5
    bold: bool = False
    align: Align = "left"
    top: bool = False
    ink: int = 0


class Solid(Struct, tag=True):
    at: Area
    ink: int = 0


class Outline(Struct, tag=True):
    at: Area


class Ring(Struct, tag=True):
    at: Area
    label: str


class Code(Struct, tag=True):
    at: Area
    svg: str


Shape = Text | Solid | Outline | Ring | Code


@dataclass
class Canvas:
    shapes: list[Shape] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    areas: dict[str, Area] = field(default_factory=dict)
    identity: str = ""

    def draw(self, *shapes: Shape) -> None:
        self.shapes += shapes

    def rule(self, x: float, y: float, length: float, weight: float = 0.15, ink: int = 0) -> None:
        self.draw(Solid(Area(x, y - weight / 2, length, weight), ink))

    def bubbles(self, name: str, bubbles: list[Bubble]) -> None:
        self.fields.append(Field(name, tuple(bubbles), (BUBBLE, BUBBLE)))
        for bubble in bubbles:
            # A longer label is printed above its column instead.
            label = bubble.label if len(bubble.label) <= 2 else ""
            self.draw(Ring(square(bubble.x, bubble.y, BUBBLE), label))


def square(x: float, y: float, size: float) -> Area:
    """The square with this centre."""
    return Area(x - size / 2, y - size / 2, size, size)
