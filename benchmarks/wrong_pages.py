"""What becomes of simulated pages that are not the `uams` form, or have nothing on them."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import show_table
from scanner.files import page_from_bytes
from scanner.reader import PageReader
from scanner.results import BlankPage, FormPage, RejectedPage
from simulation.paper import template_named
from simulation.scans import Sheet, random_sheet, save, scan
from templates.layout import SideName
from templates.source import builtin_files

OUTCOMES = {RejectedPage: "rejected", BlankPage: "blank", FormPage: "read"}
# Each page is met in each of these ways.
WAYS = (
    ("office scanner",),
    ("office scanner", "1-bit"),
    ("office scanner", "fax"),
    ("office scanner", "show-through"),
    ("office scanner", "punched holes"),
    ("office scanner", "folded corner"),
    ("office scanner", "torn corner"),
    ("office scanner", "streaks"),
    ("office scanner", "skew"),
    ("office scanner", "photocopy"),
    ("office scanner", "quarter turn"),
    ("phone photo",),
)


def main() -> None:
    reader = PageReader([template_named("uams")])

    def row(
        page: str, right: str, sheet: Sheet, *conditions: str, side: SideName = "front"
    ) -> tuple[object, ...]:
        outcomes = {}
        for seed, way in enumerate(WAYS):
            scanned = scan(sheet, *conditions, *way, side=side, dpi=200, seed=seed)
            file = save(folder / ("a.tif" if scanned.image.mode == "1" else "a.jpg"), scanned)
            outcomes[way[-1]] = OUTCOMES[type(reader.read(page_from_bytes(file.read_bytes())))]
        counts = Counter(outcomes.values())
        wrong = ", ".join(way for way, outcome in outcomes.items() if outcome != right)
        return page, right, *(counts[outcome] for outcome in OUTCOMES.values()), wrong

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [
            row("mirrored", "rejected", random_sheet(1), "mirrored"),
            row("another form", "rejected", random_sheet(1, "osce")),
            row("another version", "rejected", random_sheet(1, _reworded(folder))),
            row("a handwritten note", "rejected", Sheet(comment_lines=4), "unprinted", side="back"),
            row("a blank back", "blank", Sheet(signed=False), "unprinted", side="back"),
        ]
    header = ("page", "should be", *OUTCOMES.values(), "otherwise when")
    show_table("Wrong pages (simulated)", header, rows)


def _reworded(folder: Path) -> Path:
    """The form with one item changed, and every bubble where it was."""
    original = builtin_files()["uams"].read_text("utf-8")
    (folder / "template.toml").write_text(original.replace("Knowing", "Recalling"), "utf-8")
    return folder


if __name__ == "__main__":
    main()
