import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from scanform.cli.app import main
from scanform.store.opening import open_store

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Finds third-party data beside the checkout, or skips the test by the data's name."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is absent")
        return SHARED / name

    return find


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `scanform ARGS` in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SCANFORM_DB", raising=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["scanform", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def store(tmp_path):
    """A new store, where the `cli` fixture's commands look for one."""
    with open_store(tmp_path / "scanform.db", create=True) as opened:
        yield opened
