"""What a watcher keeps in and beside the store: its claim on a folder, and the files it moved."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scanform.errors import ScanformError
from scanform.store.connection import Store, StoreError
from scanform.store.files import path_text


@dataclass(frozen=True)
class Shelved:
    """A file in `done/`, with the size and time that it had when it was read."""

    state: tuple[int, int]
    at: float


@contextmanager
def claim_folder(store: Store, folder: Path) -> Iterator[Callable[[], None]]:
    """Keeps other watchers of this store off the folder, and yields a way to show signs of life.

    The claim is SQLite's lock on an empty file, which every system frees when a process dies.
    """
    path = _claim_file(store, folder)
    opened = store.path.stat()

    def beat() -> None:
        # SQLite would write on into a deleted file, and the scans be moved as if they were safe.
        if not (store.path.exists() and os.path.samestat(opened, store.path.stat())):
            raise StoreError(
                f"{store.path}: the store was moved or replaced; start the watcher again."
            )
        path.touch(0o600)

    with Store(path) as claim:
        claim.run("PRAGMA busy_timeout = 1000")
        try:
            claim.value("PRAGMA journal_mode = OFF")
            claim.run("BEGIN EXCLUSIVE")
        except StoreError:
            raise ScanformError(f"{folder}: another scanform is watching it already.") from None
        with store.transaction():
            store.run("INSERT OR IGNORE INTO watched_folders VALUES (?)", (os.fsencode(folder),))
        yield beat


def own_files(store: Store, folder: Path) -> set[Path]:
    """Merely opening one of these, to see whether it is a scan, would drop SQLite's locks on it."""
    path = store.path.resolve()
    return {_claim_file(store, folder), *(Path(f"{path}{end}") for end in ("", "-wal", "-shm"))}


def last_polls(store: Store) -> dict[Path, float]:
    """The seconds since each watched folder was last listed, by a watcher in any process."""
    folders = [Path(os.fsdecode(path)) for path in store.column("SELECT * FROM watched_folders")]
    claims = {folder: _claim_file(store, folder) for folder in folders}
    return {
        folder: time.time() - claim.stat().st_mtime
        for folder, claim in claims.items()
        if claim.exists()
    }


def _claim_file(store: Store, folder: Path) -> Path:
    path = store.path.resolve()
    return path.with_name(
        f"{path.name}-watch-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    )


def shelved_files(store: Store, folder: Path) -> dict[Path, Shelved]:
    rows = store.all("SELECT path, size, modified, shelved_at FROM shelved")
    files = {Path(path): Shelved((size, modified), at) for path, size, modified, at in rows}
    return {path: file for path, file in files.items() if path.is_relative_to(folder)}


def note_shelved(store: Store, path: Path, file: Shelved) -> None:
    with store.transaction():
        row = (path_text(path), *file.state, file.at)
        store.run("INSERT OR REPLACE INTO shelved VALUES (?, ?, ?, ?)", row)


def forget_shelved(store: Store, path: Path) -> None:
    store.run("DELETE FROM shelved WHERE path = ?", (path_text(path),))
