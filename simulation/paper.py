"""One side of a simulated sheet, as it is printed, filled, worn and scanned."""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from simulation.pixels import Pixels, in_colour, in_grey
from simulation.truth import Truth
from templates.layout import Side, SideName, Template
from templates.loading import load_template
from templates.printing import Prefill, print_sheets

MM_PER_INCH = 25.4
LETTER_MM = 215.9 + 279.4j


@dataclass
class Paper:
    """Grey or RGB pixels, with what they truly say.

    Places are millimetres as complex x + iy. Those of the form hold until a device moves the page.
    """

    pixels: Pixels
    dpi: float
    side: Side
    truth: dict[str, Truth] = field(default_factory=dict)
    stated_dpi: tuple[float, float] | None = None
    one_bit: bool = False

    @property
    def pixels_per_mm(self) -> float:
        return self.dpi / MM_PER_INCH

    @property
    def mm_per_unit(self) -> float:
        """The size of a pixel of the form's reference image, which shows a Letter page."""
        return LETTER_MM.real / int(self.side.reference.shape[1])

    def mm(self, x: float, y: float) -> complex:
        """Where a point of the reference image is. The print is centred on any paper."""
        size = complex(*self.pixels.shape[1::-1]) / self.pixels_per_mm
        return complex(x + 0.5, y + 0.5) * self.mm_per_unit + (size - LETTER_MM) / 2

    def area_mm(self, name: str) -> tuple[complex, float, float]:
        """A named area's corner, width and height."""
        at = self.side.areas[name]
        return self.mm(at.x, at.y), at.width * self.mm_per_unit, at.height * self.mm_per_unit

    def stain(self, left: int, top: int, cover: NDArray[Any], colour: tuple[int, int, int]) -> None:
        """Lays ink over a patch of pixels; `cover` runs from 0 to 1."""
        if max(colour) - min(colour) > 20:
            self.pixels = in_colour(self.pixels)
        cover = cover[max(0, -top) :, max(0, -left) :]
        patch = self.pixels[max(0, top) :, max(0, left) :][: cover.shape[0], : cover.shape[1]]
        cover = cover[: patch.shape[0], : patch.shape[1]]
        absorbed = 1 - np.array(colour, np.float32) / 255
        lost = cover[..., None] * absorbed if patch.ndim == 3 else cover * absorbed[1]
        patch[:] = patch * (1 - lost)

    def cover(self, where: Pixels, shade: int) -> None:
        """Hides the paper wherever a mask is set, and notes which fields that touches."""
        self.pixels[where > 0] = shade
        for entry in self.side.fields:
            reach = round(max(entry.bubble_size) * self.mm_per_unit * self.pixels_per_mm)
            centres = [self.mm(b.x, b.y) * self.pixels_per_mm for b in entry.bubbles]
            places = [(round(centre.imag), round(centre.real)) for centre in centres]
            truth = self.truth[entry.name]
            if any(_around(where, place, reach // 3).all() for place in places):
                self.truth[entry.name] = Truth(truth.value, "hidden")
            elif truth.kind == "plain" and any(_around(where, p, reach).any() for p in places):
                self.truth[entry.name] = Truth(truth.value, "grazed")


@cache
def template_named(name: str | Path) -> Template:
    return load_template(name)


def printed(
    template: str | Path, side: SideName, prefill: Prefill | None, size: str, dpi: float
) -> Paper:
    """A side of the PDF that a school would print."""
    sides = template_named(template).sides
    index = [each.name for each in sides].index(side)
    pixels = _rendered(template, index, prefill, size, dpi).copy()
    return Paper(pixels, dpi, sides[index], stated_dpi=(dpi, dpi))


@lru_cache(8)
def _rendered(
    template: str | Path, index: int, prefill: Prefill | None, size: str, dpi: float
) -> Pixels:
    with pdfium.PdfDocument(print_sheets(template, [prefill] if prefill else [], size)) as pdf:
        # PDFium rounds the size up, which must not add a pixel to an exact one.
        bitmap = pdf[index].render(scale=dpi / 72 - 1e-6)
        return in_grey(bitmap.to_numpy())


def _around(mask: Pixels, place: tuple[int, int], reach: int) -> Pixels:
    row, column = place
    return mask[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1]
