"""The everyday commands as whole processes, on a rotation, a year and ten years of sheets."""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import SCANFORM, run_command, show_table
from scanform.store.opening import open_store
from simulation.readings import fill_store
from simulation.scans import Sheet, save, scan

SIZES = (150, 10_000, 100_000)
REPEATS = 3
Command = Callable[[int], list[str | Path]]


def best_seconds(command: Command, folder: Path) -> float:
    runs = (run_command(*command(n), cwd=folder) for n in range(REPEATS))
    return min(run.wall_seconds for run in runs)


def commands(folder: Path) -> dict[str, tuple[Command, str]]:
    """Each with its target. A command gets the number of its run, so that each has new work."""
    seeds = count()

    def new_sheet(n: int) -> Path:
        sheet = Sheet(f"31415926{n}", "271828", "1000", {"q1": "4", "q2": "5"})
        return save(folder / f"{n}.jpg", scan(sheet, "office scanner", dpi=300, seed=next(seeds)))

    def scanform(*words: str) -> Command:
        return lambda n: [*SCANFORM, *(word.format(n=n) for word in words)]

    (folder / "enrolment.csv").write_text(
        "student,rotation\n" + "".join(f"{900_000_000 + n},Next\n" for n in range(200))
    )
    return {
        "python -c pass (the baseline)": (lambda n: [sys.executable, "-c", "pass"], ""),
        "--help": (scanform("--help"), "0.3"),
        "status": (scanform("status"), "0.5"),
        "ingest, one sheet": (lambda n: [*SCANFORM, "ingest", new_sheet(n)], "1"),
        "review list": (scanform("review", "list"), ""),
        "review set": (scanform("review", "set", "1", "q1=3"), ""),
        "backup": (scanform("backup", "copy{n}.db"), ""),
        "export ratings": (scanform("export", "ratings"), ""),
        "results, one rotation": (scanform("results", "--rotation", "1000"), ""),
        "erase, one student": (scanform("erase", "50000000{n}", "--yes"), ""),
        "a first roster, which lacks every stored student": (
            scanform("roster", "enrolment.csv"),
            "",
        ),
    }


def main() -> None:
    rows: dict[str, list[object]] = {}
    for size in SIZES:
        with TemporaryDirectory() as name:
            folder = Path(name)
            with open_store(folder / "scanform.db", create=True) as store:
                fill_store(store, size)
            for label, (command, target) in commands(folder).items():
                rows.setdefault(label, [label, target]).append(best_seconds(command, folder))
    header = ["command", "target", *(f"{size:,} sheets" for size in SIZES)]
    show_table("Seconds for a whole process, the best of three", header, list(rows.values()))


if __name__ == "__main__":
    main()
