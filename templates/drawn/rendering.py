"""From shapes in millimetres to paper, and to a reference image with positions in its pixels."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typst
from PIL import Image

from templates.drawn.canvas import HEIGHT, WIDTH, Canvas, Shape, Text
from templates.drawn.sheet import CELL, CORNER_SIZE, CORNERS, FIRST_CELL
from templates.errors import TemplateError
from templates.layout import SIDE_NAMES, Area, Bubble, Field, Grey, Side
from templates.typesetting import FONT, missing_characters, typeset, typeset_pictures

LAYOUT = Path(__file__).with_name("shapes.typ")
MM_PER_INCH = 25.4
PAPERS = {"letter": (215.9, 279.4), "a4": (210.0, 297.0)}
# As fine as the reader works.
REFERENCE_DPI = 150

Pages = Sequence[Sequence[Shape]]


@dataclass(frozen=True)
class Paper:
    """A page's width and height, and the place of the printed frame's corner on it."""

    size: tuple[float, float]
    origin: tuple[float, float]


def paper_named(name: str) -> Paper:
    if name.lower() not in PAPERS:
        raise TemplateError(f"There is no paper {name!r}; choose letter or a4.")
    width, height = PAPERS[name.lower()]
    return Paper((width, height), ((width - WIDTH) / 2, (height - HEIGHT) / 2))


def render_pdf(pages: Pages, paper: Paper, title: str, blank: bytes = b"", sides: int = 0) -> bytes:
    """`blank` is a PDF whose `sides` lie under the pages in turn, typeset and stored only once."""
    _check_fonts(pages)
    data = _data(pages, paper) | {"title": title, "blank": list(blank), "sides": sides}
    with _overflow_named():
        return typeset(LAYOUT, data)


def render_pictures(pages: Pages, paper: Paper, dpi: float) -> list[Grey]:
    with _overflow_named():
        files = typeset_pictures(LAYOUT, _data(pages, paper), ppi=dpi)
    return [np.array(Image.open(io.BytesIO(file)).getchannel("G")) for file in files]


def _data(pages: Pages, paper: Paper) -> dict[str, object]:
    return {"title": "", "sides": 0, "font": FONT, "paper": paper, "pages": pages}


def _check_fonts(pages: Pages) -> None:
    for shapes in pages:
        for shape in shapes:
            if isinstance(shape, Text) and (missing := missing_characters(shape.text)):
                raise TemplateError(
                    f"no font on this computer has {missing!r} in {shape.text!r}; "
                    "install one that does, such as Noto Sans, or spell it otherwise."
                )


@contextmanager
def _overflow_named() -> Iterator[None]:
    try:
        yield
    except typst.TypstError as error:
        if not error.message.startswith("panicked with: "):
            raise
        text = " ".join(error.message.removeprefix("panicked with: ").strip('"').split())
        raise TemplateError(f"the text {text[:60]!r} is too long to print; shorten it.") from None


def drawn_sides(
    pages: list[Canvas], paper: str = "letter", dpi: float = REFERENCE_DPI
) -> tuple[Side, ...]:
    pictures = render_pictures([page.shapes for page in pages], paper_named(paper), dpi)
    return placed_sides(pages, pictures, paper, dpi)


def placed_sides(
    pages: list[Canvas], pictures: list[Grey], paper: str = "letter", dpi: float = REFERENCE_DPI
) -> tuple[Side, ...]:
    """The sides, given their pictures on this paper at this resolution."""
    scale = dpi / MM_PER_INCH
    left, top = paper_named(paper).origin

    def point(x: float, y: float) -> tuple[float, float]:
        # The paper's edge is half a pixel before the first pixel's centre.
        return (left + x) * scale - 0.5, (top + y) * scale - 0.5

    def area(at: Area, shift: float = 0.0) -> Area:
        return Area(*point(at.x + shift, at.y), at.width * scale, at.height * scale)

    def field(drawn: Field) -> Field:
        bubbles = tuple(Bubble(b.label, *point(b.x, b.y)) for b in drawn.bubbles)
        width, height = drawn.bubble_size
        return Field(drawn.name, bubbles, (width * scale, height * scale))

    return tuple(
        Side(
            name,
            picture,
            reference_is_blank=True,
            fields=tuple(map(field, page.fields)),
            areas={name: area(at) for name, at in page.areas.items()},
            corner_marks=tuple(point(x, y) for x, y in CORNERS),
            corner_mark_size=CORNER_SIZE * scale,
            identity=tuple(
                (area(FIRST_CELL, place * CELL), cell == "1")
                for place, cell in enumerate(page.identity)
            ),
        )
        for name, page, picture in zip(SIDE_NAMES, pages, pictures, strict=False)
    )
