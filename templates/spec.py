"""The template file, `template.toml`, as typed values.

A file with a `[front]` describes a form printed elsewhere. One without is laid out and drawn here.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from templates.errors import TemplateError
from templates.form import Role

FILE_NAME = "template.toml"
FORMAT = 1
# Several times what fits on a page, so that a slip such as q1..2000000 is refused at once.
MOST_FIELDS = 2000

# Bounds also keep out nan and inf, which TOML allows.
Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Length = Annotated[float, Meta(gt=0, le=1e6)]
Point = tuple[Number, Number]
Size = tuple[Length, Length]
Rectangle = tuple[Number, Number, Length, Length]
# A range such as "q1..20", or every name in a list.
Names = str | list[str]
AreaName = Literal["code", "student_name", "rater_name", "comments", "signature"]

T = TypeVar("T")


class Table(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt key is an error: ignored, it could change a score in silence."""


class OptionSpec(Table):
    label: str
    value: Number | None = None
    meaning: str = ""
    # For a label such as "9" that stands for "not observed".
    no_value: bool = False


class ScaleSpec(Table):
    options: Annotated[list[OptionSpec], Meta(min_length=1)]
    title: str = ""
    legend: bool = True


class ItemGroup(Table):
    """Items that share a heading, a scale and a role."""

    category: str = ""
    scale: str = ""
    role: Role = "scored"
    names: Names = []
    rows: list[str] = []


class Block(Table):
    """Fields with the same options: a regular grid from `first`, or each one's `centres`."""

    fields: Names
    options: Annotated[list[str], Meta(min_length=1, max_length=200)]
    first: Point | None = None
    option_step: Point | None = None
    field_step: Point | None = None
    centres: list[list[Point]] = []
    bubble_size: Size | None = None


class Marks(Table):
    """The corner squares and identity cells on a picture of a form that was drawn here."""

    corners: tuple[Point, Point, Point, Point]
    corner_size: Length
    first_cell: Rectangle
    cell_step: Length
    cells: Annotated[str, Meta(pattern=r"\A[01]{48}\Z")]


class SideSpec(Table):
    reference: str
    reference_is_blank: bool
    bubble_size: Size
    areas: dict[AreaName, Rectangle] = {}
    marks: Marks | None = None
    blocks: list[Block] = []


class Spec(Table):
    format: int
    name: str
    title: str = ""
    instructions: list[str] = []
    comments: str = ""
    ids: dict[str, Annotated[int, Meta(ge=1, le=20)]] = {}
    boxes: dict[str, str] = {}
    scales: dict[str, ScaleSpec] = {}
    items: list[ItemGroup] = []
    front: SideSpec | None = None
    back: SideSpec | None = None

    @property
    def sides(self) -> list[SideSpec]:
        """Front first. Empty for a form that is drawn here."""
        return [side for side in (self.front, self.back) if side]


def parse_spec(data: bytes) -> Spec:
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise TemplateError("it is not UTF-8 text; save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise TemplateError(f"it is not valid TOML ({error}); correct that line.") from None
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise TemplateError(f"format {version} is newer than this scanform knows; upgrade it.")
    if version != FORMAT:
        raise TemplateError(f"it does not name its format; begin it with `format = {FORMAT}`.")
    return convert(document, Spec)


def convert(document: Any, kind: type[T]) -> T:
    """Checks parsed TOML or JSON against a type, and says where it differs."""
    try:
        return msgspec.convert(document, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        # People count from 1.
        problem = re.sub(r"\[(\d+)\]", lambda index: f" no. {int(index[1]) + 1}", str(error))
        problem = " ".join(problem.replace("$.", "").replace(" - at ", ", at ").split())
        raise TemplateError(f"{problem[0].lower()}{problem[1:]}; correct that entry.") from None


def expand(names: Names) -> list[str]:
    """`"q1..3"` is q1, q2 and q3. Any other text is one name."""
    if isinstance(names, list):
        return names
    run = re.fullmatch(r"(.*?)([0-9]{1,9})\.\.([0-9]{1,9})", names)
    if not run:
        return [names]
    numbers = range(int(run[2]), int(run[3]) + 1)
    if not 0 < len(numbers) <= MOST_FIELDS:
        raise TemplateError(f"{names!r} must count upwards, through at most {MOST_FIELDS} names.")
    return [f"{run[1]}{number}" for number in numbers]


def abbreviate(names: list[str]) -> Names:
    """The shortest way to write these names for `expand`."""
    start = re.fullmatch(r"(.*?)([0-9]{1,8})", names[0])
    if start and 1 < len(names) <= MOST_FIELDS:
        run = f"{names[0]}..{int(start[2]) + len(names) - 1}"
        return run if expand(run) == names else names
    return names[0] if len(names) == 1 and ".." not in names[0] else names


def check_names(names: Iterable[str], what: str) -> None:
    """Names and labels become cells of tables, where `|` joins marks and `?` is a doubt."""
    for name, count in Counter(names).items():
        if name in ("", "?") or name != name.strip() or "|" in name or not name.isprintable():
            raise TemplateError(
                f"{name!r} cannot be {what}; use plain text, with no `|`, lone `?` or outer space."
            )
        if count > 1:
            raise TemplateError(f"{name!r} is {what} {count} times; give each its own.")
