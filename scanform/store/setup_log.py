"""Who changed what concerns no one page, such as a grading rule or the roster."""

from dataclasses import dataclass

from scanform.operators import login_name
from scanform.store.connection import Store, now


@dataclass(frozen=True)
class SetupChange:
    operator: str
    made_at: str
    what: str
    reason: str


def log_setup(store: Store, operator: str, what: str, reason: str = "") -> None:
    """Call it in the change's own transaction. With no operator, the login name is logged."""
    sql = "INSERT INTO setup_log (operator, made_at, what, reason) VALUES (?, ?, ?, ?)"
    store.run(sql, (operator.strip() or login_name(), now(), what, reason))


def setup_changes(store: Store, limit: int = -1, offset: int = 0) -> list[SetupChange]:
    """Latest first."""
    sql = "SELECT operator, made_at, what, reason FROM setup_log ORDER BY id DESC LIMIT ? OFFSET ?"
    return [SetupChange(*row) for row in store.all(sql, (limit, offset))]
