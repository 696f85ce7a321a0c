"""Where a form lies in a picture."""

from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import msgspec
import numpy as np

from scanner.arrays import Floats, Matrix

# OpenCV remaps no more points in a row than this.
_REMAP_WIDTH = 32_000
_COMPASS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0, 0)], np.float32)[:, None]


def project(homography: Matrix, points: Floats) -> Floats:
    """Points of shape (n, 2) through a 3 x 3 homography."""
    return cast(Floats, cv2.perspectiveTransform(points[None], homography)[0])


def scaling(factor: float) -> Matrix:
    """From the pixels of a picture to those of the same picture resized by `factor`."""
    shift = (factor - 1) / 2
    return np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]])


@cache
def square_grid(size: int) -> Floats:
    """Rows x, y and 1 for every pixel of a square, measured from its centre."""
    y, x = np.mgrid[:size, :size].reshape(2, -1) - (size - 1) / 2
    return np.stack([x, y, np.ones_like(x)]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Placement:
    """Takes a point of the reference to the picture: first a small bend, then a homography.

    `bend` has shape (rows, columns, 2): the shift, in reference pixels, at the centre of each
    square of side `spacing` that tiles the reference.
    """

    homography: Matrix
    bend: Floats
    spacing: float

    @classmethod
    def flat(cls, homography: Matrix) -> "Placement":
        return cls(homography, np.zeros((1, 1, 2), np.float32), 1.0)

    def bent(self, points: Floats) -> Floats:
        """Reference points after the bend alone."""
        nodes = (points / self.spacing - 0.5).astype(np.float32)[None]
        shifts = [
            cv2.remap(self.bend, part, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
            for part in (
                nodes[:, n : n + _REMAP_WIDTH] for n in range(0, len(points), _REMAP_WIDTH)
            )
        ]
        return cast(Floats, points + np.concatenate(shifts))

    def locate(self, points: Floats) -> Floats:
        """Reference points of shape (n, 2), in the picture's pixels."""
        return project(self.homography, self.bent(points.astype(np.float32)))

    def frames(self, centres: Floats, steps: Floats | float, size: int) -> Floats:
        """Affine maps, of shape (n, 2, 3), from `square_grid(size)` to the picture.

        Each square is centred on a reference point, and its pixels are `steps` reference pixels.
        """
        points = centres + _COMPASS * (np.float32(size / 2) * steps)
        right, left, below, above, middle = self.locate(points.reshape(-1, 2)).reshape(5, -1, 2)
        frames = np.empty((len(centres), 2, 3), np.float32)
        frames[..., 0], frames[..., 1] = (right - left) / size, (below - above) / size
        frames[..., 2] = middle
        return frames

    def then(self, homography: Matrix) -> "Placement":
        """The same placement, after the picture has gone through `homography`."""
        return Placement(homography @ self.homography, self.bend, self.spacing)

    def to_bytes(self) -> bytes:
        bend = self.bend.astype("<f2").tobytes()
        return msgspec.msgpack.encode(
            [self.homography.tolist(), self.spacing, len(self.bend), bend]
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Placement":
        homography, spacing, rows, bend = msgspec.msgpack.decode(data)
        shifts = np.frombuffer(bend, "<f2").astype(np.float32).reshape(rows, -1, 2)
        return cls(np.array(homography), shifts, spacing)
