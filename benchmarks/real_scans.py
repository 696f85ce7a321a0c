"""Accuracy on real hand-filled sheets, as scanned and after further mistreatment."""

import argparse
import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from benchmarks.measuring import SHARED, show_table
from scanner.files import open_document
from scanner.page import Page
from scanner.reader import PageReader
from scanner.results import FormPage, PageResult
from simulation.truth import Truth
from templates.exchange import import_layout
from templates.layout import Grey, Template
from templates.loading import load_template

COLUMNS = ("pages", "rejected", "fields", "wrong", "doubts")
UNKNOWN = "?"


@dataclass(frozen=True, eq=False)
class RealSet:
    """One form's scans by file name, and the value of each field on each."""

    name: str
    template: Template
    pages: dict[str, Grey]
    truth: dict[str, dict[str, str]]

    def tally(self, change: Callable[[Grey], Grey] = lambda grey: grey) -> Counter[str]:
        reader, total = PageReader([self.template]), Counter[str]()
        for name, grey in self.pages.items():
            total += judged(reader.read(Page(change(grey))), self.truth[name])
        return total


def load_set(folder: Path) -> RealSet:
    with tempfile.TemporaryDirectory() as scratch:
        import_layout(folder / "layout.json", Path(scratch, folder.name))
        template = load_template(Path(scratch, folder.name))
    truth: dict[str, dict[str, str]] = defaultdict(dict)
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            truth[row["file"]][row["field"]] = row["value"]
    pages = {}
    for name in truth:
        with open_document(folder / "scans" / name) as document:
            pages[name] = document.page(0).grey
    return RealSet(folder.name, template, pages, truth)


def judged(result: PageResult, truth: dict[str, str]) -> Counter[str]:
    """A doubt is `unsure`, or a `multiple` that is wrong."""
    if not isinstance(result, FormPage):
        return Counter(pages=1, rejected=1)
    known = [field for field in result.fields if truth[field.name] != UNKNOWN]
    verdicts = Counter(Truth(truth[field.name]).judge(field) for field in known)
    wrong, doubts = verdicts["silent error"], verdicts["needless doubt"]
    return Counter(pages=1, fields=len(known), wrong=wrong, doubts=doubts)


def turned(grey: Grey, degrees: float, scale: float = 1.0) -> Grey:
    """On a canvas that holds all of it, as light as its edge."""
    rows, columns = grey.shape
    matrix = np.asarray(cv2.getRotationMatrix2D((0, 0), degrees, scale), float)
    corners = matrix[:, :2] @ [[0, columns, columns, 0], [0, 0, rows, rows]]
    matrix[:, 2] = -corners.min(axis=1)
    size = np.ptp(corners, axis=1).round().astype(int).tolist()
    return cast(Grey, cv2.warpAffine(grey, matrix, size, borderValue=float(np.median(grey[:5]))))


def _slanted(grey: Grey) -> Grey:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = np.array([(0.14, 0.08), (0.88, 0.11), (0.96, 0.9), (0.05, 0.95)])
    size = grey.shape[::-1]
    view = cv2.getPerspectiveTransform(*((p * size).astype(np.float32) for p in (corners, seen)))
    return cast(Grey, cv2.warpPerspective(grey, view, size, borderValue=60))


def _compressed(grey: Grey) -> Grey:
    jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 15])[1]
    return cast(Grey, cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def _noisy(grey: Grey) -> Grey:
    return (grey + np.random.default_rng(0).normal(0, 10, grey.shape)).clip(0, 255).astype(np.uint8)


def _gamma(power: float) -> Callable[[Grey], Grey]:
    return lambda grey: (255 * (np.arange(256) / 255) ** power).astype(np.uint8)[grey]


CHANGES: dict[str, Callable[[Grey], Grey]] = {
    "quarter turn": lambda grey: turned(grey, 90),
    "turned 200 degrees": lambda grey: turned(grey, 200),
    "three quarters the size": lambda grey: turned(grey, 0, 0.75),
    "at a slant": _slanted,
    "blurred": lambda grey: cast(Grey, cv2.GaussianBlur(grey, (0, 0), min(grey.shape) / 1200)),
    "JPEG quality 15": _compressed,
    "noisy": _noisy,
    "darker": _gamma(1.6),
    "lighter": _gamma(0.6),
}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    cv2.setNumThreads(1)
    sets = [load_set(layout.parent) for layout in sorted(SHARED.glob("scans/*/layout.json"))]
    if not sets:
        print("../shared/scans is absent: there is nothing to measure.")
        return
    _show("Real sheets", "set", ((each.name, each.tally()) for each in sets))
    _show(
        "All sets, mistreated",
        "change",
        ((name, sum((each.tally(f) for each in sets), Counter())) for name, f in CHANGES.items()),
    )
    others = {each: [other.template for other in sets if other is not each] for each in sets}
    strangers = sum(_count_read(others[each], each.pages.values()) for each in sets)
    mirrored = sum(_count_read([s.template], map(np.fliplr, s.pages.values())) for s in sets)
    pages = sum(len(each.pages) for each in sets)
    rows = [("offered only the other forms", pages, strangers), ("mirrored", pages, mirrored)]
    show_table("Wrong pages", ("page", "pages", "read"), rows)


def _count_read(templates: list[Template], pages: Iterable[Grey]) -> int:
    reader = PageReader(templates)
    return sum(isinstance(reader.read(Page(grey.copy())), FormPage) for grey in pages)


def _show(title: str, heading: str, tallies: Iterable[tuple[str, Counter[str]]]) -> None:
    rows = [
        (name, *(tally[column] for column in COLUMNS), 100 * tally["doubts"] / tally["fields"])
        for name, tally in tallies
    ]
    show_table(title, (heading, *COLUMNS, "doubts %"), rows)


if __name__ == "__main__":
    main()
