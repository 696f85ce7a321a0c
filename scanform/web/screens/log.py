"""Who changed what, when and why."""

from flask import Blueprint, render_template
from werkzeug import Response

from scanform.office.review import Reviewer
from scanform.store.browsing import latest_changes
from scanform.store.changes import find_change
from scanform.store.setup_log import setup_changes
from scanform.web import inputs
from scanform.web.desk import operator, store
from scanform.web.replies import done

screen = Blueprint("log", __name__)

CHANGES_LISTED = 50


@screen.get("/changes")
def show() -> str:
    found = inputs.screenful(lambda *part: latest_changes(store(), *part), CHANGES_LISTED)
    setup = inputs.screenful(lambda *part: setup_changes(store(), *part), CHANGES_LISTED, "setup")
    log = [find_change(store(), id) for id in found.rows]
    return render_template("log.html", found=found, log=log, setup=setup)


@screen.post("/changes/<id:change>/undo")
def undo(change: int) -> Response:
    Reviewer(store(), operator()).undo(change)
    return done(f"Change {change} is undone.")
