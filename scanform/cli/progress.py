"""A progress bar for a batch of scans, shown on stderr and only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scanner.results import RefusedFile, ScannedPage


@contextmanager
def reading_progress(
    files: int, wanted: bool = True
) -> Iterator[Callable[[ScannedPage | RefusedFile], None]]:
    """Gives a function to call with each result. Lines printed to stderr appear above the bar."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda result: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("Reading"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("pages"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        # A file counts as one page until it is opened.
        pages = files
        task = bar.add_task("", total=pages)

        def advance(result: ScannedPage | RefusedFile) -> None:
            nonlocal pages
            if isinstance(result, ScannedPage) and result.number == 1:
                pages += result.count - 1
            bar.update(task, advance=1, total=pages)

        yield advance
