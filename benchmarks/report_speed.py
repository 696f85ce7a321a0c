"""What `scanform report` costs for each student, beside Typst setting two pages of plain text."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measuring import SCANFORM, cpu_seconds, run_command, show_table
from simulation.ratings import Scenario, simulate
from templates.typesetting import FONT, typeset

TARGET_MILLISECONDS = 50
CASES = {
    "30 students, 35 raters": Scenario(),
    "200 students, 100 raters": Scenario(students=200, raters=100),
    "200 students, 230 raters": Scenario(students=200, raters=230),
}
PLAIN_PAGES = f"""#set text(font: "{FONT}")
#for page in (1, 2) {{ pagebreak(weak: true); par(sys.inputs.data + lorem(500)) }}"""


def set_up(folder: Path, scenario: Scenario) -> None:
    """A store of simulated sheets on the built-in form, with names, a school and cuts."""
    table = simulate(scenario, seed=1).table
    table["q34"] = table.filter(regex=r"^q\d+$").mean(axis=1).round()
    table.to_csv(folder / "ratings.csv", index=False)
    people = [
        (id, f"Simulated {role} {id[1:]}", role)
        for role in ("student", "rater")
        for id in table[role].unique()
    ]
    pd.DataFrame(people, columns=["id", "name", "role"]).to_csv(folder / "people.csv", index=False)
    for command in (
        ("roster", "people.csv"),
        ("import", "ratings.csv", "--template", "uams"),
        ("school", "--name", "Example School of Medicine"),
        ("rule", "--cut", "Honors=70", "--cut", "Pass=45"),
    ):
        run_command(*SCANFORM, *command, cwd=folder)


def plain_milliseconds(folder: Path, documents: int = 20) -> float:
    layout = folder / "plain.typ"
    layout.write_text(PLAIN_PAGES, encoding="utf-8")
    numbers = iter(range(sys.maxsize))
    seconds = cpu_seconds(lambda: [typeset(layout, next(numbers)) for _ in range(documents)])
    return 1000 * seconds / documents


def main() -> None:
    rows = []
    for name, scenario in CASES.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            set_up(folder, scenario)
            cost = run_command(*SCANFORM, "report", "-o", "reports", cwd=folder)
            pdfs, plain = len(list(folder.rglob("*.pdf"))), plain_milliseconds(folder)
        wall, cpu = (
            1000 * each / scenario.students for each in (cost.wall_seconds, cost.cpu_seconds)
        )
        ratio = 1000 * cost.cpu_seconds / pdfs / plain
        rows.append((name, pdfs, wall, cpu, plain, ratio, cost.peak_megabytes))
    show_table(
        f"The whole command, raters' PDFs and start-up included (target: {TARGET_MILLISECONDS} ms "
        "a student at 200 students)",
        (
            "rotation",
            "PDFs",
            "wall ms/student",
            "CPU ms/student",
            "plain PDF ms",
            "PDF/plain",
            "MB",
        ),
        rows,
        decimals=1,
    )


if __name__ == "__main__":
    main()
