"""Runs scanform's commands and daemons on one store, and adds up what each stage costs."""

import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SECONDS_BETWEEN_LOOKS = 0.1


@dataclass
class Spent:
    times: int = 0
    wall_seconds: float = 0
    cpu_seconds: float = 0
    peak_megabytes: float = 0


class Processes:
    """Each works in `folder`, and so on the store there. Messages go to its `log.txt`."""

    def __init__(self, scanform: Sequence[str], folder: Path) -> None:
        self.scanform, self.folder, self.log = scanform, folder, folder / "log.txt"
        self.stages: dict[str, Spent] = defaultdict(Spent)

    def run(self, stage: str, *arguments: str | Path, status: int = 0) -> str:
        """A command's output. An exit status above `status` raises."""
        with self._started(arguments) as process, self.measuring(stage, process):
            output: str = process.communicate()[0]
        if process.returncode not in range(status + 1):
            last_words = self.log.read_text(encoding="utf-8")[-1000:]
            raise RuntimeError(f"scanform ended with status {process.returncode}: {last_words}")
        return output

    @contextmanager
    def daemon(self, *arguments: str | Path) -> Iterator["subprocess.Popen[str]"]:
        with self._started(arguments) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def measuring(self, stage: str, process: "subprocess.Popen[str]") -> Iterator[None]:
        """The memory is that process's and its children's. The CPU time includes idle daemons'."""
        spent, over = self.stages[stage], threading.Event()

        def look() -> None:
            while True:
                with suppress(psutil.Error):
                    resident = sum(each.memory_info().rss for each in _family(process.pid))
                    spent.peak_megabytes = max(spent.peak_megabytes, resident / 1e6)
                if over.wait(SECONDS_BETWEEN_LOOKS):
                    return

        wall, cpu, looking = (
            time.perf_counter(),
            _cpu_of_descendants(),
            threading.Thread(target=look),
        )
        looking.start()
        try:
            yield
        finally:
            over.set()
            looking.join()
        spent.times += 1
        spent.wall_seconds += time.perf_counter() - wall
        spent.cpu_seconds += _cpu_of_descendants() - cpu

    def _started(self, arguments: Sequence[str | Path]) -> "subprocess.Popen[str]":
        with self.log.open("a", encoding="utf-8") as log:
            print("$ scanform", *arguments, file=log, flush=True)
            return subprocess.Popen(
                [*self.scanform, *arguments, "--db", "scanform.db"],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )


def _family(pid: int | None) -> list[psutil.Process]:
    head = psutil.Process(pid)
    return [head, *head.children(recursive=True)]


def _cpu_of_descendants() -> float:
    """Living and ended ones. Windows keeps no figure for the latter."""
    total = 0.0
    for place, process in enumerate(_family(None)):
        with suppress(psutil.Error):
            times = process.cpu_times()
            total += times.children_user + times.children_system
            total += times.user + times.system if place else 0
    return total
