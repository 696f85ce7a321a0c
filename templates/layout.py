"""Where a form's bubbles lie on the paper.

Positions are pixels of a side's reference image: x to the right, y down, and the centre of the
top-left pixel at (0, 0).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from templates.form import Form

# Shape (rows, columns); 0 is black and 255 white.
Grey = NDArray[np.uint8]
SideName = Literal["front", "back"]
SIDE_NAMES: tuple[SideName, ...] = ("front", "back")

# `Side.identity` is one row of cells, from the left; True is black. The first cell is always black
# and the last always white, so no row is its own mirror image. Those between are, in order: the
# side (1010 front, 0101 back), a digest of the form's name, and a digest of its version (wording
# and geometry). Half of each part is black. Two versions of a form differ only in the last part.
IDENTITY_SIDE = slice(1, 5)
IDENTITY_NAME = slice(5, 21)
IDENTITY_VERSION = slice(21, 47)
IDENTITY_CELLS = 48


@dataclass(frozen=True)
class Bubble:
    """The centre of one bubble or box."""

    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Field:
    """The bubbles of one item, ID column or tick box."""

    name: str
    bubbles: tuple[Bubble, ...]
    bubble_size: tuple[float, float]


@dataclass(frozen=True)
class Area:
    """A rectangle, from its top-left corner."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Side:
    """One printed side.

    `areas` may hold `code`, `student_name` and `rater_name` (filled by the printer on pre-filled
    sheets), and `comments` and `signature` (filled by hand). `corner_marks` are the centres of the
    solid squares on forms that we draw, clockwise from the top left. `identity` is the printed
    pattern of cells that tells this form, version and side from any other.
    """

    name: SideName
    reference: Grey
    reference_is_blank: bool
    fields: tuple[Field, ...]
    areas: dict[str, Area]
    corner_marks: tuple[tuple[float, float], ...] = ()
    corner_mark_size: float = 0.0
    identity: tuple[tuple[Area, bool], ...] = ()


@dataclass(frozen=True, eq=False)
class Template:
    """A form and its sides, front first. `key` changes whenever either does."""

    key: str
    form: Form
    sides: tuple[Side, ...]
