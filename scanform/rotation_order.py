"""Which rotation came first, where only the names can tell."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20)\d\d")


def in_time_order(names: Iterable[str]) -> list[str]:
    """Numbers and numbered names (R2, R10; Block 6 2026, Block 1 2027) by their numbers.

    Any other set of names keeps its order. Sheets that name no rotation come first.
    """
    given = list(names)
    named = [name for name in given if name]
    wordings = {"".join(_DIGITS.sub("#", name).casefold().split()) for name in named}
    if len(wordings) == 1 and not any(map(_is_day_and_month, named)):
        named.sort(key=_numbers)
    return [name for name in given if not name] + named


def _is_day_and_month(name: str) -> bool:
    """Like 01/02/2027, where nothing says which number is the month."""
    return re.search(r"(?<!\d)\d\d?([./-])\d\d?\1\d\d", name) is not None


def _numbers(name: str) -> list[int]:
    years_first = sorted(_DIGITS.findall(name), key=lambda digits: not _YEAR.fullmatch(digits))
    return [int(digits) for digits in years_first]
