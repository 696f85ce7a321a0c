"""Closed outlines that could be bubbles or tick boxes, in families of one size and shape."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

# 0 is paper and 1 the blackest print.
Ink = NDArray[np.float32]

# Of the page's shorter edge: 2 mm and 11 mm on Letter or A4.
SMALLEST = 0.0093
LARGEST = 0.052
# Scanner-style ovals are about twice as long as wide.
MOST_ELONGATED = 2.6
# Faint outlines close only at the first level; tight or shaded ones part only at the last.
INK_LEVELS = (0.1, 0.2, 0.35, 0.55)
# The share of its bounding box that an outline encloses: 0.785 for an oval, 1 for a box.
LEAST_FULL = 0.72
BOXY = 0.89
# The share of its convex hull, and of its own half turn, that an outline must cover.
LEAST_REGULAR = 0.92
# Outlines that differ by less than this share in width and height are of one family.
SIZE_TOLERANCE = 0.13


@dataclass(frozen=True)
class Spot:
    """A bubble or box on the page: its centre and outer size, in pixels."""

    x: float
    y: float
    width: float
    height: float
    boxy: bool = False

    def overlaps(self, other: "Spot") -> bool:
        """Rims that only touch do not."""
        across = abs(self.x - other.x) / (self.width + other.width)
        return across < 0.4 and abs(self.y - other.y) / (self.height + other.height) < 0.4


def centres_of(spots: list[Spot]) -> NDArray[np.float64]:
    return np.array([(spot.x, spot.y) for spot in spots]).reshape(-1, 2)


def patch(ink: Ink, spot: Spot, scale: float = 1.0) -> Ink:
    """The ink about a spot, centred to a fraction of a pixel."""
    size = max(1, round(spot.width * scale)), max(1, round(spot.height * scale))
    return np.asarray(cv2.getRectSubPix(ink, size, (spot.x, spot.y)), np.float32)


def families(ink: Ink) -> list[list[Spot]]:
    """The family that covers most paper first. Letters such as O are still among them."""
    left = _distinct([spot for level in reversed(INK_LEVELS) for spot in _outlines(ink, level)])
    found = []
    while left:
        sizes = np.log([(spot.width, spot.height) for spot in left])
        kinds = np.array([spot.boxy for spot in left])
        choices, firsts = np.unique(np.column_stack([sizes, kinds]), axis=0, return_index=True)
        alike = (np.abs(choices[:, None, :2] - sizes).max(axis=2) < SIZE_TOLERANCE) & (
            kinds[firsts, None] == kinds
        )
        members = alike[alike.sum(axis=1).argmax()]
        found.append([spot for spot, member in zip(left, members, strict=True) if member])
        left = [spot for spot, member in zip(left, members, strict=True) if not member]
    return sorted(found, key=lambda family: -sum(spot.width * spot.height for spot in family))


def _outlines(ink: Ink, level: float) -> Iterator[Spot]:
    """Both the outsides of shapes and their holes: a label can split a hole, a rule join a rim."""
    mask = (ink > level).astype(np.uint8)
    smallest, largest = SMALLEST * min(ink.shape), LARGEST * min(ink.shape)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for contour in contours:
        x, y, width, height = cv2.boundingRect(contour)
        short, long = sorted((width, height))
        if short < smallest * 0.8 or not smallest <= long <= min(largest, short * MOST_ELONGATED):
            continue
        area = cv2.contourArea(contour)
        fullness = area / ((width - 1) * (height - 1))
        if fullness < LEAST_FULL or area < LEAST_REGULAR * cv2.contourArea(cv2.convexHull(contour)):
            continue
        spot = Spot(x + (width - 1) / 2, y + (height - 1) / 2, width, height, fullness > BOXY)
        if _is_symmetric(contour) and _is_hollow(ink, spot):
            yield spot


def _is_symmetric(contour: cv2.typing.MatLike) -> bool:
    """A D or a B is not."""
    x, y, width, height = cv2.boundingRect(contour)
    shape = np.zeros((height, width), np.uint8)
    cv2.fillPoly(shape, [contour], (1,), offset=(-x, -y))
    return bool(np.sum(shape & shape[::-1, ::-1]) >= LEAST_REGULAR * shape.sum())


def _is_hollow(ink: Ink, spot: Spot) -> bool:
    """Not a corner mark, a bullet or the eye of a QR code."""
    rim = float(np.percentile(patch(ink, spot), 95))
    return float(np.percentile(patch(ink, spot, 0.55), 30)) < rim / 2 and (
        float(patch(ink, spot, 0.35).min()) < rim * 0.7
    )


def _distinct(spots: list[Spot]) -> list[Spot]:
    """One outline for each place: the darkest rim's outside, and never a letter within it."""
    centres = centres_of(spots)
    sizes = np.array([(spot.width, spot.height) for spot in spots]).reshape(-1, 2)
    free = np.ones(len(spots), bool)
    kept = []
    for index in np.argsort(-sizes.prod(axis=1), kind="stable"):
        if free[index]:
            inside = (np.abs(centres - centres[index]) < sizes[index] / 4).all(axis=1)
            same = np.flatnonzero(free & inside & (sizes > sizes[index] * 0.7).all(axis=1))
            # Spots come darkest level first; at one level, the outside is the larger.
            near_first = same[(sizes[same] >= sizes[same[0]]).all(axis=1)]
            kept.append(spots[near_first[min(1, len(near_first) - 1)]])
            free &= ~inside
    return kept
