"""What the server keeps between requests, and what a request works with."""

from dataclasses import dataclass
from pathlib import Path

from flask import current_app, g, request

from scanform.operators import login_name
from scanform.store.connection import Store
from scanform.store.opening import open_store
from scanform.web.latest_results import LatestResults
from scanform.web.notices import Notices
from scanform.web.scan_queue import ScanQueue

OPERATOR_COOKIE = "scanform_operator"


@dataclass(frozen=True)
class Desk:
    db: Path
    scans: ScanQueue
    results: LatestResults
    notices: Notices


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def store() -> Store:
    """This request's connection."""
    if "store" not in g:
        g.store = open_store(desk().db)
    opened: Store = g.store
    return opened


def close_store(_: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def operator() -> str:
    """The name that changes are logged under."""
    return request.cookies.get(OPERATOR_COOKIE) or login_name()
