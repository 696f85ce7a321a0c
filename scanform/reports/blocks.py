"""The parts that reports are made of. `document.typ` sets each kind; all text stays text."""

from collections.abc import Sequence

from msgspec import Struct

from scanform.charts.plots import Plot


class _Tagged(Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Heading(_Tagged, frozen=True):
    text: str
    on_new_page: bool = False


class Paragraph(_Tagged, frozen=True):
    text: str


class Note(_Tagged, frozen=True):
    """Small print."""

    text: str


class Notice(_Tagged, frozen=True):
    """Something that the reader must not miss."""

    text: str


class Bullets(_Tagged, frozen=True):
    items: Sequence[str]


class Tile(Struct, frozen=True):
    label: str
    value: str
    detail: str = ""


class Tiles(_Tagged, frozen=True):
    """The headline figures; the first stands out."""

    tiles: Sequence[Tile]


class Figure(_Tagged, frozen=True):
    plot: Plot
    height_points: float = 125


class Table(_Tagged, frozen=True):
    """`columns` has a letter for each: l short text, w wide, W wider, r figures."""

    columns: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class ComparedRow(Struct, frozen=True):
    """A mean beside the class's. `own_at` and `class_at` place them on the scale, from 0 to 1."""

    text: str
    own: str
    of_class: str
    ratings: str
    own_at: float | None
    class_at: float | None
    is_category: bool = False


class Comparison(_Tagged, frozen=True):
    heading: str
    scale_ends: tuple[str, str]
    rows: Sequence[ComparedRow]


class Quote(_Tagged, frozen=True):
    text: str


class Picture(_Tagged, frozen=True):
    svg: str


class Columns(_Tagged, frozen=True):
    columns: Sequence[Sequence["Block"]]


Block = (
    Heading
    | Paragraph
    | Note
    | Notice
    | Bullets
    | Tiles
    | Figure
    | Table
    | Comparison
    | Quote
    | Picture
    | Columns
)


class Section(Struct, frozen=True):
    """Pages under one letterhead. `status` says whether the results are provisional or issued."""

    school: str
    logo: str | None
    paper: str
    kind: str
    title: str
    subtitle: str
    status: str
    provisional: bool
    blocks: Sequence[Block]
