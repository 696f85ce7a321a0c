"""Each scenario brings a fault about, checks that it really struck, and says how."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen

import psutil
import pypdfium2 as pdfium

from benchmarks.faults.rig import Rig, require
from scanform.intake.scans import digest_of
from scanform.store.files import find_file
from scanform.store.opening import open_store
from scanform.watching.inbox import state_of

# Makes the decoder in the reader's processes misbehave on files of these names.
BAD_DECODER = """
import os, sys, time
if "scanner.worker" in sys.orig_argv:
    import scanner.files
    real = scanner.files.open_document
    def open_document(path):
        if path.stem == "crash":
            os._exit(139)
        if path.stem == "hang":
            time.sleep(3600)
        return real(path)
    scanner.files.open_document = open_document
"""


def kills(rig: Rig, size: int) -> str:
    """Four in five are aimed at one of the first writes to the store, or just after it."""
    made = kill = midway = 0
    while kill < size:
        while (before := _unstored(rig)) < 4:
            pages = rig.random.choice([1, 1, 3])
            rig.drop(f"scan{(made := made + 1)}.pdf", rig.sheets(pages, ".pdf"))
        process = rig.watch() if kill % 2 else rig.start("ingest", *rig.waiting())
        if kill % 5:
            # A watcher writes three times for each file: its pages, the coming move, the move.
            for _ in range(rig.random.randint(1, 3 * len(rig.waiting()) if kill % 2 else 3)):
                _wait_for_a_write(rig, process)
            time.sleep(rig.random.choice([0, 0.002, 0.02]) * rig.random.random())
        else:
            time.sleep(rig.random.random())
        process.kill()
        kill += process.wait() != 0
        midway += 0 < _unstored(rig) < before
    rig.watch()
    rig.drain()
    return f"{size} kills, {midway} with some files stored and others not"


def _wait_for_a_write(rig: Rig, process: Popen[bytes]) -> None:
    log = Path(f"{rig.db}-wal")
    before = state_of(log)

    def has_written() -> bool:
        now = state_of(log)
        return bool(now and now[0] and now != before)

    rig.wait_for(
        "a write",
        lambda: has_written() or process.poll() is not None or not rig.waiting(),
        pause=0.0002,
    )


def _unstored(rig: Rig) -> int:
    if not rig.db.exists():
        return len(rig.waiting())
    with open_store(rig.db, create=True) as store:
        return sum(find_file(store, digest_of(path)) is None for path in rig.waiting())


def full_disk(rig: Rig, size: int) -> str:
    """Really full where the store lies on a small disk of its own; else a limit on file size."""
    watcher = rig.watch()
    rig.drop("before.jpg", rig.sheets())
    rig.drain()
    small = shutil.disk_usage(rig.db.parent).total < 200e6
    with _filled(rig.db.parent) if small else _size_limit(watcher.pid):
        for n in range(size):
            rig.drop(f"during{n}.pdf", rig.sheets(3, ".pdf"))
        rig.wait_for("the write to fail", lambda: rig.logged("Trying again"))
        require(rig.waiting(), "a scan that could not be stored")
    rig.drain()
    require(watcher.poll() is None, "the same watcher to carry on")
    return "no space left" if small else "file size limit"


@contextmanager
def _filled(folder: Path) -> Iterator[None]:
    ballast = folder / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(folder).free - 100_000))
    yield
    ballast.unlink()


@contextmanager
def _size_limit(pid: int) -> Iterator[None]:
    if sys.platform != "linux":
        raise OSError("Only Linux can limit another process's files; pass --small-disk.")
    process = psutil.Process(pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (100_000, usual[1]))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, usual)


def vanishing_folder(rig: Rig, size: int) -> str:
    watcher, away = rig.watch(), rig.root / "away"
    for n in range(size):
        for file in range(4):
            rig.drop(f"{n}-{file}.jpg", rig.sheets())
        time.sleep(rig.random.random())
        rig.inbox.rename(away)
        rig.wait_for("the loss to be noticed", lambda: rig.logged("Trying again") > n)  # noqa: B023
        require(not rig.inbox.exists(), "the watcher not to make the folder anew")
        away.rename(rig.inbox)
        rig.wait_for("the return", lambda: rig.logged("Working again") > n)  # noqa: B023
    rig.drain()
    require(watcher.poll() is None, "the same watcher to carry on")
    return f"away {size} times"


def stalled_write(rig: Rig, size: int) -> str:
    rig.watch()
    kinds = [(".jpg", 1), (".pdf", 3), (".tif", 3), (".png", 1)] * size
    contents = {f"slow{n}{kind}": rig.sheets(pages, kind) for n, (kind, pages) in enumerate(kinds)}
    handles = {name: (rig.inbox / name).open("wb", buffering=0) for name in contents}
    cuts = {name: round(len(contents[name]) * rig.random.uniform(0.1, 0.9)) for name in contents}
    for name, content in contents.items():
        handles[name].write(content[: cuts[name]])
    rig.wait_for("each to be tried", lambda: all(rig.logged(f"{name}:") for name in contents))
    for name, content in contents.items():
        with handles[name] as file:
            file.write(content[cuts[name] :])
        rig.finished(content)
    rig.drain()
    return f"{len(contents)} files tried while half written"


def growing_pdf(rig: Rig, size: int) -> str:
    """Once through a handle that stays open across the move, once written anew by name."""
    rig.watch()
    for n in range(size):
        first = rig.sheets(2, ".pdf")
        with (rig.inbox / f"open{n}.pdf").open("wb", buffering=0) as file:
            file.write(first)
            rig.drain()
            require(not rig.waiting(), "the short file to be moved")
            longer = _joined(rig, first, rig.sheets(2, ".pdf"))
            file.seek(0)
            file.write(longer)
            file.truncate()
        rig.finished(longer)
        rig.drain()
        rig.drop(f"open{n}.pdf", _joined(rig, longer, rig.sheets(1, ".pdf")))
        rig.drain()
    return f"{2 * size} times"


def _joined(rig: Rig, *pdfs: bytes) -> bytes:
    joined = pdfium.PdfDocument.new()
    for pdf in pdfs:
        joined.import_pages(pdfium.PdfDocument(pdf))
    joined.save(rig.root / "joined.pdf")
    return (rig.root / "joined.pdf").read_bytes()


def reused_name(rig: Rig, size: int) -> str:
    rig.watch()
    contents = [rig.sheets(1, ".pdf") for _ in range(size)]
    for content in [*contents, contents[-1]]:
        rig.drop("scan0001.pdf", content)
        rig.wait_for("the name to be free", lambda: not rig.waiting())
    return f"{size + 1} files of one name"


def flood(rig: Rig, size: int) -> str:
    staged = rig.root / "staged"
    staged.mkdir()
    for n in range(size):
        (staged / f"scan{n}.jpg").write_bytes(content := rig.sheets())
        rig.finished(content)
    rig.watch()
    for path in list(staged.iterdir()):
        path.rename(rig.inbox / path.name)
    rig.drain()
    return f"{size} files"


def bad_decoder(rig: Rig, size: int) -> str:
    (rig.root / "sitecustomize.py").write_text(BAD_DECODER)
    rig.environment["PYTHONPATH"] = str(rig.root)
    watcher = rig.watch("--patience", "5")
    for name in ("crash.jpg", "hang.jpg"):
        rig.drop(name, name.encode())
        for n in range(size):
            rig.drop(f"after-{n}-{name}", rig.sheets())
    rig.wait_for("both refusals", lambda: rig.logged("crashed") and rig.logged("took over"))
    rig.drain(leaving=2)
    require(watcher.poll() is None, "the same watcher to carry on")
    return "one crash and one hang, both left and listed"


def all_at_once(rig: Rig, size: int) -> str:
    """`ingest` is given copies of the very files that the watcher takes."""
    rig.watch()
    rig.drop("first.pdf", rig.sheets(8, ".pdf"))
    rig.drain()
    copies = rig.root / "copies"
    copies.mkdir()
    for n in range(size):
        (copies / f"{n}.jpg").write_bytes(rig.sheets())
    commands = [rig.start("ingest", copies), rig.start("report", "-o", rig.root / "reports")]
    for path in copies.iterdir():
        rig.drop(path.name, path.read_bytes())
    require([command.wait() for command in commands] == [0, 0], "both commands to succeed")
    rig.drain()
    return f"{size} files given to both"


# Each with its full size and its quick one.
SCENARIOS: dict[str, tuple[Callable[[Rig, int], str], int, int]] = {
    "kill -9": (kills, 200, 5),
    "full disk": (full_disk, 10, 1),
    "folder vanishes": (vanishing_folder, 10, 1),
    "write stalls": (stalled_write, 5, 1),
    "PDF gains pages": (growing_pdf, 5, 1),
    "name reused": (reused_name, 20, 2),
    "flood": (flood, 2000, 25),
    "decoder fails": (bad_decoder, 5, 1),
    "all at once": (all_at_once, 100, 8),
}
