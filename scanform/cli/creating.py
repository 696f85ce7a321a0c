"""Commands that add data may create the store, and say where."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scanform.cli.output import print_note
from scanform.store.opening import store_exists


@contextmanager
def announcing_new_store(db: Path) -> Iterator[None]:
    existed = store_exists(db)
    try:
        yield
    finally:
        if not existed and store_exists(db):
            print_note(f"Created the store {db.absolute()}")
