"""Takes other people's names out of a typed comment, such as a signature that was copied too."""

import re
from collections.abc import Iterable

from scanform.ids import canonical_id
from scanform.results.values import Person

WITHHELD = "[name withheld]"
TITLES = {"dr", "doctor", "prof", "professor", "mr", "mrs", "ms"}
# A shorter ID in a comment is as likely a count or a dose.
SHORTEST_TELLING_ID = 5

_WORD = re.compile(r"\w+")
_WITHIN_A_NAME = re.compile(r"[ .,'\u2019-]{1,3}")
_RUN = re.compile(rf"{re.escape(WITHHELD)}({_WITHIN_A_NAME.pattern}{re.escape(WITHHELD)})+")


def without_names(text: str, reader: Person, others: Iterable[Person]) -> str:
    """Withholds an ID, a one-word name, two words of one name, and a title with a word of one.

    A first name or surname alone stays, as it may be an ordinary word or the reader's own.
    """
    words, own = list(_WORD.finditer(text)), _words_of(reader) | TITLES
    said = {word[0].casefold() for word in words}
    numbers = {canonical_id(word[0]) for word in words if len(word[0]) >= SHORTEST_TELLING_ID}
    hidden: set[int] = set()
    for person in others:
        if person.key in numbers and person.key != reader.key:
            hidden.update(word.start() for word in words if canonical_id(word[0]) == person.key)
        if (name := _words_of(person) - TITLES) & said:
            for run in _runs(text, words, name | TITLES):
                spelt = {word[0].casefold() for word in run}
                if not spelt <= own and (len(run) > 1 or spelt == name):
                    hidden.update(word.start() for word in run)
    masked = _WORD.sub(lambda word: WITHHELD if word.start() in hidden else word[0], text)
    return _RUN.sub(WITHHELD, masked)


def _words_of(person: Person) -> set[str]:
    return set(_WORD.findall(person.name.casefold()))


def _runs(text: str, words: list[re.Match[str]], name: set[str]) -> list[list[re.Match[str]]]:
    """The stretches of text that are words of the name, written as names are."""
    runs: list[list[re.Match[str]]] = []
    for word in words:
        if word[0].casefold() in name and not word[0].islower():
            if runs and _WITHIN_A_NAME.fullmatch(text, runs[-1][-1].end(), word.start()):
                runs[-1].append(word)
            else:
                runs.append([word])
    return runs
