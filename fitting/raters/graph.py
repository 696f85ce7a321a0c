"""Students and raters as a graph whose edges are sheets."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fitting.arrays import Codes, Floats

# A cut is narrow where the sheets across it are at most this share of the sheet ends on its
# smaller side. Random assignment gives about 0.25; two sites that share three raters, about 0.08.
NARROW_SHARE = 0.16
# More linking sheets than this measure the gap between two groups to about two points.
FEW_SHEETS = 40
FEWEST_STUDENTS = 4  # fewer are not a group worth naming
MOST_HALVINGS = 4
SMOOTHINGS = 25  # enough to leave a thousandth of any pattern but the bottleneck's


def connected_parts(student: Codes, rater: Codes) -> Codes:
    """For each sheet, the number of its part: no chain of sheets joins two parts."""
    first_rater = student.max() + 1
    size = first_rater + rater.max() + 1
    edges = sparse.coo_array((np.ones(len(rater)), (student, first_rater + rater)), (size, size))
    return np.asarray(connected_components(edges, directed=False)[1][student], np.intp)


def linked_groups(student: Codes, rater: Codes) -> tuple[Codes, Codes]:
    """The group of each student and each rater: groups share no sheets, or only a few.

    Every group is halved at its narrowest place, if that is narrow, and then its halves are.
    """
    ends = np.array([student, student.max() + 1 + rater])
    group = np.zeros(ends.max() + 1, np.intp)
    group[ends] = connected_parts(student, rater)
    is_student = np.arange(len(group)) <= student.max()
    for _ in range(MOST_HALVINGS):
        inside = ends[:, group[ends[0]] == group[ends[1]]]
        beyond = _beyond_narrow_cut(inside, group, is_student)
        if not beyond.any():
            break
        group = np.unique(2 * group + beyond, return_inverse=True)[1]
    return group[is_student], group[~is_student]


def _positions(ends: Codes, degree: Floats) -> Floats:
    """Numbers averaged with their neighbours' until only a bottleneck keeps them apart.

    This is power iteration toward each group's Fiedler vector, all groups at once.
    """
    size = len(degree)
    to_raters = sparse.csr_array((1 / degree[ends[1]], tuple(ends[::-1])), (size, size))
    to_students = sparse.csr_array((1 / degree[ends[0]], tuple(ends)), (size, size))
    position = np.random.default_rng(0).standard_normal(size)
    for _ in range(SMOOTHINGS):
        position = to_students @ (to_raters @ position)
    return np.asarray(position + to_raters @ position)


def _beyond_narrow_cut(ends: Codes, group: Codes, is_student: NDArray[np.bool_]) -> Codes:
    """1 for the nodes past their group's narrowest cut, where that cut is narrow enough."""
    degree = np.maximum(np.bincount(ends.ravel(), minlength=len(group)), 1.0)
    order = np.lexsort((_positions(ends, degree), group))
    rank, ranked_group = order.argsort(), group[order]
    opens, closes = np.sort(rank[ends], axis=0)
    crossing = np.cumsum(
        np.bincount(opens, minlength=len(rank)) - np.bincount(closes, minlength=len(rank))
    )

    def smaller_side(values: Floats) -> Floats:
        totals = np.bincount(group, values)
        before = values[order].cumsum() - (totals.cumsum() - totals)[ranked_group]
        return np.asarray(np.minimum(before, totals[ranked_group] - before))

    share = crossing / np.maximum(smaller_side(degree), 1)
    allowed = (crossing <= FEW_SHEETS) & (smaller_side(is_student.astype(float)) >= FEWEST_STUDENTS)
    candidates = np.flatnonzero(allowed & (share <= NARROW_SHARE))
    widest_first = candidates[np.argsort(-share[candidates], kind="stable")]
    cut = np.full(group.max() + 1, len(rank))
    cut[ranked_group[widest_first]] = widest_first
    return np.asarray(rank > cut[group], np.intp)
