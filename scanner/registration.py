"""From a rough guess to a placement that is right to a fraction of a pixel."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from scanner.arrays import Floats, Indices, Mask, Matrix, distances, quantile
from scanner.patches import FAINTEST_PRINT, PATCH, Patches, fine_print
from scanner.picture import Picture
from scanner.placement import Placement

# Distances are in working pixels (a third of a millimetre), unless they say otherwise.
_SEARCH = 10
# A guess is trusted this far from the points that it rests on; further out it may be a bubble off.
_REACH = 4 * PATCH
# Correlations below this are chance.
_LEAST_MATCH = 0.45
# Of two equal peaks, the nearer wins: the correlation that the furthest one must make up.
_DISTANCE_PENALTY = 0.2
# Beyond this, a gradient no longer tells how far a patch has moved.
_LONGEST_NUDGE = 2.0
# A patch that differs from its neighbours by more has matched something else.
_OUT_OF_STEP = 2.5
_NEIGHBOURS = 7
_FEWEST_MATCHES = 4
# Once patches move less than this, another round gains nothing.
_SETTLED = 0.7
_MOST_NUDGES = 3


@dataclass(frozen=True, eq=False)
class Guess:
    """A homography from the reference to the picture, and the reference points that it rests on."""

    homography: Matrix
    support: Floats


class Registration:
    """Fits one side's patches to pictures."""

    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        rows, columns = patches.shape
        nodes = (np.mgrid[:rows, :columns].reshape(2, -1).T[:, ::-1] + 0.5) * patches.spacing
        nodes = nodes.astype(np.float32)
        self._apart = distances(patches.centres, patches.centres) / patches.step
        from_nodes = distances(nodes, patches.centres) / patches.step
        self._pull_on_nodes, self._pull_on_patches = _pull(from_nodes), _pull(self._apart)
        middle, extent = nodes.mean(axis=0), float(nodes.max())
        self._node_terms = _quadratic_terms((nodes - middle) / extent)
        self._patch_terms = _quadratic_terms((patches.centres - middle) / extent)

    def search(self, picture: Picture, guess: Guess, scouts: Indices) -> Placement | None:
        """Seeks patches near what is known, refits, and so spreads over the page."""
        patches = self._patches
        placement = Placement.flat(guess.homography)
        shifts = np.zeros_like(patches.centres)
        weights = np.zeros(len(shifts), np.float32)
        waiting = scouts
        gaps = distances(patches.centres, guess.support).min(axis=1) / patches.step
        while len(waiting):
            is_near = gaps[waiting] <= gaps[waiting].min() + _REACH
            batch, waiting = waiting[is_near], waiting[~is_near]
            shifts[batch], weights[batch] = self._seek(picture, placement, batch)
            found = self._in_step(shifts, weights)
            if len(found) >= _FEWEST_MATCHES:
                placement = self._fit(placement, found, shifts[found], weights[found])
                gaps = self._apart[:, found].min(axis=1)
            elif len(scouts) - len(waiting) > 4 * _FEWEST_MATCHES:
                break
        return placement if placement.spacing == patches.spacing else None

    def refine(self, picture: Picture, placement: Placement) -> tuple[Placement, Floats]:
        """Nudges every patch along its gradients. Also gives the patches as last seen."""
        patches = self._patches
        for _ in range(_MOST_NUDGES):
            seen = patches.sample(picture, placement)
            nudges, weights = _nudges(patches, seen)
            moved = placement.bent(patches.centres + nudges * np.float32(patches.step))
            shifts = moved - patches.centres
            found = np.flatnonzero(weights)
            if len(found) < _FEWEST_MATCHES:
                break
            placement = self._fit(placement, found, shifts[found], weights[found])
            change = np.abs(placement.bent(patches.centres) - moved + nudges * patches.step)
            if quantile(change[found], 0.95) < _SETTLED * patches.step:
                break
        return placement, seen

    def _seek(
        self, picture: Picture, placement: Placement, batch: Indices
    ) -> tuple[Floats, Floats]:
        """Each patch's shift in reference pixels, and its weight: 0 where it was not found."""
        patches, size, span = self._patches, PATCH + 2 * _SEARCH, 2 * _SEARCH + 1
        centres = patches.centres[batch]
        windows = picture.patches(placement.frames(centres, patches.step, size), size)
        pairs = zip(
            fine_print(windows, size).reshape(-1, size, size),
            patches.pictures[batch].reshape(-1, PATCH, PATCH),
            strict=True,
        )
        scores = np.array([cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED) for pair in pairs])
        offsets = np.mgrid[:span, :span].reshape(2, -1).T[:, ::-1].astype(np.float32) - _SEARCH
        penalty = _DISTANCE_PENALTY * (offsets**2).sum(axis=1) / _SEARCH**2
        scores = scores.reshape(len(batch), -1)
        peaks = (scores - penalty).argmax(axis=1)
        match = scores[np.arange(len(batch)), peaks]
        reach = np.abs(offsets[peaks]).max(axis=1)
        is_found = (match > _LEAST_MATCH) & (reach < np.minimum(_SEARCH, patches.leeway[batch]))
        moved = placement.bent(centres + offsets[peaks] * np.float32(patches.step))
        return moved - centres, is_found * match**2

    def _in_step(self, shifts: Floats, weights: Floats) -> Indices:
        """The patches that were found, and that moved as their neighbours did."""
        found = np.flatnonzero(weights)
        if len(found) < _FEWEST_MATCHES:
            return found
        rest = shifts[found] - self._patch_terms[found] @ self._trend(
            found, shifts[found], weights[found]
        )
        nearest = np.argsort(self._apart[np.ix_(found, found)], axis=1)[:, :_NEIGHBOURS]
        usual = np.sort(rest[nearest], axis=1)[:, nearest.shape[1] // 2]
        agrees: Mask = np.abs(rest - usual).max(axis=1) < _OUT_OF_STEP * self._patches.step
        return found[agrees]

    def _trend(self, found: Indices, shifts: Floats, weights: Floats) -> Floats:
        """The coefficients of a quadratic through the shifts, with outliers weighed down."""
        terms = self._patch_terms[found]
        # Holds the curved terms at 0 while the patches cover too little to tell them.
        stiffness = np.diag(np.float32([1e-4, 1e-3, 1e-3, 3e-3, 3e-3, 3e-3]))
        trust = weights
        for _ in range(3):
            weighted = terms.T * trust
            trend = np.linalg.solve(weighted @ terms + stiffness, weighted @ shifts)
            misses = ((shifts - terms @ trend) ** 2).sum(axis=1) / self._patches.step**2
            trust = weights / (1 + misses / _OUT_OF_STEP**2)
        return cast(Floats, trend)

    def _fit(
        self, placement: Placement, found: Indices, shifts: Floats, weights: Floats
    ) -> Placement:
        """A quadratic for the whole page, and local averages of what it leaves."""
        trend = self._trend(found, shifts, weights)
        rest = shifts - self._patch_terms[found] @ trend
        between = self._pull_on_patches[np.ix_(found, found)]
        misses = rest - _average(between, weights, rest)
        weights = weights / (1 + (misses**2).sum(axis=1) / self._patches.step**2) ** 2
        # Averaging flattens a bend; adding what it missed once more restores most of it.
        rest += rest - _average(between, weights, rest)
        bend = self._node_terms @ trend + _average(self._pull_on_nodes[:, found], weights, rest)
        grid = bend.reshape(*self._patches.shape, 2).astype(np.float32)
        return Placement(placement.homography, grid, self._patches.spacing)


def rehomed(placement: Placement, points: Floats) -> Guess:
    """The homography that agrees with a placement at the most of `points`."""
    tolerance = _OUT_OF_STEP * placement.spacing / PATCH
    found, agrees = cv2.findHomography(points, placement.bent(points), cv2.RANSAC, tolerance)
    if found is None:
        return Guess(placement.homography, points)
    return Guess(placement.homography @ found, points[agrees.ravel() > 0])


def _nudges(patches: Patches, seen: Floats) -> tuple[Floats, Floats]:
    """How far each patch lies from where it was sampled, and how well that is known."""
    measures = (patches.shifting @ seen[:, :, None])[..., 0]
    energy = np.einsum("np,np->n", seen, seen) - seen.sum(axis=1) ** 2 / PATCH**2
    strength = np.maximum(measures[:, :1], 1)
    nudges = measures[:, 1:] / strength
    match = strength[:, 0] / np.sqrt(np.maximum(energy, 0) + (FAINTEST_PRINT * PATCH / 4) ** 2)
    is_found = (match > _LEAST_MATCH) & (np.abs(nudges).max(axis=1) < _LONGEST_NUDGE)
    # Handwriting in a patch lowers its match and pulls it aside, so a clean patch counts for more.
    return nudges, is_found * match**2 / (1.1 - np.minimum(match, 1) ** 2) / 5


def _pull(apart: Floats) -> Floats:
    """How much a patch says of a point at some distance: near ones decide, far ones fill gaps."""
    return cast(Floats, (1 + (apart / np.float32(1.6 * PATCH)) ** 2) ** -4)


def _average(pull: Floats, weights: Floats, values: Floats) -> Floats:
    sums = pull @ np.column_stack([values * weights[:, None], weights])
    return cast(Floats, sums[:, :2] / (sums[:, 2:] + 1e-4))


def _quadratic_terms(points: Floats) -> Floats:
    x, y = points.T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
