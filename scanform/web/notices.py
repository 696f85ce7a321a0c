"""What an action came to, kept here for the next screen so that no cookie holds a name."""

import secrets
import threading
from dataclasses import dataclass

# Far more than the tabs that one person has open.
MOST_KEPT = 100


@dataclass(frozen=True)
class Notice:
    """`change` can be undone from the notice."""

    sentences: tuple[str, ...]
    change: int | None = None


class Notices:
    def __init__(self) -> None:
        self._waiting: dict[str, Notice] = {}
        self._lock = threading.Lock()

    def post(self, notice: Notice) -> str:
        key = secrets.token_hex(4)
        with self._lock:
            self._waiting[key] = notice
            if len(self._waiting) > MOST_KEPT:
                del self._waiting[next(iter(self._waiting))]
        return key

    def take(self, key: str) -> Notice | None:
        with self._lock:
            return self._waiting.pop(key, None)
