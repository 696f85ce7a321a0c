"""Pre-filled sheets: whom each serial was printed for."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from scanform.store.connection import Store


@dataclass(frozen=True)
class Print:
    """`rater` is empty where the rater bubbles it. The texts are the names as printed."""

    serial: str
    student: str
    rater: str
    rotation: int
    student_text: str
    rater_text: str
    erased: str = ""


def add_prints(store: Store, prints: Iterable[Print]) -> None:
    store.run_many("INSERT INTO prints VALUES (?, ?, ?, ?, ?, ?, ?)", map(astuple, prints))


def find_print(store: Store, serial: str | None) -> Print | None:
    row = store.one("SELECT * FROM prints WHERE serial = ?", (serial,)) if serial else None
    return None if row is None else Print(*row)
