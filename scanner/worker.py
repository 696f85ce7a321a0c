"""The program that each worker process runs: tasks on stdin, their answers on stdout."""

import faulthandler
import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO, TextIO

import cv2

from scanner.errors import UnreadableError
from scanner.files import Document, open_document
from scanner.reader import PageReader
from scanner.results import PageResult, RefusedFile, RejectedPage, ScannedPage
from scanner.tasks import Opened, Task, receive, send, stamp_of


def main() -> None:
    requests, answers = _take_over(sys.stdin, "rb"), _take_over(sys.stdout, "wb")
    cv2.setNumThreads(1)
    templates, keep_images, patience = receive(requests)
    try:
        reader = PageReader(templates, keep_images)
    except Exception as error:
        send(answers, error)
        return
    send(answers, None)

    def answer(message: object) -> None:
        send(answers, message)
        arm()

    def arm() -> None:
        # The pool ends a worker that hangs. This ends one that hangs after the pool was killed.
        faulthandler.dump_traceback_later(2 * patience, exit=True)

    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    while task := tasks.get():
        arm()
        send(answers, _carry_out(task, reader, answer))
        faulthandler.cancel_dump_traceback_later()


def _take_over(stream: TextIO, mode: str) -> IO[bytes]:
    """Moves a pipe out of the libraries' way.

    What they print must not land among the answers, and on Windows a library cannot load while
    stdin is being read.
    """
    pipe = os.fdopen(os.dup(stream.fileno()), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), stream.fileno())
    return pipe


def _listen(requests: IO[bytes], tasks: SimpleQueue[Task]) -> None:
    """Ends the process as soon as the pool has gone, even in the middle of a page."""
    try:
        while True:
            tasks.put(receive(requests))
    finally:
        os._exit(0)


def _carry_out(
    task: Task, reader: PageReader, answer: Callable[[ScannedPage], None]
) -> Opened | RefusedFile:
    try:
        stamp = task.opened.stamp if task.opened else stamp_of(task.folder / task.path)
        with open_document(task.folder / task.path) as document:
            count = task.opened.count if task.opened else document.count
            for index in task.indexes:
                result = _read_page(document, index, count, reader)
                answer(ScannedPage(task.path, index + 1, count, result))
        if stamp_of(task.folder / task.path) != stamp:
            reason = "The file changed while it was being read; read it again when it is finished."
            return RefusedFile(task.path, "incomplete", reason)
    except UnreadableError as error:
        return RefusedFile(task.path, error.kind, str(error))
    except MemoryError:
        reason = "There is not enough memory to read the file; scan it at 300 dpi."
        return RefusedFile(task.path, "too_large", reason)
    except OSError as error:
        reason = f"{error.strerror or error}; check the path and its permissions."
        return RefusedFile(task.path, "inaccessible", reason)
    return Opened(count, stamp)


def _read_page(document: Document, index: int, count: int, reader: PageReader) -> PageResult:
    try:
        return reader.read(document.page(index))
    except UnreadableError as error:
        if count == 1:
            raise
        return RejectedPage("undecodable", str(error))
    except (OSError, MemoryError):
        raise
    except Exception as error:
        # A fault of ours on one odd page must not cost the pages after it.
        cause = " ".join(repr(error).split())
        return RejectedPage("undecodable", f"Reading the page failed ({cause}); scan it again.")


if __name__ == "__main__":
    main()
