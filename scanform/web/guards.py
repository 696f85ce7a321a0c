"""Who may ask, and what a browser may do with the answers."""

import hmac
import secrets
from typing import Any

from flask import Flask, Response, request

LOOPBACK = "127.0.0.1"
# A 300 dpi colour scan of 500 pages fits.
MOST_UPLOAD_BYTES = 500_000_000
MOST_UPLOAD_FILES = 2000

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(app: Flask, token: str) -> None:
    """Every address carries the token. A cookie would also go to other ports of this computer."""
    form_token = secrets.token_urlsafe()
    app.jinja_env.globals.update(
        token=token,
        form_token=form_token,
        most_upload_bytes=MOST_UPLOAD_BYTES,
        most_upload_files=MOST_UPLOAD_FILES,
    )
    # A form has a few fields beside its files.
    app.config.update(MAX_CONTENT_LENGTH=MOST_UPLOAD_BYTES, MAX_FORM_PARTS=MOST_UPLOAD_FILES + 20)

    @app.url_defaults
    def add_token(_: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.before_request
    def refuse_strangers() -> Response | None:
        # First, because any failure after it is shown on a screen, which holds the token.
        if not _same(request.args.get("token", ""), token):
            return _refusal("Open the whole address that `scanform serve` printed when it started.")
        if request.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            return _refusal("This page answers only at the address that `scanform serve` printed.")
        if request.method not in ("GET", "HEAD") and not (
            request.origin in (None, f"http://{request.host}")
            and _same(request.form.get("form_token", ""), form_token)
        ):
            return _refusal("This request did not come from the page; reload it and try again.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _refusal(sentence: str) -> Response:
    """Plain text, since every screen holds the token."""
    return Response(sentence, 403, mimetype="text/plain")
