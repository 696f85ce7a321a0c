"""`scanform serve`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from scanform.cli.options import DEFAULT_DB, Db

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8765, or any that is free.")
    ] = None,
    watch: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also take scans in from this folder.")
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Run the coordinator's web page on this computer, and print its address."""
    from scanform.cli.output import print_note
    from scanform.cli.watch import log_to_stderr
    from scanform.web import server

    def announce(address: str) -> None:
        print(address, flush=True)
        print_note(f"Open that address in a browser. The store is {db.absolute()}. Ctrl-C stops.")

    log_to_stderr()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.serve(db, port, watch, announce)
