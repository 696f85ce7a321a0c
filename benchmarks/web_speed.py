"""How soon each screen answers on a large store, beside the same screen on one rotation.

python -m benchmarks.web_speed [--sheets 100000] [--class-size 30] [--keep FOLDER]
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.measuring import SCANFORM, show_table
from scanform.exchange import import_ratings
from scanform.intake.folders import ingest
from scanform.office.review import Reviewer
from scanform.office.rosters import load_roster
from scanform.roster_rows import ROLES, Person, Roster
from scanform.store import progress
from scanform.store.opening import open_store
from scanform.store.rotations import require_rotation
from scanform.store.settings import set_setting
from simulation.ratings import Scenario, simulate
from simulation.scans import Sheet, save, scan

CLERKSHIPS = 6
SHEETS_EACH = 5
# The class that the scans are for.
ROTATION = "C0 block 0"
FIRST_STUDENT, FIRST_RATER = 100_000_001, 200_001
KEYSTROKES = 20
REPEATS = 7
CHANGES = 100


def _ratings(sheets: int, class_size: int) -> pd.DataFrame:
    classes = max(1, round(sheets / (class_size * SHEETS_EACH)))
    clerkships = min(CLERKSHIPS, classes)
    scenario = Scenario(class_size, max(35, class_size // 10), rotations=-(-classes // clerkships))
    parts = []
    for n in range(clerkships):
        table = simulate(scenario, seed=n).table
        parts.append(
            table.assign(
                student=FIRST_STUDENT + n * len(table) + pd.factorize(table["student"])[0],
                rater=FIRST_RATER + n * scenario.raters + pd.factorize(table["rater"])[0],
                rotation=[f"C{n} block {k}" for k in pd.factorize(table["rotation"])[0]],
                clerkship=f"C{n}",
            )
        )
    return pd.concat(parts)


def _scans(path: Path) -> Path:
    """Double marks, then an unknown student, a conflict, a stray back and a rejected page."""
    student, rater = str(FIRST_STUDENT), str(FIRST_RATER)
    doubled = {f"q{item}": "4|3" for item in range(1, KEYSTROKES + 2)}
    sheets = [
        Sheet(student, rater, marks=doubled | {"midpoint": "yes"}, comment_lines=3),
        Sheet("900000001", rater, marks={"q1": "3"}),
        Sheet(student, rater, marks={"q1": "2", "midpoint": "yes"}),
    ]
    back = scan(sheets[0], "office scanner", side="back")
    fronts = [scan(sheet, "office scanner", dpi=300) for sheet in sheets]
    return save(path, *fronts, back, scan(sheets[1], "mirrored"))


def _build(db: Path, sheets: int, class_size: int) -> None:
    """The scans come last, so that the screens find them where a real store would."""
    table = _ratings(sheets, class_size)
    table.to_csv(db.with_suffix(".csv"), index=False)
    import_ratings(db.with_suffix(".csv"), db, "uams")
    people = [Person(str(id), role, f"Simulated {id}") for role in ROLES for id in set(table[role])]
    with open_store(db) as store:
        load_roster(store, Roster(tuple(people)))
        for page in range(1, CHANGES + 1):
            Reviewer(store, "benchmark").correct(page, {"q1": "3"})
    ingest(_scans(db.with_suffix(".pdf")), db, rotation=ROTATION, jobs=1)


def _screens(db: Path) -> dict[str, str]:
    with open_store(db) as store:
        rotation = f"rotations/{require_rotation(store, ROTATION).id}"
        pages = {doubt.kind: doubt.page for doubt in progress.open_doubts(store)}
        [rejected] = progress.rejected_sheets(store)
    return {
        "overview": "?",
        **{name: f"{name}?" for name in ("setup", "scans", "sheets", "changes", "settings")},
        "a file's pages": "files/1?",
        "search by name": f"sheets?q=simulated+{FIRST_STUDENT + 1}",
        "people by name": "people/student?q=simulated",
        **{f"review: {kind}": f"review?page={page}" for kind, page in pages.items()},
        "review: rejected": f"review?page={rejected}",
        "type in": f"pages/{rejected}/type-in?",
        "a sheet": f"pages/{pages['mark']}?",
        "a sheet's picture": f"pages/{pages['mark']}.jpg?",
        "rotation": f"{rotation}?",
        "low ratings": f"{rotation}/sheets?low=1",
        **{name: f"{rotation}/{name}?" for name in ("comments", "rule")},
        **{name: f"{rotation}/{name}?" for name in ("results", "raters", "issue")},
        "a student": f"{rotation}/student?id={FIRST_STUDENT}",
    }


@contextmanager
def _serving(db: Path) -> Iterator[str]:
    command = [*SCANFORM, "serve", "--port", "0", "--db", str(db)]
    pipes = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdout=pipes[0], stderr=pipes[1], text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _fetch(address: str, path: str) -> tuple[float, bool]:
    """Milliseconds to the last byte, and whether the screen says that it is updating."""
    root, _, token = address.partition("?")
    opener, start = build_opener(ProxyHandler({})), time.perf_counter()
    with opener.open(f"{root}{path}&{token}") as response:
        body = response.read()
    return 1000 * (time.perf_counter() - start), b"Updating." in body


def _refit(db: Path, address: str, results: str) -> dict[str, float]:
    """After a change: the results screen, and the overview, while the fit runs behind them."""
    with open_store(db) as store:
        set_setting(store, "benchmark", str(time.time()))
    start, answers, overviews, updating = time.perf_counter(), [], [], True
    while updating:
        took, updating = _fetch(address, results)
        answers.append(took)
        overviews.append(_fetch(address, "?")[0])
        time.sleep(0.3 * updating)
    return {
        "results, while fitting": median(answers),
        "overview, while fitting": median(overviews),
        "(until the fit is shown)": 1000 * (time.perf_counter() - start),
    }


def _keystroke(address: str) -> float:
    """From the key going down to the frame with the next doubt and its picture, in Chromium."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address.replace("/?", "/review?"))
        page.evaluate("addEventListener('keydown', (key) => { self.pressed = key.timeStamp; })")
        times = []
        for item in range(2, KEYSTROKES + 2):
            page.wait_for_selector(".seen")
            page.keyboard.press("4")
            # Asking sooner would take processor time from what is being measured.
            page.wait_for_timeout(300)
            page.wait_for_selector(f".seen:has-text('q{item} has')")
            shown = "performance.getEntriesByName('shown').at(-1).startTime"
            times.append(float(page.evaluate(f"{shown} - pressed")))
    return median(times)


def _measure(folder: Path, sheets: int, class_size: int) -> dict[str, float]:
    built = folder / f"{sheets}-{class_size}.db"
    if not built.exists():
        _build(built, sheets, class_size)
    with tempfile.TemporaryDirectory() as scratch:
        db = shutil.copyfile(built, Path(scratch) / "scanform.db")
        screens = _screens(db)
        with _serving(db) as address:
            fitting = _refit(db, address, screens["results"])
            times = {
                name: median(_fetch(address, path)[0] for _ in range(REPEATS))
                for name, path in screens.items()
            }
            return times | fitting | {"keystroke to next doubt": _keystroke(address)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=100_000)
    parser.add_argument("--class-size", type=int, default=30)
    parser.add_argument("--keep", type=Path, help="Keep the stores here, and use them again.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        small = _measure(folder, 150, 30)
        large = _measure(folder, options.sheets, options.class_size)
    show_table(
        f"Milliseconds to answer, median of {REPEATS} (target: 200; 100 for a keystroke)",
        ["screen", "150 sheets", f"{options.sheets:,} sheets", "ratio"],
        [(name, small[name], large[name], large[name] / small[name]) for name in large],
        decimals=1,
    )


if __name__ == "__main__":
    main()
