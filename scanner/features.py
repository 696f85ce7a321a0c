"""A first guess for any form, from small features of its print at low resolution."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from scanner.arrays import Floats, Matrix, distances
from scanner.picture import WORKING_SIZE, Picture, resized, size_of
from scanner.placement import project, scaling
from scanner.registration import Guess
from templates.layout import Grey


@dataclass(frozen=True)
class Effort:
    """How hard to look: the sheet's size in pixels, and the features and scales on each side."""

    size: float
    page_features: int
    page_scales: int
    reference_features: int
    guesses: int


EFFORTS = (Effort(360, 300, 1, 550, 1), Effort(520, 500, 1, 1000, 1), Effort(760, 1600, 3, 2200, 4))

_SCALE_STEP = 1.2
_REFERENCE_SCALES = 4
_BORDER = 16
# A match counts only if the runner-up is clearly worse, which print that repeats never allows.
_CLEARLY_BEST = 0.88
_FEWEST_INLIERS = 7
# Matched features turn alike to within this many degrees, even in perspective.
_TURN_SPREAD = 22
# Lifts faint print towards the marks, which would otherwise take every feature.
_LIFT = (255 * np.sqrt(np.clip((np.arange(256) - 6) / 160, 0, 1))).astype(np.uint8)
# In working pixels: how far off a matched feature may lie.
_TOLERANCE = 5


@dataclass(frozen=True, eq=False)
class Features:
    """Points in a picture's own pixels, with their directions in degrees and their descriptors."""

    points: Floats
    angles: Floats
    descriptors: Grey
    size: float


def reference_features(reference: Grey, effort: Effort, marks: Floats) -> Features:
    """`marks` are rows of x, y and radius: places where this reference is like no other sheet."""
    # The largest scale is above the page's, since a print may be clipped as well as shrunk.
    factor = effort.size * _SCALE_STEP / size_of(reference)
    small = Picture(resized(reference, factor)).ink(0)
    allowed = np.full_like(small, 255)
    for x, y, radius in (marks * factor).round().astype(int).tolist():
        cv2.circle(allowed, (x, y), radius, 0, cv2.FILLED)
    count, size = effort.reference_features, size_of(reference)
    return _detect(small, scaling(1 / factor), count, _REFERENCE_SCALES, size, allowed)


def page_features(picture: Picture, effort: Effort) -> Features:
    """Features of the sheet alone, at one size however much table surrounds it."""
    is_paper = (picture.paper > 0.45 * picture.white).view(np.uint8)
    zoom = size_of(picture.grey) / size_of(is_paper)
    sheet_size = max(zoom * np.count_nonzero(is_paper) ** 0.5, size_of(picture.grey) / 4)
    level = picture.working_level
    if level and sheet_size / 2**level < 0.8 * effort.size:
        level -= 1
    left, top, width, height = (round(n * zoom / 2**level) for n in cv2.boundingRect(is_paper))
    sheet = picture.ink(level)[top : top + height, left : left + width]
    if min(sheet.shape) < _BORDER:
        left, top, sheet = 0, 0, picture.ink(level)
    factor = effort.size / sheet_size * 2**level
    uncrop = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    to_page = scaling(2**level) @ uncrop @ scaling(1 / factor)
    small = resized(sheet, factor)
    return _detect(small, to_page, effort.page_features, effort.page_scales, sheet_size)


def _detect(
    ink: Grey, to_source: Matrix, count: int, scales: int, size: float, allowed: Grey | None = None
) -> Features:
    padded = np.pad(cv2.LUT(ink, _LIFT), _BORDER)
    mask = None if allowed is None else np.pad(allowed, _BORDER, "edge")
    orb = cv2.ORB.create(count, _SCALE_STEP, scales, edgeThreshold=_BORDER, fastThreshold=25)
    keypoints, descriptors = orb.detectAndCompute(padded, mask)
    if not keypoints:
        nothing = np.empty((0, 2), np.float32)
        return Features(nothing, nothing[:, 0], np.empty((0, 32), np.uint8), size)
    points = cast(Floats, cv2.KeyPoint.convert(keypoints)) - _BORDER
    angles = np.array([keypoint.angle for keypoint in keypoints], np.float32)
    return Features(project(to_source, points), angles, cast(Grey, descriptors), size)


