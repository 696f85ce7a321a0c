"""What can be wrong with a template."""

from collections.abc import Iterator
from contextlib import contextmanager


class TemplateError(Exception):
    """A template cannot be used. The message is one sentence: file, cause and remedy."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Puts the file's name before the cause, for code that sees only the file's contents."""
    try:
        yield
    except TemplateError as error:
        raise TemplateError(f"{source}: {error}") from None
    except OSError as error:
        raise TemplateError(f"{error.filename or source}: {error.strerror}.") from None
