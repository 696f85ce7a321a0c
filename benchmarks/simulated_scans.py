"""Reading accuracy on simulated `uams` sheets: by condition, then degraded until unreadable."""

import argparse
import hashlib
import pickle
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import simulation
from benchmarks.measuring import show_table
from scanner.batch import ReaderPool
from scanner.results import FormPage, RefusedFile, ScannedPage
from simulation.paper import template_named
from simulation.scans import MARK_CONDITIONS, PAGE_CONDITIONS, Sheet, random_sheet, save, scan
from simulation.truth import Truth
from templates.form import NO_COMMENTS, TICKED

# Pages a condition. The full size gives over 100,000 fields.
QUICK, FULL = 6, 32

# Page conditions are met with each of these hands in turn.
HANDS = ("ballpoint", "pencil", "crosses", "blue ink", "ticks", "felt pen")
BY_PHONE = ("phone photo", "shadow", "curl", "glare")
MIXTURES = (
    "phone photo + shadow + curl",
    "photocopy + shrunk + feeder slip + 200 dpi",
    "folded corner + punched holes + quarter turn",
)
# A reader that judges each mark against the sheet's others has little to go by on these.
ODD_SHEETS = ("one answer throughout", "two marks only", "back")
CONDITIONS = tuple(
    c
    for c in (*MARK_CONDITIONS, *ODD_SHEETS, *PAGE_CONDITIONS, *MIXTURES)
    if c not in ("mirrored", "unprinted")
)

LADDER = (
    *("faint pencil", "overflowing", "show-through", "clipped", "folded corner", "torn corner"),
    *("sticky note", "shrunk", "photocopy", "feeder slip", "curl", "phone photo", "shadow"),
    *("glare", "streaks", "out of focus", "washed out", "100 dpi", "noise", "heavy compression"),
)
SEVERITIES = (1.5, 2.0, 3.0, 5.0, 8.0)
# Beyond these the page no longer shows what was meant, yet nothing on it looks wrong: the pencil
# leaves no trace, a mark covers the next bubble, or the scan is white.
WORST = {"faint pencil": 3.0, "overflowing": 3.0, "washed out": 5.0}

COLUMNS = ("pages", "rejected", "fields", "silent error", "needless doubt", "fair doubt")


@dataclass(frozen=True)
class Case:
    """One page."""

    condition: str
    number: int
    severity: float = 1.0

    @property
    def path(self) -> Path:
        suffix = "tif" if self.condition in ("fax", "1-bit", "dithered") else "jpg"
        name = self.condition.replace(" ", "")
        return _cache_folder() / f"{name}-s{self.severity:g}-{self.number}.{suffix}"

    def truth(self) -> dict[str, Truth]:
        """Simulates the page, unless an earlier run did."""
        kept = self.path.with_suffix(".truth")
        if not kept.exists():
            seed = zlib.crc32(self.path.stem.encode())
            page = scan(
                self._sheet(seed),
                *self._conditions(),
                side="back" if self.condition == "back" else "front",
                dpi=300,
                severity=self.severity,
                seed=seed,
            )
            save(self.path, page)
            kept.write_bytes(pickle.dumps(page.truth))
        truth: dict[str, Truth] = pickle.loads(kept.read_bytes())
        return truth

    def _sheet(self, seed: int) -> Sheet:
        sheet = random_sheet(seed)
        match self.condition:
            case "one answer throughout":
                return Sheet("000000000", "000000", "0000", {f"q{n + 1}": "5" for n in range(40)})
            case "two marks only":
                return Sheet(marks=dict(list(sheet.marks.items())[-2:]))
            case "back":
                return Sheet(marks={NO_COMMENTS: TICKED}) if seed % 2 else Sheet(comment_lines=5)
        return sheet

    def _conditions(self) -> list[str]:
        named = [] if self.condition in ODD_SHEETS else self.condition.split(" + ")
        if self.condition not in MARK_CONDITIONS:
            named.append(HANDS[self.number % len(HANDS)])
        by_phone = named[0] in BY_PHONE
        return [*named, "phone photo" if by_phone else "office scanner"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="over 100,000 fields")
    parser.add_argument("--only", nargs="+", metavar="CONDITION", help="these conditions alone")
    parser.add_argument("--part", choices=("conditions", "ladder"), help="one table alone")
    parser.add_argument("--list", action="store_true", help="name every error, doubt and rejection")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    pages = FULL if options.full else QUICK
    ordinary = [Case(name, number) for name in CONDITIONS for number in range(pages)]
    degraded = [
        Case(name, number, severity)
        for name in LADDER
        for severity in SEVERITIES
        for number in range(len(HANDS) if options.full else 3)
        if severity <= WORST.get(name, severity)
    ]
    with ReaderPool([template_named("uams")], options.jobs) as pool:
        for part, cases in (("conditions", ordinary), ("ladder", degraded)):
            chosen = [case for case in cases if case.condition in (options.only or CONDITIONS)]
            if chosen and options.part in (None, part):
                _show(part, _examine(pool, chosen, options.list))


def _examine(pool: ReaderPool, cases: Sequence[Case], listing: bool) -> dict[str, Counter[str]]:
    truths = [case.truth() for case in cases]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    results = pool.read(case.path for case in cases)
    for case, truth, result in zip(cases, truths, results, strict=True):
        row = case.condition + (f" x{case.severity:g}" if case.severity != 1 else "")
        tallies[row]["pages"] += 1
        for verdict, detail in _verdicts(result, truth):
            tallies[row].update([verdict] if verdict == "rejected" else [verdict, "fields"])
            if verdict == "silent error" or (listing and verdict in ("rejected", "needless doubt")):
                print(f"{verdict}: {case.path} {detail}")
    return tallies


def _verdicts(
    result: ScannedPage | RefusedFile, truth: dict[str, Truth]
) -> Iterator[tuple[str, object]]:
    page = result.result if isinstance(result, ScannedPage) else result
    if isinstance(page, FormPage):
        readings = {reading.name: reading for reading in page.fields}
        for name, meant in truth.items():
            reading = readings.get(name)
            yield meant.judge(reading) if reading else "silent error", (reading, meant)
    else:
        # A filled sheet that is skipped as blank is lost without a word.
        yield "rejected" if hasattr(page, "reason") else "silent error", page


def _show(part: str, tallies: dict[str, Counter[str]]) -> None:
    total = sum(tallies.values(), Counter[str]())
    rows = [
        (name, *(tally[c] for c in COLUMNS)) for name, tally in (tallies | {"all": total}).items()
    ]
    title = "Ordinary conditions" if part == "conditions" else "Degraded, by severity"
    show_table(f"{title} (simulated, 300 dpi)", ("condition", *COLUMNS), rows)
    print(
        f"\nSilent errors: {total['silent error']}. "
        f"Needless doubts: {total['needless doubt'] / max(1, total['fields']):.3%} of fields. "
        f"Rejected: {total['rejected'] / total['pages']:.2%} of pages."
    )


@cache
def _cache_folder() -> Path:
    """Named for the simulator's code and the form's drawing, so that it is never stale."""
    digest = hashlib.sha256(
        b"".join(side.reference.tobytes() for side in template_named("uams").sides)
    )
    for module in ("devices", "hands", "paper", "pens", "pixels", "scans", "truth", "wear"):
        digest.update(Path(simulation.__file__).with_name(f"{module}.py").read_bytes())
    return Path(tempfile.gettempdir()) / "scanform-simulated" / digest.hexdigest()[:8]


if __name__ == "__main__":
    main()
