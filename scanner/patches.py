"""A side's print, cut into small square patches that can be sought on a page."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from scanner.arrays import Floats, Indices, Mask, distances
from scanner.bubbles import Bubbles
from scanner.picture import WORKING_SIZE, Picture, resized, size_of
from scanner.placement import Placement, project, scaling
from templates.layout import Grey, Side

# In working pixels: about 11 mm, a word or two.
PATCH = 32
# The standard deviation, in ink levels, under which a patch holds no print worth the name.
FAINTEST_PRINT = 4.0
# A patch whose weaker direction has less than this share of the gradient is a plain line: it
# could slide along itself.
_LEAST_CORNERNESS = 0.08
# Marks spill over their bubbles by about this factor.
_SPILL = 1.35
# Print repeats if it correlates this well with itself one bubble along.
_REPEATS = 0.65
_SAFE_PART_OF_A_PITCH = 0.28
_WIDER_THAN_PRINT = np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class Patches:
    """The patches that hold print. Pictures are rows of PATCH x PATCH ink.

    `step` is reference pixels per working pixel, and `shape` the rows and columns of the whole
    tiling. `shifting` holds, for each patch, its unit picture and two rows that measure a small
    shift. `steady` is 1 where no hand or printer adds ink, and `looks` holds the steady part of
    each patch, then of what would be there if the fit were one bubble off in each direction, all
    as unit vectors; `contrast` is the standard deviation of the first. `leeway` is how far off a patch can be found
    without being mistaken for the print one bubble along. `scouts` are patches spread
    over the page to be sought first: a few, and then more.
    """

    step: float
    shape: tuple[int, int]
    centres: Floats
    pictures: Grey
    shifting: Floats
    steady: Floats
    looks: Floats
    contrast: Floats
    leeway: Floats
    scouts: tuple[Indices, ...]

    @property
    def spacing(self) -> float:
        return self.step * PATCH

    def sample(self, picture: Picture, placement: Placement) -> Floats:
        frames = placement.frames(self.centres, self.step, PATCH)
        return fine_print(picture.patches(frames, PATCH), PATCH).astype(np.float32)


def fine_print(rows: Grey, size: int) -> Grey:
    """Squares of ink with only their lines and letters left, and those a little soft.

    Shading, paint and filled bubbles come and go from sheet to sheet, and so does sharpness.
    """
    stack = cv2.morphologyEx(rows.reshape(-1, size), cv2.MORPH_TOPHAT, _WIDER_THAN_PRINT)
    return cast(Grey, cv2.GaussianBlur(stack, (3, 3), 0).reshape(rows.shape))


def working_ink(reference: Grey) -> tuple[Grey, float]:
    """A reference as ink at the working size, and its pixels per working pixel."""
    step = size_of(reference) / WORKING_SIZE
    return Picture(resized(reference, 1 / step)).ink(0), step


def cut_patches(side: Side, bubbles: Bubbles) -> Patches:
    ink, step = working_ink(bubbles.blank)
    rows, columns = (-(-length // PATCH) for length in ink.shape)
    corners = np.mgrid[:rows, :columns].reshape(2, -1).T[:, ::-1] * PATCH
    pictures = _cut(ink, corners)
    weaker, stronger = _gradient_energies(pictures)
    useful = (pictures.std(axis=1) > FAINTEST_PRINT) & (weaker > _LEAST_CORNERNESS * stronger)
    corners, pictures = corners[useful], pictures[useful]
    centres = ((corners + PATCH / 2) * step - 0.5).astype(np.float32)

    steady = _cut(_steady_mask(side, bubbles, ink.shape, step), corners, soften=False)
    steady = steady.astype(np.float32)
    shifts = _bubble_pitches(bubbles, centres) / step
    rivals = [_cut(ink, corners + sign * shifts[:, axis]) for axis in (0, 1) for sign in (1, -1)]
    views = np.stack([pictures, *rivals], axis=1).astype(np.float32)
    looks, contrast = _unit_vectors(views, steady[:, None])

    whole, _ = _unit_vectors(views, np.ones((1, 1, PATCH**2), np.float32))
    repeats = np.einsum("np,nkp->nk", whole[:, 0], whole[:, 1:]).clip(0, 1)
    pitches = np.linalg.norm(shifts, axis=2).repeat(2, axis=1)
    leeway = np.where(repeats > _REPEATS, _SAFE_PART_OF_A_PITCH * pitches, np.inf).min(axis=1)
    worth = weaker[useful] ** 0.25 * (1.05 - repeats.max(axis=1))
    return Patches(
        step=step,
        shape=(rows, columns),
        centres=centres,
        pictures=pictures,
        shifting=_shift_measures(pictures),
        steady=steady,
        looks=looks,
        contrast=contrast[:, 0],
        leeway=leeway,
        scouts=tuple(_best_of_each_block(corners // (n * PATCH), worth) for n in (3, 2)),
    )


def _cut(image: Grey, corners: np.ndarray, soften: bool = True) -> Grey:
    centres = corners + (PATCH - 1) / 2
    squares = [cv2.getRectSubPix(image, (PATCH, PATCH), centre) for centre in centres.tolist()]
    rows = np.array(squares, np.uint8).reshape(-1, PATCH**2)
    return fine_print(rows, PATCH) if soften and len(rows) else rows


def _gradients(pictures: Grey) -> Floats:
    """Across and down, of shape (n, 2, pixels)."""
    down, across = np.gradient(pictures.reshape(-1, PATCH, PATCH).astype(np.float32), axis=(1, 2))
    return np.stack([across, down], axis=1).reshape(-1, 2, PATCH**2)


def _gradient_energies(pictures: Grey) -> Floats:
    gradients = _gradients(pictures)
    return cast(Floats, np.linalg.eigvalsh(gradients @ gradients.transpose(0, 2, 1)).T)


def _shift_measures(pictures: Grey) -> Floats:
    """Least squares of a patch on its picture and gradients: a shift times the first measure."""
    basis = np.concatenate([pictures[:, None].astype(np.float32), -_gradients(pictures)], axis=1)
    basis -= basis.mean(axis=2, keepdims=True)
    basis /= np.linalg.norm(basis[:, :1], axis=2, keepdims=True)
    measures = np.linalg.inv(basis @ basis.transpose(0, 2, 1)) @ basis
    measures[:, 0] = basis[:, 0]
    return cast(Floats, measures)


def _unit_vectors(views: Floats, mask: Floats) -> tuple[Floats, Floats]:
    """The masked views with mean 0 and length 1 (0 where plain), and their standard deviations."""
    count = np.maximum(mask.sum(axis=2, keepdims=True), 1)
    views = (views - (views * mask).sum(axis=2, keepdims=True) / count) * mask
    length = np.linalg.norm(views, axis=2, keepdims=True)
    contrast = length / PATCH
    return views * ((contrast > FAINTEST_PRINT) / np.maximum(length, 1)), contrast[..., 0]


def _steady_mask(side: Side, bubbles: Bubbles, shape: tuple[int, ...], step: float) -> Grey:
    mask = np.ones(shape, np.uint8)
    reach = bubbles.sizes * np.where(bubbles.is_marked, 1.8 * _SPILL, _SPILL)[:, None] / 2
    boxes = [*np.hstack([bubbles.centres - reach, bubbles.centres + reach])]
    boxes += [(a.x, a.y, a.x + a.width, a.y + a.height) for a in side.areas.values()]
    for box in boxes:
        corners = project(scaling(1 / step), np.array(box, np.float32).reshape(2, 2))
        (left, top), (right, bottom) = np.maximum(0, corners.round().astype(int))
        mask[top : bottom + 1, left : right + 1] = 0
    return mask


def _bubble_pitches(bubbles: Bubbles, points: Floats) -> Floats:
    """The two steps of the bubble grid nearest to each point, of shape (n, 2, 2)."""
    if len(bubbles.centres) < 2:
        return np.broadcast_to(np.eye(2, dtype=np.float32) * PATCH, (len(points), 2, 2))
    nearest = bubbles.centres[distances(points, bubbles.centres).argmin(axis=1)]
    steps = bubbles.centres - nearest[:, None]
    lengths = np.linalg.norm(steps, axis=2)
    is_across: Mask = np.abs(steps[..., 0]) > np.abs(steps[..., 1])
    # A lone row has no step down: any other step then serves.
    far = 10 * lengths.max()
    costs = [lengths + far * (is_across != across) + 2 * far * (lengths == 0) for across in (1, 0)]
    return np.stack([steps[np.arange(len(points)), cost.argmin(axis=1)] for cost in costs], axis=1)


def _best_of_each_block(blocks: np.ndarray, worth: Floats) -> Indices:
    order = np.argsort(-worth)
    _, first = np.unique(blocks[order], axis=0, return_index=True)
    return order[first]
