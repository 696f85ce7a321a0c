"""A pass mark, and whom it fails."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from fitting.arrays import Floats
from fitting.measurement.inference import Interval


@dataclass(frozen=True, eq=False)
class Standard:
    """A score at the cut passes; `fail_rate` is the percentage of students below it.

    A figure that is None has its reason in `undefined`. Judges' cuts are in items, with `percent`
    the same on 0-100. `details` has a row per station or judge. `scores`, the graded `sheets` and
    Hofstee's `limits` are kept for charts.
    """

    method: str
    cut: float | None
    standard_error: float | None = None
    percent: float | None = None
    items: int | None = None
    students: int | None = None
    failed: int | None = None
    fail_rate: float | None = None
    details: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    undefined: dict[str, str] = field(default_factory=dict)
    scores: Floats | None = field(default=None, repr=False)
    sheets: pd.DataFrame | None = field(default=None, repr=False)
    limits: tuple[Interval, Interval] | None = field(default=None, repr=False)

    @property
    def pass_mark(self) -> float | None:
        """The cut on the scale of the students' scores."""
        return self.cut if self.percent is None else self.percent

    def applied_to(self, scores: Floats, rounded: Callable[[float], float] = float) -> Self:
        """With the fail rate among these scores; `rounded` is how a grading rule keeps the cut."""
        if self.pass_mark is None:
            return replace(self, students=len(scores), scores=scores)
        failed = count_failing(scores, rounded(self.pass_mark))
        rate = 100 * failed / len(scores)
        return replace(self, students=len(scores), failed=failed, fail_rate=rate, scores=scores)


def count_failing(scores: Floats, cut: float) -> int:
    """Rounding error must not fail a student who is exactly on the cut."""
    return int(np.sum(scores < cut - 1e-9))
