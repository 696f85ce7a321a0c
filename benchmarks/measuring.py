"""Timing and tables, for every benchmark."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from scanform.cli.output import print_rows

SHARED = Path(__file__).resolve().parents[2] / "shared"
SCANFORM = (sys.executable, "-m", "scanform")

# Seconds between looks at a command's memory.
_SAMPLING = 0.1


@dataclass(frozen=True)
class Cost:
    """What a command took, with all the processes that it started."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several calls, with any child processes that they wait for."""
    times = []
    for _ in range(repeats):
        start = time.process_time() + _children_cpu()
        work()
        times.append(time.process_time() + _children_cpu() - start)
    return min(times)


def run_command(*command: str | Path | int, cwd: Path | None = None, status: int = 0) -> Cost:
    """Runs a command to its end, discarding its output. An exit status above `status` raises."""
    cpu, wall, peak = _children_cpu(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors
        )
        while True:
            try:
                ended = process.wait(_SAMPLING)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, _resident_bytes(process))
        if ended not in range(status + 1):
            errors.seek(0)
            raise RuntimeError(f"{command} ended with status {ended}: {errors.read()}")
    return Cost(time.perf_counter() - wall, _children_cpu() - cpu, peak / 1e6)


def show_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 2
) -> None:
    print(f"\n{title}\n")
    print_rows(header, rows, decimals)
    sys.stdout.flush()


def _children_cpu() -> float:
    """Windows does not keep this figure, and gives 0."""
    times = psutil.Process().cpu_times()
    return float(times.children_user + times.children_system)


def _resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    return 0
