"""What the pool and its worker processes say to each other."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

# Size, time of change and inode: it differs once a file has grown or been replaced.
Stamp = tuple[int, int, int]


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ino


@dataclass(frozen=True)
class Opened:
    """A file as it was when its pages were counted."""

    count: int
    stamp: Stamp


@dataclass(frozen=True)
class Task:
    """Some pages of a file, by index. A file's first task counts them; later ones are told.

    The answer is each ScannedPage in turn and then, with the file closed, Opened or a RefusedFile.
    """

    path: Path
    folder: Path  # The caller's working folder, which may change after a worker starts.
    indexes: range = range(1)
    opened: Opened | None = None


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError once the other process has gone."""
    try:
        return pickle.load(pipe)
    except pickle.UnpicklingError as error:
        raise EOFError from error
