"""Students and raters as a graph whose edges are sheets."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fitting.arrays import Codes


def connected_parts(student: Codes, rater: Codes) -> Codes:
    """For each sheet, the number of its part: no chain of sheets joins two parts."""
    first_rater = student.max() + 1
    size = first_rater + rater.max() + 1
    edges = sparse.coo_array((np.ones(len(rater)), (student, first_rater + rater)), (size, size))
    return np.asarray(connected_components(edges, directed=False)[1][student], np.intp)
