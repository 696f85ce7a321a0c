"""How an action ends: back at a screen with a notice, or with a file to save."""

import io
from collections.abc import Iterable
from urllib.parse import quote, urlencode

from flask import redirect, request, send_file, url_for
from werkzeug import Response

from scanform.web.desk import desk
from scanform.web.notices import Notice


def done(*sentences: str, to: str | None = None, change: int | None = None) -> Response:
    """Goes on to the screen that the form names, unless `to` is given."""
    address = to or way_back()
    if sentences:
        address += f"&notice={desk().notices.post(Notice(sentences, change))}"
    return redirect(address, 303)


def way_back() -> str:
    address = request.form.get("back", "")
    is_ours = address.startswith("/") and address[1:2] not in "/\\" and address.isprintable()
    return address if is_ours and "?" in address else url_for("home.show")


def here(**changes: object) -> str:
    """This screen's address, with some of its query changed."""
    query = request.args.to_dict() | changes
    query.pop("notice", None)
    return f"{quote(request.path)}?{urlencode(query)}"


def download(content: bytes, name: str, notes: Iterable[str] = ()) -> Response:
    """The page shows `notes` when it has saved the file."""
    safe_name = "".join(c if c.isalnum() or c in " ._-" else "-" for c in name).strip(" .")
    response = send_file(io.BytesIO(content), as_attachment=True, download_name=safe_name)
    response.headers["Scanform-Name"] = quote(safe_name)
    response.headers["Scanform-Notes"] = quote(" ".join(notes))
    return response
