"""Correlations, and the rules for combining them."""

import numpy as np
from numpy.typing import ArrayLike

# Values that span less than this share of their size differ only by rounding.
_CONSTANT = 1e-12


def pearson(first: ArrayLike, second: ArrayLike) -> float | None:
    """None where there are fewer than two pairs or either side is constant."""
    sides = np.array([first, second], dtype=float)
    if sides.shape[1] < 2 or (np.ptp(sides, axis=1) <= _CONSTANT * np.abs(sides).max(axis=1)).any():
        return None
    return float(np.corrcoef(sides)[0, 1])


def spearman_brown(r: float, n: float) -> float:
    """The reliability of the mean of `n` measures that each have reliability `r`."""
    return n * r / (1 + (n - 1) * r)


def fisher_mean(rs: ArrayLike, ns: ArrayLike) -> float:
    """The mean of correlations by Fisher's z, each resting on more than three pairs."""
    # A perfect correlation would have an infinite z.
    z = np.arctanh(np.clip(np.asarray(rs, float), _CONSTANT - 1, 1 - _CONSTANT))
    return float(np.tanh(np.average(z, weights=np.asarray(ns) - 3)))
