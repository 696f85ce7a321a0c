"""Seeded scans of our forms, filled as hands do and degraded as scanners and phones do.

sheet = Sheet(student="100000001", rater="200001", rotation="2601", marks={"q1": "5"})
save(folder / "a.pdf", scan(sheet), scan(sheet, side="back"))
save(folder / "b.jpg", scan(sheet, "pencil", "phone photo", dpi=300, seed=2))
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from PIL import Image

from simulation import devices, hands, wear
from simulation.hands import HABITS, Hand
from simulation.paper import Paper, printed, template_named
from simulation.truth import Truth
from templates.form import TICKED, Form
from templates.layout import SideName
from templates.printing import Prefill

# In the order in which they befall a sheet: before it is filled, and after.
_BEFORE: dict[str, devices.Effect] = {"unprinted": wear.unprinted, "colour drop-out": wear.drop_out}
_AFTER: dict[str, devices.Effect] = {
    "show-through": wear.show_through,
    "clipped": wear.clipped,
    "folded corner": wear.folded_corner,
    "torn corner": wear.torn_corner,
    "punched holes": wear.punched_holes,
    "sticky note": wear.sticky_note,
    "A4 on Letter": devices.a4_on_letter,
    "shrunk": devices.shrunk,
    "photocopy": wear.photocopy,
    "feeder slip": devices.feeder_slip,
    "curl": devices.curl,
    "skew": devices.skew,
    "office scanner": devices.office_scanner,
    "phone photo": devices.phone_photo,
    "shadow": devices.shadow,
    "glare": devices.glare,
    "streaks": devices.streaks,
    "out of focus": devices.out_of_focus,
    "washed out": devices.washed_out,
    **{f"{dpi} dpi": devices.resolution(dpi) for dpi in (100, 150, 200, 600)},
    "noise": devices.noise,
    "fax": devices.fax,
    "1-bit": devices.one_bit,
    "dithered": devices.dithered,
    "heavy compression": devices.heavy_compression,
    "quarter turn": devices.quarter_turn,
    "mirrored": devices.mirrored,
    "missing dpi": devices.missing_dpi,
    "false dpi": devices.false_dpi,
}
MARK_CONDITIONS = tuple(HABITS)
PAGE_CONDITIONS = (*_BEFORE, *_AFTER, "A4")


@dataclass(frozen=True)
class Sheet:
    """What a rater means to hand in.

    IDs are bubbled from the left, and a space skips a column. `marks` gives any other field its
    label, or several joined by `|`. `struck_names` may hold `student_name` and `rater_name`.
    """

    student: str = ""
    rater: str = ""
    rotation: str = ""
    marks: Mapping[str, str] = field(default_factory=dict)
    template: str | Path = "uams"
    prefill: Prefill | None = None
    struck_names: tuple[str, ...] = ()
    comment_lines: int = 0
    signed: bool = True
    station: str = ""


@dataclass(frozen=True, eq=False)
class Scan:
    """A picture, the resolution that its file will state, and the truth of each field."""

    image: Image.Image
    stated_dpi: tuple[float, float] | None
    truth: dict[str, Truth]


def scan(
    sheet: Sheet,
    *conditions: str,
    side: SideName = "front",
    dpi: float = 150,
    severity: float = 1.0,
    seed: int = 0,
) -> Scan:
    """One side of a sheet under the named conditions. With none it is neat, flat and quick.

    The severity is the first condition's: 1 is the bad end of what an office sees, and 3 is mostly
    beyond use. The same seed and hand give the same ink whatever befalls the page, as when paper
    is scanned again.
    """
    if unknown := set(conditions) - {*MARK_CONDITIONS, *PAGE_CONDITIONS}:
        raise ValueError(f"There is no condition {unknown.pop()!r}.")
    ink, chance = np.random.default_rng(seed).spawn(2)
    size = "a4" if {"A4", "A4 on Letter"} & set(conditions) else "letter"
    paper = printed(sheet.template, side, sheet.prefill, size, dpi)
    severities = dict.fromkeys(conditions, 1.0) | dict.fromkeys(conditions[:1], severity)
    hand = Hand()
    for name in conditions:
        if name in HABITS:
            hand = replace(hand, **HABITS[name](severities[name]))

    def undergo(effects: dict[str, devices.Effect]) -> None:
        for name, effect in effects.items():
            if name in conditions:
                effect(paper, severities[name], chance)

    undergo(_BEFORE)
    _fill(paper, sheet, hand, ink)
    undergo(_AFTER)
    image = Image.fromarray(paper.pixels)
    if paper.one_bit:
        image = image.convert("1", dither=Image.Dither.NONE)
    return Scan(image, paper.stated_dpi, paper.truth)


def blank_page(dpi: int = 150) -> Scan:
    """Letter paper with nothing on it."""
    return Scan(Image.new("L", (round(8.5 * dpi), 11 * dpi), 250), (dpi, dpi), {})


def random_sheet(seed: int, template: str | Path = "uams") -> Sheet:
    """Every ID in full, nine items in ten marked, and now and then a box."""
    rng = np.random.default_rng([seed, 1])
    form = template_named(template).form
    marks = {column: str(rng.integers(10)) for grid in form.ids for column in grid.columns}
    marks |= {box.name: TICKED for box in form.boxes if rng.random() < 0.1}
    for item in form.items:
        if rng.random() < 0.9:
            marks[item.name] = item.scale.options[rng.integers(len(item.scale.options))].label
    return Sheet(marks=marks, template=template)


def save(path: Path, *scans: Scan, quality: int = 80) -> Path:
    """Writes a file as a scanner would, in the format that its extension names.

    A PDF holds one full-page picture a page: JPEG, or CCITT for 1-bit scans.
    """
    first, *rest = (each.image for each in scans)
    options: dict[str, Any] = {"dpi": scans[0].stated_dpi} if scans[0].stated_dpi else {}
    one_bit = all(each.image.mode == "1" for each in scans)
    if path.suffix.lower() in (".tif", ".tiff"):
        options["compression"] = "group4" if one_bit else "tiff_adobe_deflate"
    elif not any(each.image.mode == "1" for each in scans):
        options["quality"] = quality
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without dates, the same scans always give the same bytes.
    first.save(
        path,
        save_all=bool(rest),
        append_images=rest,
        compress_level=1,
        title=None,
        creationDate=None,
        modDate=None,
        **options,
    )
    return path


def _fill(paper: Paper, sheet: Sheet, hand: Hand, rng: Generator) -> None:
    form = template_named(sheet.template).form
    hands.fill(paper, _id_marks(sheet, form) | dict(sheet.marks), hand, rng)
    areas = paper.side.areas
    for name in sheet.struck_names:
        if name in areas:
            hands.strike_through(paper, name, hand.pen, rng)
    if sheet.comment_lines and "comments" in areas:
        hands.write(paper, "comments", sheet.comment_lines, hand.pen, rng)
    if sheet.signed and "signature" in areas:
        hands.write(paper, "signature", 1, hand.pen, rng)


def _id_marks(sheet: Sheet, form: Form) -> dict[str, str]:
    marks = {}
    for grid in form.ids:
        number: str = getattr(sheet, grid.name, "")
        for column, digit in zip(grid.columns, number.ljust(grid.digits), strict=True):
            marks[column] = digit.strip()
    return marks
