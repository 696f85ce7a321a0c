"""A quick first guess for the forms that we draw, from their corner squares and identity cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import cast

import cv2
import numpy as np

from scanner.picture import Picture
from scanner.placement import Floats, Placement, project, scaling
from scanner.registration import Guess
from templates.layout import Side

# Ink level from which a pixel may belong to a solid square.
_SOLID = 110
# A disc fills 0.79 of the square round it.
_LEAST_SQUARENESS = 0.84
_MOST_BLOBS = 7
_MOST_OUTLINES = 6
# A cell is read as black or as paper only beyond these shares of the black cells' darkness.
_BLACK, _PAPER = 0.7, 0.3


@dataclass(frozen=True)
class Identity:
    """How a page's identity cells differ from a side's: counts of cells, and the share alike."""

    added: int
    lacking: int
    agreement: float

    @property
    def is_another(self) -> bool:
        """A pen or a streak only adds black, and a tear only takes it away."""
        return min(self.added, self.lacking) >= 1 and self.added + self.lacking >= 4


class IdentityCells:
    """The pattern of black and white cells that names one side of one version of a form."""

    def __init__(self, side: Side) -> None:
        boxes = np.array([(a.x, a.y, a.width, a.height) for a, _ in side.identity], np.float32)
        self._sizes = boxes[:, 2:]
        self._centres = boxes[:, :2] + self._sizes / 2
        self._is_black = np.array([is_black for _, is_black in side.identity])

    def compare(self, picture: Picture, placement: Placement) -> Identity:
        frames = placement.frames(self._centres, self._sizes / 8, 3)
        darkness = picture.patches(frames, 3).mean(axis=1)
        darkness /= max(np.sort(darkness)[-1 - len(darkness) // 8], _SOLID / 2)
        added = np.count_nonzero(~self._is_black & (darkness > _BLACK))
        lacking = np.count_nonzero(self._is_black & (darkness < _PAPER))
        return Identity(
            int(added), int(lacking), float(np.mean((darkness > 0.5) == self._is_black))
        )


def corner_outlines(picture: Picture) -> list[Floats]:
    """Sets of four solid squares that could be a form's corners: clockwise, the largest first."""
    squares = _solid_squares(picture)
    if len(squares) < 4:
        return []
    hull = cast(Floats, cv2.convexHull(squares)[:, 0])
    if len(hull) > _MOST_BLOBS:
        reach = np.linalg.norm(hull - hull.mean(axis=0), axis=1)
        hull = hull[np.sort(np.argsort(-reach)[:_MOST_BLOBS])]
    outlines = [hull[list(four)] for four in combinations(range(len(hull)), 4)]
    return sorted(outlines, key=cv2.contourArea, reverse=True)[:_MOST_OUTLINES]


def corner_guesses(side: Side, outline: Floats) -> Iterator[Guess]:
    """The side laid on an outline in each quarter turn."""
    marks = np.array(side.corner_marks, np.float32)
    for turn in range(4):
        homography = cv2.getPerspectiveTransform(marks, outline[np.arange(-turn, 4 - turn)])
        yield Guess(homography.astype(np.float64), marks)


def _solid_squares(picture: Picture) -> Floats:
    level = picture.working_level
    _, dark = cv2.threshold(picture.ink(level), _SOLID, 255, cv2.THRESH_BINARY)
    cores = cv2.erode(dark, np.ones((5, 5), np.uint8))
    centres = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (width, height), _ = cv2.minAreaRect(contour)
        is_square = max(width, height, 2) < 1.5 * min(width, height)
        if is_square and cv2.contourArea(contour) > _LEAST_SQUARENESS * width * height:
            centres.append(centre)
    points = np.array(centres, np.float32).reshape(-1, 2)
    return project(scaling(2**level), points) if centres else points
