"""Why a file, or one page of it, gives no picture."""

from scanner.results import Refusal


class UnreadableError(Exception):
    """The message is one sentence, cause and remedy, without the file's name."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


def cut_short() -> UnreadableError:
    return UnreadableError(
        "incomplete", "The file is incomplete (cut short or damaged); copy or scan it again."
    )


def damaged_picture() -> UnreadableError:
    return UnreadableError("unsupported", "The picture on the page is damaged; scan it again.")
