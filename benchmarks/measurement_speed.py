"""Each `analyze` and `standard` command as a whole process, on simulated sheets.

python -m benchmarks.measurement_speed [--sheets 100000] [--store]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import SCANFORM, run_command, show_table
from simulation.osce import simulate_osce
from simulation.ratings import Scenario, simulate

ROTATION_SHEETS = 150
ROTATION_LIMIT_SECONDS, LARGE_LIMIT_SECONDS = 1.5, 10.0
STATIONS = 5

# {ward} and {osce} stand for a table with its scale, or for a store.
COMMANDS = (
    "analyze items {ward}",
    "analyze agreement {ward}",
    "analyze gstudy {ward}",
    "analyze dstudy {ward}",
    "analyze dstudy {ward} --sizes rater=1-10,item=5,10,33",
    "analyze validity {ward} --students students.csv",
    "analyze change students.csv",
    "standard fixed {ward} --cut 50",
    "standard norm {ward} --fail 5",
    "standard hofstee {ward} --cuts 30-70 --fail-rates 0-30",
    "standard angoff chances.csv {judged}",
    "standard nedelsky options.csv {judged}",
    "standard borderline-group {osce}",
    "standard borderline-regression {osce}",
    "standard contrasting-groups {osce}",
)
FROM_FILES = {
    "ward": "ward.csv --scale 1-5",
    "osce": "osce.csv --template osce",
    "judged": "--scores ward.csv --scale 1-5",
}
FROM_STORES = {"ward": "--db ward.db", "osce": "--db osce.db", "judged": "--db ward.db"}

# What any script in Python would spend before it computes anything.
BASELINE = (sys.executable, "-c", "import pandas, scipy.stats; pandas.read_csv('ward.csv')")


def write_inputs(folder: Path, sheets: int) -> None:
    students, random = sheets // 5, np.random.default_rng(0)
    rotations = max(students // 500, 1)
    raters = min(students * 7 // 6, 3000)
    ward = simulate(Scenario(students // rotations, raters, rotations=rotations), seed=11)
    ward.table.to_csv(folder / "ward.csv", index=False, float_format="%g")
    # Enough candidates for every station to have some who fail.
    simulate_osce(max(students, 60), STATIONS, seed=11).to_csv(folder / "osce.csv", index=False)
    truth = ward.truth["score"].to_numpy()
    about = {name: random.normal(truth, 8).round(1) for name in ("criterion", "pre", "post")}
    groups = random.choice(["control", "coached"], len(truth))
    table = pd.DataFrame({"student": ward.truth["id"], "group": groups, **about})
    table.to_csv(folder / "students.csv", index=False)
    for name, panel in (
        ("chances", random.uniform(0.3, 0.9, (10, 100)).round(2)),
        ("options", random.integers(4, size=(10, 100))),
    ):
        pd.DataFrame(panel).add_prefix("q").to_csv(folder / f"{name}.csv", index_label="judge")


def measure(sheets: int, limit: float, store: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, sheets)
        for form in ("ward", "osce") if store else ():
            arguments = f"import {FROM_FILES[form]} {FROM_STORES[form]}".split()
            run_command(*SCANFORM, *arguments, cwd=folder)
        baseline = run_command(*BASELINE, cwd=folder).cpu_seconds
        rows = []
        for command in COMMANDS:
            arguments = command.format(**FROM_STORES if store else FROM_FILES).split()
            cost = run_command(*SCANFORM, *arguments, cwd=folder)
            label = " ".join(word for word in command.split() if "{" not in word)
            figures = (cost.cpu_seconds, cost.wall_seconds, round(cost.peak_megabytes))
            rows.append((label, *figures, cost.cpu_seconds / baseline, cost.cpu_seconds < limit))
    show_table(
        f"{sheets:,} sheets from {'the store' if store else 'CSV'}; the baseline, loading pandas, "
        f"scipy.stats and the table, took {baseline:.2f} s",
        ("command", "CPU s", "wall s", "MB", "x baseline", f"under {limit:g} s"),
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=100_000, help="the large size; 0 for none")
    parser.add_argument("--store", action="store_true", help="import the sheets first")
    options = parser.parse_args()
    measure(ROTATION_SHEETS, ROTATION_LIMIT_SECONDS, options.store)
    if options.sheets:
        measure(options.sheets, LARGE_LIMIT_SECONDS, options.store)


if __name__ == "__main__":
    main()
