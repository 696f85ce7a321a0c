"""CPU time a page for `read` and `ingest`, beside a plain decode of the same JPEGs.

Commands run as whole processes, with their workers counted. Start-up is set aside by taking off
the cost of the same command on one page.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import pypdfium2 as pdfium
from pdf2image import convert_from_path

from benchmarks.measuring import SCANFORM, SHARED, Cost, cpu_seconds, run_command, show_table
from benchmarks.simulated_scans import Case
from scanner.finding import find_scans
from templates.exchange import import_layout

PARTS = ("own", "photos", "real", "pdf", "cores")
LONG_PDF_PAGES = 500
PDF2IMAGE_PAGES = 10

Row = tuple[str, float, float, float, str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=2, help="the best run counts")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Path(folder), options.pages, options.repeats)
        parts = {"own": bench.own, "photos": bench.photos, "real": bench.real, "pdf": bench.pdf}
        rows = [row for name, part in parts.items() if name in options.only for row in part()]
        if rows:
            show_table("CPU a page", ("case", "ms", "baseline ms", "ratio", "target"), rows)
        if "cores" in options.only:
            bench.show_cores()


class _Bench:
    def __init__(self, folder: Path, pages: int, repeats: int) -> None:
        self._folder = folder
        self._pages = pages
        self._repeats = repeats

    def own(self) -> Iterator[Row]:
        # Without noise a JPEG is smaller and quicker to decode, so the ratio is harder to meet.
        for kind, noise in (("noisy", 1), ("clean", 0)):
            scans = _simulated("office scanner", self._pages, noise)
            decode = _decode_ms(scans)
            yield _row(f"read, uams at 300 dpi, {kind}", self._ms("read", scans), decode, 2)
            yield _row(f"ingest, uams at 300 dpi, {kind}", self._ms("ingest", scans), decode, 2.7)

    def photos(self) -> Iterator[Row]:
        photos = _simulated("phone photo", 12) * 4
        yield _row("read, uams by phone", self._ms("read", photos), _decode_ms(photos), 4)

    def real(self) -> Iterator[Row]:
        layouts = sorted(SHARED.glob("scans/*/layout.json"))
        if not layouts:
            print("../shared/scans is absent: the real forms are skipped.")
        for layout in layouts:
            name = layout.parent.name
            import_layout(layout, self._folder / name)
            scans = find_scans([layout.parent / "scans"])
            scans *= -(-self._pages // 2 // len(scans))
            cost = self._ms("read", scans, "--template", name)
            yield _row(f"read, {name}", cost, _decode_ms(scans), 4)

    def pdf(self) -> Iterator[Row]:
        scans = _simulated("office scanner", self._pages)
        whole, first = self._bound(scans), self._bound(scans[:1])

        def ms(command: str) -> float:
            more = self._run(command, whole).cpu_seconds - self._run(command, first).cpu_seconds
            return 1000 * more / (len(scans) - 1)

        yield _row("read a PDF, against its JPEGs", ms("read"), self._ms("read", scans), 1.1)
        rendering = cpu_seconds(
            lambda: convert_from_path(whole, 300, last_page=PDF2IMAGE_PAGES, grayscale=True), 1
        )
        pdf2image = 1000 * rendering / min(PDF2IMAGE_PAGES, len(scans))
        yield _row("ingest a PDF, against pdf2image", ms("ingest"), pdf2image, 1)

    def show_cores(self) -> None:
        scans = _simulated("office scanner", self._pages)
        long = self._bound([scans[page % len(scans)] for page in range(LONG_PDF_PAGES)])
        start_up = self._run("read", scans[0]).wall_seconds
        one, two = (self._run("read", long, jobs=jobs) for jobs in (1, 2))
        show_table(
            f"One PDF of {LONG_PDF_PAGES} pages (targets: 1.8 times as fast, under 500 MB)",
            ("jobs", "seconds", "speed", "speed, start-up aside", "peak MB"),
            [
                (
                    jobs,
                    cost.wall_seconds,
                    one.wall_seconds / cost.wall_seconds,
                    (one.wall_seconds - start_up) / (cost.wall_seconds - start_up),
                    round(cost.peak_megabytes),
                )
                for jobs, cost in ((1, one), (2, two))
            ],
        )
        ingest = self._run("ingest", scans[0]).wall_seconds
        print(f"\nOne sheet, start to finish: read {start_up:.2f} s, ingest {ingest:.2f} s.")

    def _ms(self, command: str, scans: Sequence[Path], *options: str) -> float:
        many, one = (self._run(command, *some, *options) for some in (scans, scans[:1]))
        return 1000 * (many.cpu_seconds - one.cpu_seconds) / (len(scans) - 1)

    def _run(self, *arguments: str | Path, jobs: int = 1) -> Cost:
        costs = []
        for _ in range(self._repeats):
            for store in self._folder.glob("scanform.db*"):
                store.unlink()
            costs.append(run_command(*SCANFORM, *arguments, "--jobs", jobs, cwd=self._folder))
        return min(costs, key=lambda cost: cost.cpu_seconds)

    def _bound(self, jpegs: Sequence[Path]) -> Path:
        """A PDF that holds the JPEGs byte for byte, as a scanner's does."""
        path = self._folder / f"{len(jpegs)}.pdf"
        with pdfium.PdfDocument.new() as pdf:
            for jpeg in jpegs:
                image = pdfium.PdfImage.new(pdf)
                image.load_jpeg(jpeg, inline=True)
                image.set_matrix(pdfium.PdfMatrix().scale(612, 792))
                page = pdf.new_page(612, 792)
                page.insert_obj(image)
                page.gen_content()
            pdf.save(path)
        return path


def _simulated(condition: str, pages: int, severity: float = 1) -> list[Path]:
    cases = [Case(condition, number, severity) for number in range(pages)]
    for case in cases:
        case.truth()
    return [case.path for case in cases]


def _decode_ms(scans: Sequence[Path]) -> float:
    """`cv2.imread` into an array that is reused, on one thread."""
    seconds = []
    for scan in sorted(set(scans)):
        reused = cv2.imread(str(scan), cv2.IMREAD_GRAYSCALE)
        seconds.append(cpu_seconds(partial(cv2.imread, str(scan), reused, cv2.IMREAD_GRAYSCALE), 2))
    return 1000 * sum(seconds) / len(seconds)


def _row(case: str, ms: float, baseline_ms: float, target: float) -> Row:
    ratio = ms / baseline_ms
    return case, ms, baseline_ms, ratio, f"{target:g}" + ("" if ratio <= target else " (missed)")


if __name__ == "__main__":
    main()
