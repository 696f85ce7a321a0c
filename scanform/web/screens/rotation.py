"""One rotation: what is in, what is missing, and who was rated low."""

from itertools import groupby

from flask import Blueprint, render_template, request
from werkzeug import Response

from scanform.office import overview
from scanform.store import progress
from scanform.store.results import issued_forms
from scanform.web import inputs
from scanform.web.desk import operator, store
from scanform.web.low_ratings import latest_low, low_limits
from scanform.web.replies import done

screen = Blueprint("rotation", __name__, url_prefix="/rotations/<id:rotation_id>")

ROWS_LISTED = 60


@screen.get("")
def show(rotation_id: int) -> str:
    rotation = inputs.rotation_numbered(rotation_id)
    with store().snapshot():
        [status] = overview.rotation_statuses(store(), [rotation])
        by_rater = [
            (rater, [sheet.student for sheet in sheets])
            for rater, sheets in groupby(status.missing, lambda sheet: sheet.rater)
        ]
        return render_template(
            "rotation.html",
            rotation=rotation,
            status=status,
            doubts=progress.count_doubts(store(), rotation_id),
            rejected=len(progress.rejected_sheets(store())),
            issued=issued_forms(store(), rotation_id),
            missing=inputs.screenful(by_rater, ROWS_LISTED, "missing"),
            waived=inputs.screenful(status.waived, ROWS_LISTED, "waived"),
            too_few=inputs.screenful(status.too_few, ROWS_LISTED, "few"),
            low=low_limits(store()),
            low_sheets=latest_low(store(), rotation_id),
        )


@screen.post("/waive")
def waive(rotation_id: int) -> Response:
    rotation, undo = inputs.rotation_numbered(rotation_id), "undo" in request.form
    rater, student = inputs.text("rater"), inputs.text("student") or None
    count = overview.waive(
        store(), rotation.name, rater, student, operator(), inputs.text("reason"), undo
    )
    return done(f"Sheets {'expected again' if undo else 'waived'}: {count}.")