def feature_guesses(reference: Features, page: Features, effort: Effort) -> Iterator[Guess]:
    """The best-supported fit, then the best among the matches that it leaves out, and so on."""
    sources, targets, turns = _matches(reference, page)
    tolerance = _TOLERANCE * page.size / WORKING_SIZE
    for _ in range(effort.guesses):
        if len(turns) < _FEWEST_INLIERS:
            return
        alike = np.abs((turns - turns[:, None] + 180) % 360 - 180) < _TURN_SPREAD
        chosen = np.flatnonzero(alike[alike.sum(axis=1).argmax()])
        spent = np.zeros(len(turns), bool)
        for homography in _fits(sources[chosen], targets[chosen], tolerance):
            agrees = np.linalg.norm(project(homography, sources) - targets, axis=1) < tolerance
            spent |= agrees
            if agrees.sum() >= _FEWEST_INLIERS and _is_plausible(homography, reference, page):
                yield Guess(homography, _crowded(sources[agrees], reference.size))
        if spent.sum() < 3:
            spent[chosen] = True
        sources, targets, turns = sources[~spent], targets[~spent], turns[~spent]


def _matches(reference: Features, page: Features) -> tuple[Floats, Floats, Floats]:
    if len(reference.points) < 3 or not len(page.points):
        return page.points[:0], page.points[:0], page.angles[:0]
    found = cv2.batchDistance(
        page.descriptors, reference.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=3
    )
    gaps, nearest = (np.asarray(part, np.intp) for part in found)
    # The same spot at another scale is no rival.
    spots = reference.points[nearest]
    elsewhere = (
        np.abs(spots - spots[:, :1]).max(axis=2) > _TOLERANCE * reference.size / WORKING_SIZE
    )
    runner_up = np.where(elsewhere[:, 1], gaps[:, 1], gaps[:, 2])
    kept = gaps[:, 0] < _CLEARLY_BEST * runner_up
    best = nearest[kept, 0]
    return reference.points[best], page.points[kept], page.angles[kept] - reference.angles[best]


def _fits(sources: Floats, targets: Floats, tolerance: float) -> list[Matrix]:
    """A similarity, and a homography. That can bend to chance matches, so it seldom goes first."""
    if len(sources) < _FEWEST_INLIERS:
        return []
    similarity, inliers = cv2.estimateAffinePartial2D(
        sources, targets, ransacReprojThreshold=tolerance, maxIters=500
    )
    if similarity is None:
        return []
    simple = np.vstack([similarity, [0, 0, 1]])
    near = np.linalg.norm(project(simple, sources) - targets, axis=1) < 12 * tolerance
    if near.sum() < _FEWEST_INLIERS:
        return []
    full, more = cv2.findHomography(
        sources[near], targets[near], cv2.USAC_DEFAULT, tolerance * 0.7, maxIters=500
    )
    if full is None or more.sum() <= inliers.sum():
        return [simple]
    return [full, simple] if more.sum() > 1.2 * inliers.sum() + 4 else [simple, full]


def _crowded(points: Floats, size: float) -> Floats:
    """The points with company. A lone match may be a bubble off."""
    company = (distances(points, points) < 0.16 * size).sum(axis=1)
    return cast(Floats, points[company >= min(4, company.max())])


def _is_plausible(homography: Matrix, reference: Features, page: Features) -> bool:
    """Whether a camera could see the printed part so: unfolded, unmirrored and of a sane size."""
    (left, top), (right, bottom) = reference.points.min(axis=0), reference.points.max(axis=0)
    corners = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
    depths = corners @ homography[2]
    if depths.min() * depths.max() <= 0:
        return False
    areas = np.linalg.det(homography) / depths**3 * (reference.size / page.size) ** 2
    return bool(areas.min() > 0.08 and areas.max() < 8)
