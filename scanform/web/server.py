"""The page on this computer's own address, with a watcher beside it if one is wanted."""

import os
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from waitress import create_server

from scanform.errors import ScanformError
from scanform.store.opening import open_store, store_exists
from scanform.web.app import create_app
from scanform.web.guards import LOOPBACK, MOST_UPLOAD_BYTES

USUAL_PORT = 8765
# A browser opens six connections, and a download may hold one for long.
THREADS = 8
# Each query waits this long for its turn while a fit runs. Python's 5 ms makes screens crawl.
THREAD_TURN_SECONDS = 0.0002


def serve(
    db: str | os.PathLike[str] = "scanform.db",
    port: int | None = None,
    watch: str | os.PathLike[str] | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Serves the page until Ctrl-C. `announce` is given its address once it listens.

    With `watch`, the server runs on while the watcher does, and stops if it fails.
    """
    db, token = Path(db), secrets.token_urlsafe(24)
    if watch is not None and not Path(watch).is_dir():
        raise ScanformError(f"{watch}: there is no such folder; check the path, or mount it.")
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        if watch is not None or store_exists(db):
            # While one connection stays open, closing the others does not wait for the disk.
            stack.enter_context(open_store(db, create=True))
        elif not db.absolute().parent.is_dir():
            raise ScanformError(f"{db.parent}: there is no such folder; check --db.")
        app = create_app(db, token)
        for name in app.jinja_env.list_templates():
            app.jinja_env.get_template(name)
        server = create_server(
            app, sockets=[listener], threads=THREADS, max_request_body_size=MOST_UPLOAD_BYTES
        )
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(THREAD_TURN_SECONDS)
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
        if watch is None:
            server.run()
        else:
            from scanform.watching import watcher

            threading.Thread(target=server.run, name="web", daemon=True).start()
            watcher.watch(watch, db)


def _listen(port: int | None) -> socket.socket:
    """With no port named: the usual one, or else any that is free."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listen(0)
        raise ScanformError(
            f"Port {port} is in use or barred; choose another with --port."
        ) from None
