"""Failures that a user can act on."""

from fitting.errors import FittingError
from templates.errors import TemplateError


class ScanformError(Exception):
    """Some input was refused. The message is one sentence: file, cause and remedy."""


class UsageError(ScanformError):
    """The request itself is incomplete or contradictory."""


# What the command line, the watcher and the web page show as a sentence, not a traceback.
EXPECTED_ERRORS = (ScanformError, TemplateError, FittingError, OSError)


def sentence(error: Exception) -> str:
    """The message of an expected error, without Python's `[Errno 2]` dressing."""
    if isinstance(error, PermissionError) and error.filename:
        # Windows says the same of a file that another program, such as Excel, has open.
        remedy = "close it in any program that has it open, or check its permissions"
        return f"{error.filename}: {error.strerror}; {remedy}."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
