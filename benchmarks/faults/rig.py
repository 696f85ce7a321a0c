"""A scanner's folder, a store and real scanform processes, with a tally of what was fed in."""

import hashlib
import os
import random
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import SCANFORM
from scanform.store.opening import open_store
from scanform.store.ratings import counted_ratings
from simulation.scans import Sheet, save, scan

FIRST_STUDENT = 314_000_000
# Generous, so that a loaded machine is never taken for a fault.
PATIENCE_SECONDS = 120


class FaultError(AssertionError):
    """A scenario did not go as it must for its result to mean anything."""


@dataclass(frozen=True)
class Audit:
    sheets: int
    lost: int
    doubled: int
    misread: int
    scans_harmed: int
    integrity: str


class Rig:
    def __init__(self, root: Path, seed: int = 0) -> None:
        self.root, self.random = root, random.Random(seed)
        self.inbox, self.db, self.log = root / "inbox", root / "store/s.db", root / "log.txt"
        self.environment: dict[str, str] = {}
        self._marks: dict[str, str] = {}
        self._files: Counter[bytes] = Counter()
        self._processes: list[subprocess.Popen[bytes]] = []
        self.inbox.mkdir()
        self.db.parent.mkdir()
        self.log.touch()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def sheets(self, count: int = 1, suffix: str = ".jpg") -> bytes:
        """A file of new sheets, each for a student of its own. They now must be counted."""
        scans = []
        for _ in range(count):
            n = len(self._marks)
            student, mark = str(FIRST_STUDENT + n), self.random.choice("12345")
            marks = {f"q{item}": self.random.choice("12345") for item in range(2, 30)}
            self._marks[student] = mark
            sheet = Sheet(student, str(271_820 + n % 7), "2601", marks | {"q1": mark})
            scans.append(scan(sheet, seed=n))
        return save(self.root / f"new{suffix}", *scans).read_bytes()

    def drop(self, name: str, content: bytes) -> Path:
        """Writes a finished scan into the folder."""
        path = self.inbox / name
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
        self.finished(content)
        return path

    def finished(self, content: bytes) -> None:
        """Notes a scan that must still be somewhere in the folder at the end."""
        self._files[hashlib.sha256(content).digest()] += 1

    def start(self, *arguments: str | Path) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*SCANFORM, *arguments, "--db", self.db],
                stdout=log,
                stderr=log,
                env=os.environ | self.environment,
            )
        self._processes.append(process)
        return process

    def watch(self, *options: str) -> subprocess.Popen[bytes]:
        """Starts a watcher with a short settle time, and waits until it watches."""
        before = self.logged("Watching")
        process = self.start("watch", self.inbox, "--settle", "0.3", *options)
        self.wait_for("the watcher to start", lambda: self.logged("Watching") > before)
        return process

    def logged(self, words: str) -> int:
        return self.log.read_text(encoding="utf-8").count(words)

    def waiting(self) -> list[Path]:
        return [path for path in self.inbox.iterdir() if path.is_file()]

    def counted(self) -> int:
        with open_store(self.db, create=True) as store:
            return int(store.value("SELECT count(*) FROM sheets WHERE counted"))

    def wait_for(self, what: str, happened: Callable[[], object], pause: float = 0.05) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS + len(self._marks) / 2
        while not happened():
            if time.monotonic() > deadline:
                raise FaultError(f"Waited in vain for {what}:\n{self.log.read_text()[-2000:]}")
            time.sleep(pause)

    def drain(self, leaving: int = 0) -> None:
        """Waits until every sheet is counted and every scan moved; `audit` tells if not."""
        with suppress(FaultError):
            self.wait_for(
                "all sheets",
                lambda: len(self.waiting()) <= leaving and self.counted() >= len(self._marks),
                pause=0.2,
            )

    def audit(self) -> Audit:
        if self.logged("Traceback"):
            raise FaultError(self.log.read_text())
        with open_store(self.db) as store:
            integrity = str(store.value("PRAGMA integrity_check"))
            integrity += " but for foreign keys" * bool(store.all("PRAGMA foreign_key_check"))
            stored = [
                pair
                for ratings in counted_ratings(store)
                for pair in zip(ratings.sheets["student"], ratings.labels["q1"], strict=True)
            ]
        times = Counter(student for student, _ in stored)
        files = (path for path in self.inbox.rglob("*") if path.is_file())
        present = Counter(hashlib.sha256(path.read_bytes()).digest() for path in files)
        return Audit(
            sheets=len(self._marks),
            lost=len(self._marks.keys() - times.keys()),
            doubled=times.total() - len(times),
            misread=sum(self._marks.get(student) != mark for student, mark in stored),
            scans_harmed=(self._files - present).total(),
            integrity=integrity,
        )


def require(fact: object, what: str) -> None:
    if not fact:
        raise FaultError(f"The scenario needs {what}.")
