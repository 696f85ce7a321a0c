"""Files from the browser onto the disk. Their names never choose a path."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from scanform.errors import EXPECTED_ERRORS, ScanformError, sentence

# Characters. Windows allows 260 in a whole path.
LONGEST_NAME = 60


def uploads_folder(db: Path) -> Path:
    return db.with_name(f"{db.stem}-uploads")


def new_folder(db: Path) -> Path:
    """A place beside the store for one upload, as private as the store."""
    uploads_folder(db).mkdir(mode=0o700, exist_ok=True)
    folder = uploads_folder(db) / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}"
    folder.mkdir(mode=0o700)
    return folder


def save(file: FileStorage, folder: Path, place: int = 1) -> Path:
    """The file's place in the upload leads its name, so that no two names are the same."""
    path = folder / secure_filename(f"{place}-{(file.filename or '')[-LONGEST_NAME:]}")
    with path.open("xb") as target:
        file.save(target)
        target.flush()
        os.fsync(target.fileno())
    return path


@contextmanager
def named_as_sent(path: Path, file: FileStorage) -> Iterator[None]:
    """Errors speak of the file that the person chose, and not of our copy."""
    try:
        yield
    except EXPECTED_ERRORS as error:
        raise ScanformError(sentence(error).replace(str(path), file.filename or "")) from error
