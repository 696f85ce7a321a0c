"""Array types, and the few sums that the reader does everywhere."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

# Single precision wherever there are many.
Floats = NDArray[np.floating[Any]]
Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def quantile(values: Floats, share: float) -> float:
    """The nearest of the values, or 0 of none. numpy's own takes twenty times as long."""
    if not values.size:
        return 0.0
    return float(np.sort(values, axis=None)[round(share * (values.size - 1))])


def distances(points: Floats, others: Floats) -> Floats:
    """From each of `points` (rows) to each of `others` (columns)."""
    across, down = (points[:, axis, None] - others[:, axis] for axis in (0, 1))
    return cast(Floats, np.sqrt(across * across + down * down))


def grid_points(shape: tuple[int, int]) -> Floats:
    """The x and y of every place in a grid of rows and columns, row after row."""
    return np.mgrid[: shape[0], : shape[1]].reshape(2, -1).T[:, ::-1].astype(np.float32)


def gradients(squares: Floats, size: int) -> Floats:
    """Of rows of size x size pixels: across and down, of shape (n, 2, pixels)."""
    slopes = np.gradient(squares.reshape(-1, size, size), axis=(2, 1))
    return np.stack(slopes, axis=1).reshape(-1, 2, size**2)
