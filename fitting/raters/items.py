"""What the marks within sheets say: how hard each item is, and how noisy one mark."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fitting.arrays import Floats
from fitting.raters.sheets import Sheets

# An item's difficulty is pulled toward none by this many imagined marks: items differ by about
# half as much as a mark errs.
PRIOR_MARKS = 4.0


@dataclass(frozen=True)
class Items:
    """With no items known, sheets get no allowance and count one mark each."""

    difficulty: dict[str, float] = field(default_factory=dict)  # points; they sum to zero
    noise: float = 0.0  # variance of one mark about its sheet's level, in squared points

    def marked(self, sheets: Sheets) -> tuple[Floats, Floats]:
        """Each sheet's number of marks, and the mean difficulty of the items that have one."""
        if sheets.points is None or not self.difficulty:
            return np.ones(len(sheets)), np.zeros(len(sheets))
        present = _present(sheets.points)
        difficulty = np.array([self.difficulty.get(str(name), 0.0) for name in sheets.points])
        marks = np.maximum(present.sum(axis=1), 1.0)
        # Counted over the skipped items, so that a complete sheet gets exactly none.
        return marks, np.einsum("ij,j->i", ~present, -difficulty) / marks


def measure_items(points: pd.DataFrame | None) -> Items:
    """Least squares for `mark = sheet's level - item's difficulty`, the levels eliminated."""
    if points is None:
        return Items()
    present = _present(points)
    marks = np.maximum(present.sum(axis=1), 1.0)
    centred = np.where(present, points.to_numpy(dtype=float, na_value=np.nan), 0.0)
    centred -= (centred.sum(axis=1) / marks)[:, None]
    centred *= present
    counts, totals = present.sum(axis=0), centred.sum(axis=0)
    shared = present / np.sqrt(marks)[:, None]
    difficulty = -np.linalg.solve(np.diag(counts + PRIOR_MARKS) - shared.T @ shared, totals)
    freedom = (marks - 1).sum() - ((counts > 0).sum() - 1)
    if freedom < 1:
        return Items()
    noise = (np.einsum("ij,ij->", centred, centred) + difficulty @ totals) / freedom
    return Items(dict(zip(map(str, points), difficulty.tolist(), strict=True)), float(noise))


def _present(points: pd.DataFrame) -> np.typing.NDArray[np.bool_]:
    return points.notna().to_numpy()
