"""Fills the forms that scanform printed for a simulated rotation, and scans them."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from numpy.random import Generator
from PIL import Image, ImageDraw

from simulation import devices
from simulation.paper import Paper, template_named
from simulation.pixels import Pixels
from simulation.scans import Scan, Sheet, blank_page, save, scan
from simulation.school.batches import Batch, Leaf
from simulation.school.stamps import stamp
from simulation.school.year import Evaluation
from templates.form import MIDPOINT, NO_COMMENTS, TICKED, TOO_LITTLE_CONTACT

DPI = 150
JPEG_QUALITY = 60
# Names and codes are printed above this line, in points; the rest is the blank form.
HEADER = 168
# A rater keeps to one way of marking.
HANDS = (*["ballpoint"] * 4, "pencil", "felt pen", "crosses", "ticks")
# The share of pages that are askew and noisy, as every rescan is. Neat ones are quicker to make.
ROUGH = 0.1


class Printout:
    """A rotation's pre-filled PDF, with the page that each sheet was written on."""

    def __init__(self, pdf: Path, sheets: Sequence[Evaluation], rng: Generator) -> None:
        self.pdf = pdfium.PdfDocument(pdf.read_bytes())
        unused = defaultdict(list)
        for page in range(0, len(self.pdf), 2):
            sides = {"front": self.pdf[page], "back": self.pdf[page + 1]}
            text = sides["front"].get_textpage().get_text_range()
            unused[tuple(re.findall(r"Simulated \w+ \d+ \((\d+)\)", text))].append(sides)
        own = [s for s in sheets if not s.is_extra and s.mishap != "borrowed form"]
        self.owner = {sheet: sheet for sheet in own}
        self._pages = {sheet: unused[_printed_ids(sheet)].pop() for sheet in own}
        for sheet in sheets:
            if sheet.mishap == "borrowed form":
                # Unless its owner never returned it, this is a photocopy, with the same serial.
                others = [other for other in own if other.student != sheet.student]
                self.owner[sheet] = others[rng.integers(len(others))]

    def header(self, sheet: Evaluation, side: str) -> Pixels:
        page = self._pages[self.owner[sheet]][side]
        below = (0, page.get_height() - HEADER, 0, 0)
        return np.array(
            page.render(DPI / 72 - 1e-6, crop=below, grayscale=True).to_numpy()
        ).squeeze()


def write_scans(
    batches: Sequence[Batch], sheets: Sequence[Evaluation], forms: Path, folder: Path
) -> None:
    """One rotation's files. `forms` is what was printed for it."""
    prefilled = sheets[0].rotation.clerkship.printed
    printout = (
        Printout(forms, sheets, np.random.default_rng(_seed(sheets[0]))) if prefilled else None
    )
    for batch in batches:
        pages = [
            _page(leaf, leaf.sheet, printout) if leaf.sheet else _letter(batch)
            for leaf in batch.leaves
        ]
        save(folder / batch.name, *pages, quality=JPEG_QUALITY)
    if printout:
        printout.pdf.close()


def doubled_item(sheet: Evaluation) -> str:
    """The item that has a second mark, if any."""
    marked = [name for name, label in sheet.marks.items() if label]
    return marked[_seed(sheet) % len(marked)] if sheet.mishap == "double mark" else ""


def _seed(sheet: Evaluation) -> int:
    return zlib.crc32(
        f"{sheet.rotation.name} {sheet.student} {sheet.rater} {sheet.mishap}".encode()
    )


def _printed_ids(sheet: Evaluation) -> tuple[str, ...]:
    return tuple(getattr(sheet, role) for role in sheet.rotation.clerkship.printed)


def _page(leaf: Leaf, sheet: Evaluation, printout: Printout | None) -> Scan:
    assert leaf.side != "letter"
    owner = printout.owner.get(sheet) if printout else None
    hand = HANDS[int(sheet.rater) % len(HANDS)]
    marks, handwriting = _as_written(sheet, owner)
    written = scan(handwriting, hand, side=leaf.side, dpi=DPI, seed=_seed(sheet))
    side = template_named(sheet.rotation.clerkship.template).sides[leaf.side == "back"]
    paper = Paper(np.array(written.image), DPI, side)
    stamp(paper, marks, hand, np.random.default_rng(_seed(sheet)))
    if printout and owner:
        header = printout.header(sheet, leaf.side)
        np.minimum(paper.pixels[: len(header)], header, out=paper.pixels[: len(header)])
    chance = np.random.default_rng([_seed(sheet), leaf.again, leaf.side == "back"])
    if leaf.again or chance.random() < ROUGH:
        devices.office_scanner(paper, 1, chance)
    if leaf.mishap == "upside down":
        paper.pixels = paper.pixels[::-1, ::-1]
    if leaf.mishap == "unreadable" and leaf.side == "front":
        # The feeder jammed, and drew one line of the sheet down the rest of the page.
        paper.pixels[len(paper.pixels) // 4 :] = paper.pixels[len(paper.pixels) // 4]
    return Scan(Image.fromarray(paper.pixels), written.stated_dpi, {})


def _as_written(sheet: Evaluation, owner: Evaluation | None) -> tuple[dict[str, str], Sheet]:
    """The bubbles filled, and the rest. `owner` is the sheet that the form was printed for."""
    clerkship, seed = sheet.rotation.clerkship, _seed(sheet)
    printed = clerkship.printed if owner else ()
    ids = {role: getattr(sheet, role) for role in ("student", "rater") if role not in printed}
    marks = sheet.marks | {NO_COMMENTS: "" if sheet.commented else TICKED}
    struck: tuple[str, ...] = ()
    if sheet.mishap in (MIDPOINT, TOO_LITTLE_CONTACT):
        marks[sheet.mishap] = TICKED
    elif item := doubled_item(sheet):
        marks[item] += "|2" if marks[item] == "3" else "|3"
    elif sheet.mishap == "slip in an ID":
        role = sorted(ids)[seed % len(ids)]
        ids[role] = ids[role][:2] + (" ", str(9 - int(ids[role][2])))[seed // 2 % 2] + ids[role][3:]
    elif sheet.mishap == "borrowed form":
        # Some strike the names out, some bubble the right numbers, and some do both.
        wrong = [role for role in printed if getattr(sheet, role) != getattr(owner, role)]
        struck = tuple(f"{role}_name" for role in wrong if seed % 3 != 0)
        ids |= {role: getattr(sheet, role) for role in wrong if seed % 3 != 1}
    ids["rotation"] = "" if owner else sheet.rotation.number
    for grid in clerkship.form.ids:
        marks.update(zip(grid.columns, ids.get(grid.name, ""), strict=False))
    lines = (1 + seed % 3) * sheet.commented
    return marks, Sheet(template=clerkship.template, struck_names=struck, comment_lines=lines)


def _letter(batch: Batch) -> Scan:
    page = blank_page(DPI)
    words = f"A simulated cover letter for {batch.name}\n\n" + "Here are this week's sheets.\n" * 6
    ImageDraw.Draw(page.image).multiline_text((150, 200), words, 20, font_size=32, spacing=20)
    return page
