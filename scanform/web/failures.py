"""Whatever goes wrong is shown as a sentence."""

import re

from flask import current_app, render_template, request
from werkzeug.exceptions import HTTPException

from scanform.errors import EXPECTED_ERRORS, sentence
from scanform.office.review import StalePageError
from scanform.web.guards import MOST_UPLOAD_BYTES, MOST_UPLOAD_FILES

TOO_LARGE = (
    f"That is more than {MOST_UPLOAD_BYTES // 10**6} MB or {MOST_UPLOAD_FILES:,} files at once; "
    "send it in parts."
)
# The library's sentences name the command line's options.
FIELDS = {
    "--template": "the field “Form”",
    "--scale": "the field “Plain scale”",
    "--rotation": "the field “Rotation”",
    "`scanform roster`": "“Load the roster”",
    "`scanform status`": "the rotation's progress",
}
_OPTION = re.compile("|".join(FIELDS))
BY_STATUS = {404: "There is nothing at this address.", 413: TOO_LARGE}


def explain(error: BaseException) -> str:
    if isinstance(error, EXPECTED_ERRORS):
        return _OPTION.sub(lambda option: FIELDS[option[0]], sentence(error))
    return (
        f"scanform met a fault of its own ({type(error).__name__}) and left this undone; "
        "please report it, with what the window that runs scanform shows."
    )


def show_failure(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 400
        problem = BY_STATUS.get(status, "This request is incomplete; reload the page and retry.")
    elif isinstance(error, EXPECTED_ERRORS):
        status, problem = 409 if isinstance(error, StalePageError) else 400, explain(error)
    else:
        # The path alone: the query holds the token.
        current_app.logger.error("%s failed", request.path, exc_info=error)
        status, problem = 500, explain(error)
    return render_template("failure.html", problem=problem, stale=status == 409), status
