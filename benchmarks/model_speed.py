"""`scanform fit --json` beside R's lme4, as whole processes: python -m benchmarks.model_speed"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measuring import SCANFORM, SHARED, cpu_seconds, run_command, show_table
from fitting.raters.model import fit
from simulation.ratings import Scenario, simulate

LME4 = """
suppressMessages(library(lme4))
d <- read.csv(commandArgs(TRUE)[1], colClasses = c(student = "factor", rater = "factor"))
d$score <- rowMeans(d[!names(d) %in% c("student", "rater", "rotation")], na.rm = TRUE)
modes <- ranef(lmer(score ~ 1 + (1 | student) + (1 | rater), d), condVar = FALSE)
"""

# 200,000 sheets each, and whether lme4 finishes in minutes.
SHAPES = {
    "2,000 raters": (Scenario(students=40_000, raters=2_000, items=5), True),
    "200 rotations, 400 raters": (Scenario(200, 400, rotations=200, drift=0.5, items=5), True),
    "40,000 raters": (Scenario(students=40_000, raters=40_000, items=5), False),
}


def main() -> None:
    # For R too: its idle BLAS threads would count as CPU time, and flatter us.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    has_lme4 = _has_lme4()
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "lme4.R"), Path(folder, "ratings.csv")
        script.write_text(LME4)
        rows = []
        if (real := SHARED / "ratings/insteval/ratings.csv").exists():
            rows.append(_measure("insteval", real, script if has_lme4 else None))
        else:
            print("Skipped insteval: ../shared/ratings is absent.")
        for name, (scenario, feasible) in SHAPES.items():
            sheets = simulate(scenario, seed=1).table.drop(columns=["rater_type", "site"])
            sheets.to_csv(table, index=False, float_format="%d")
            rows.append(_measure(name, table, script if has_lme4 and feasible else None))
    show_table("CPU seconds", ["ratings", "scanform", "MB", "lme4", "times as fast"], rows)
    rotation = simulate(Scenario(), seed=1)
    sheets, points = rotation.sheets, rotation.points
    seconds = cpu_seconds(lambda: fit(sheets, points).students, repeats=20)
    print(f"\nOne rotation, in process: {1000 * seconds:.1f} ms")


def _has_lme4() -> bool:
    trial = ["Rscript", "-e", "library(lme4)"]
    if shutil.which("Rscript") and not subprocess.run(trial, capture_output=True).returncode:
        return True
    print("Skipped lme4: R with lme4 is absent.")
    return False


def _measure(name: str, table: Path, script: Path | None) -> list[object]:
    ours = run_command(*SCANFORM, "fit", table, "--scale", "1-5", "--json")
    theirs = run_command("Rscript", script, table).cpu_seconds if script else None
    ratio = theirs / ours.cpu_seconds if theirs and ours.cpu_seconds else None
    return [name, ours.cpu_seconds, round(ours.peak_megabytes), theirs, ratio]


if __name__ == "__main__":
    main()
