"""What a simulated rater meant, and how a reading compares with it."""

from dataclasses import dataclass
from typing import Literal

from scanner.results import FieldReading

# double: two marks. corrected: erased or struck out, and marked again. ruled: marked by one line
# down several rows. grazed: damage comes close. hidden: a bubble is covered or cut off.
Kind = Literal["plain", "double", "corrected", "ruled", "grazed", "hidden"]

# A fair doubt is one that a careful person would share.
Verdict = Literal["right", "fair doubt", "needless doubt", "silent error"]


@dataclass(frozen=True)
class Truth:
    """The labels meant in one field, joined by `|`; empty for a blank."""

    value: str
    kind: Kind = "plain"

    def judge(self, reading: FieldReading) -> Verdict:
        agrees = reading.value == self.value
        if reading.status == "ok":
            guessed_blank = self.kind == "hidden" and not reading.value
            return "right" if agrees and not guessed_blank else "silent error"
        if reading.status == "multiple" and agrees:
            return "right"
        return "needless doubt" if self.kind == "plain" else "fair doubt"
