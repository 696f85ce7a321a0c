"""Operations on grey or RGB pixels that the simulated devices share."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def blurred(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))


def noisy(pixels: Pixels, sigma: float, rng: Generator) -> Pixels:
    """Adds the same noise to each colour. One tile repeats, which is far quicker."""
    tile = np.roll(_noise_tile() * sigma, rng.integers(0, 500, 2), (0, 1)).round().astype(np.int16)
    rows, columns = pixels.shape[:2]
    noise = np.tile(tile, (rows // len(tile) + 1, columns // len(tile) + 1))[:rows, :columns]
    return np.asarray(cv2.add(pixels, _like(pixels, noise), dtype=cv2.CV_8U))


def lit(pixels: Pixels, light: NDArray[Any]) -> Pixels:
    """Multiplies by a coarse map of light, which is stretched over the picture."""
    fine = cv2.resize(light.astype(np.float32), pixels.shape[1::-1])
    return np.asarray(cv2.multiply(pixels, _like(pixels, fine), dtype=cv2.CV_8U))


def resized(pixels: Pixels, across: float, down: float) -> Pixels:
    method = cv2.INTER_AREA if min(across, down) < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, None, fx=across, fy=down, interpolation=method))


def displaced(pixels: Pixels, shifts: NDArray[Any], background: int) -> Pixels:
    """Moves pixels by a coarse map of (x, y) shifts, which is stretched over the picture."""
    rows, columns = pixels.shape[:2]
    x, y = (cv2.resize(shifts[..., axis].astype(np.float32), (columns, rows)) for axis in (0, 1))
    x, y = x + np.arange(columns, dtype=np.float32), y + np.arange(rows, dtype=np.float32)[:, None]
    moved = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderValue=(background,) * 3)
    return np.asarray(moved)


def in_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def in_colour(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))


def _like(pixels: Pixels, plane: NDArray[Any]) -> NDArray[Any]:
    return plane if pixels.ndim == 2 else np.asarray(cv2.merge([plane] * 3))


@cache
def _noise_tile() -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((509, 509), np.float32)
