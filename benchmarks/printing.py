"""The cost of printing pre-filled sheets, and of loading a form before reading."""

import sys
from functools import partial

from benchmarks.measuring import cpu_seconds, run_command, show_table
from templates.drawn.rendering import paper_named, render_pdf
from templates.drawn.sheet import lay_out
from templates.printing import Prefill, print_sheets
from templates.source import read_source

BASELINE_SHEETS = 20


def _prefills(count: int) -> list[Prefill]:
    return [
        Prefill(f"{count:06}{n:06}", f"Étudiante {count}-{n}", f"Rater {n % 35}", "Medicine 1")
        for n in range(count)
    ]


def _printing() -> None:
    pages = [page.shapes for page in lay_out(read_source("uams").spec)] * BASELINE_SHEETS
    whole = partial(render_pdf, pages, paper_named("letter"), "")
    baseline = cpu_seconds(whole, 1) / BASELINE_SHEETS
    rows = []
    for count in (10, 150, 1000, 5000):
        # Once only: Typst would remember a second run's pages.
        seconds = cpu_seconds(partial(print_sheets, "uams", _prefills(count)), 1)
        rows.append((count, seconds, baseline * count, seconds / (baseline * count)))
    header = ("sheets", "CPU s", "each drawn whole (from 20 sheets)", "ratio")
    show_table("Pre-filled two-sided sheets", header, rows)


def _loading() -> None:
    imports = "import numpy, PIL.Image; from templates.loading import load_template"
    baseline, loaded = (
        min(run_command(sys.executable, "-c", code).cpu_seconds for _ in range(3))
        for code in (imports, f"{imports}; load_template('uams')")
    )
    header = ("with loading, CPU s", "imports alone", "ratio")
    show_table("Loading uams in a new process", header, [(loaded, baseline, loaded / baseline)])


def main() -> None:
    _printing()
    _loading()


if __name__ == "__main__":
    main()
