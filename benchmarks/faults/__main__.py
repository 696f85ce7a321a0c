"""`python -m benchmarks.faults [--quick] [--only NAME...] [--small-disk FOLDER]`."""

import argparse
import sys
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.rig import Rig
from benchmarks.faults.scenarios import SCENARIOS
from benchmarks.measuring import show_table


def main() -> None:
    parser = argparse.ArgumentParser(description="Real processes under faults.")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--small-disk", type=Path, help="An empty disk under 200 MB, to fill.")
    options = parser.parse_args()
    rows = []
    for name in options.only:
        scenario, full, quick = SCENARIOS[name]
        with TemporaryDirectory() as root, closing(Rig(Path(root), seed=1)) as rig:
            if name == "full disk" and options.small_disk:
                rig.db = options.small_disk / "s.db"
            how = scenario(rig, quick if options.quick else full)
            rows.append((name, how, *astuple(rig.audit())))
    header = ["fault", "how", "sheets", "lost", "doubled", "misread", "scans harmed", "integrity"]
    show_table("Sheets and scans after each fault", header, rows)
    sys.exit(any(row[3:] != (0, 0, 0, 0, "ok") for row in rows))


if __name__ == "__main__":
    main()
