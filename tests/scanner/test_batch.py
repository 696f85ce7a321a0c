"""The pool, with real processes. A stand-in for the reader obeys the shade of each page."""

import itertools
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from PIL import Image

from scanner.batch import PAGES_PER_TASK, TASKS_AHEAD, ReaderPool
from scanner.results import RefusedFile

CRASH, HANG, CRASH_ONCE, RAISE = 250, 251, 252, 253

STAND_IN = f"""
import os, pathlib, sys, time, types
from scanner.results import FormPage

class PageReader:
    def __init__(self, templates, keep_images):
        if templates:
            raise ValueError("a bad template")

    def read(self, page):
        shade = int(page.grey[0, 0])
        print("noise from a library", flush=True)
        seen = pathlib.Path(__file__).with_name(f"seen-{{shade}}")
        again = seen.exists()
        seen.touch()
        if shade == {CRASH} or (shade == {CRASH_ONCE} and not again):
            os._exit(9)
        if shade == {HANG}:
            time.sleep(600)
        if shade == {RAISE}:
            raise IndexError("a bug")
        return FormPage(str(shade), "front", (), code=str(os.getpid()))

sys.modules["scanner.reader"] = types.SimpleNamespace(PageReader=PageReader)
"""


@pytest.fixture
def make(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def make(name, *shades):
        first, *rest = (Image.new("L", (8, 8), shade) for shade in shades)
        first.save(tmp_path / name, save_all=bool(rest), append_images=rest, quality=100)
        return tmp_path / name

    return make


def brief(results):
    """The shade of each page that was read, and the kind of each refusal or rejection."""
    outcomes = (each if isinstance(each, RefusedFile) else each.result for each in results)
    return [getattr(each, "kind", None) or int(each.template_key) for each in outcomes]


def worker_of(page):
    return psutil.Process(int(page.result.code))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pages_come_in_order_and_one_file_is_shared_among_workers(make, tmp_path):
    paths = [make("a.png", 1), make("b.pdf", *range(100)), tmp_path / "no.pdf", make("c.tif", 7, 8)]
    with ReaderPool([], jobs=2) as pool:
        results = list(pool.read(paths))
        assert brief(results) == [1, *range(100), "inaccessible", 7, 8]
        assert [(r.number, r.count) for r in results[1:101]] == [(n + 1, 100) for n in range(100)]
        workers = {worker_of(page) for page in results[1:101]}
        assert len(workers) == 2
    assert all(map(has_ended, workers))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_or_a_hang_costs_only_the_guilty_file(make, jobs):
    paths = [make(f"{n}.png", shade) for n, shade in enumerate([1, CRASH, 2, HANG, 3])]
    with ReaderPool([], jobs, patience=2) as pool:
        results = list(pool.read(paths))
    assert brief(results) == [1, "crashed", 2, "crashed", 3]
    assert "crashed" in results[1].reason and "over 2 s" in results[3].reason


def test_faults_part_of_the_way_through_a_file(make):
    paths = [make("a.pdf", 1, CRASH, 2), make("b.pdf", 3, RAISE, 4), make("c.pdf", 5, 6, 7)]
    paths[2].write_bytes(b"\0\0".join(paths[2].read_bytes().rsplit(b"\xff\xd8", 1)))
    with ReaderPool([], jobs=1) as pool:
        assert brief(pool.read(paths)) == [1, "crashed", 3, "undecodable", 4, 5, 6, "undecodable"]


def test_a_killed_worker_is_no_files_fault(make, tmp_path):
    with ReaderPool([], jobs=1) as pool:
        (page,) = pool.read([make("a.png", 1)])
        worker_of(page).kill()
        assert brief(pool.read([make("b.png", 2)])) == [2]
        assert brief(pool.read([make("c.png", CRASH_ONCE)])) == [CRASH_ONCE]


def test_files_are_closed_and_never_remembered(make, monkeypatch, tmp_path):
    with ReaderPool([], jobs=1) as pool:
        for shades in ([1, 2], [1, 2, 3], [4]):
            path = make("scan.pdf", *shades)
            results = list(itertools.islice(pool.read([path]), len(shades)))
            assert brief(results) == shades
            assert str(path) not in [file.path for file in worker_of(results[0]).open_files()]
        monkeypatch.chdir(tmp_path)
        assert brief(pool.read([Path("scan.pdf")])) == [4]


def test_a_file_replaced_while_it_is_read_is_not_mixed_with_the_old(make):
    path = make("scan.pdf", *[1] * 20 * PAGES_PER_TASK)
    new = make("new.pdf", *[2] * 20 * PAGES_PER_TASK)
    with ReaderPool([], jobs=1) as pool:
        results = pool.read([path, make("next.png", 3)])
        next(results)
        path.write_bytes(new.read_bytes())
        *old, refusal, following = brief(results)
    assert set(old) <= {1} and (refusal, following) == ("incomplete", 3)


def test_little_is_read_ahead_and_an_idle_pool_rests(make):
    path, taken = make("a.png", 1), itertools.count()
    with ReaderPool([], jobs=1) as pool:
        results = pool.read(path for _ in taken)
        worker = worker_of(next(results))
        results.close()
        assert next(taken) <= TASKS_AHEAD
        assert brief(pool.read([make("b.png", 2)])) == [2]
        assert worker.cpu_percent(0.5) < 5


def test_a_reader_that_cannot_be_made_is_an_error_and_no_files_fault(make, monkeypatch):
    with ReaderPool(["bad"], jobs=1) as pool, pytest.raises(ValueError, match="a bad template"):
        list(pool.read([make("a.png", 1)]))
    monkeypatch.setattr(sys, "executable", "no such program")
    with ReaderPool([], jobs=1) as pool, pytest.raises(ChildProcessError):
        list(pool.read([make("a.png", 1)]))


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_workers_end_with_a_script_that_has_no_main_guard(make, tmp_path, ending):
    (tmp_path / "script.py").write_text(
        "import pathlib, signal, sys\n"
        "from scanner.batch import ReaderPool\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "print('started', flush=True)\n"
        "with ReaderPool([]) as pool:\n"
        "    list(pool.read([pathlib.Path(sys.argv[1])]))\n"
    )
    command = [sys.executable, tmp_path / "script.py", make("a.png", HANG)]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as script:
        eventually((tmp_path / f"seen-{HANG}").exists)
        (worker,) = script.children()
        script.send_signal(getattr(signal, ending))
        assert script.communicate(timeout=30)[0] == b"started\n"
    eventually(lambda: has_ended(worker))
