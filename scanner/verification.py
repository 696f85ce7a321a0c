"""Whether a placement is right, field by field, judged on print that does not repeat.

A grid of bubbles fits as well one bubble off, so each patch is compared, outside its bubbles, with
what should be there and with what would be there after a slip of one bubble in any direction.
"""

from dataclasses import dataclass

import numpy as np

from scanner.arrays import Floats, Mask, distances, quantile
from scanner.bubbles import Bubbles
from scanner.patches import FAINTEST_PRINT, PATCH, Patches
from scanner.placement import Placement

# Correlations with the expected print.
_MATCHES = 0.55
# The same, as shares of the page's usual correlation.
_POOR_FIT, _GOOD_FIT = 0.75, 0.88
# Other words in the same place leave out, and add, more than this share of a patch's energy.
_REPLACED = 0.14
# Print is there if this share of its usual contrast is.
_MOSTLY = 0.55
# A patch tells a slip only if its print differs by this much from the print one bubble along.
_LEAST_DIFFERENCE, _PLAIN_DIFFERENCE = 0.05, 0.2
# In patches: print this close to a field speaks for it.
_NEAR = 2.0
_SURROUNDED = 0.7
# Curl and feeder slip stretch a page by less than this.
_MOST_STRAIN = 0.17
# The share of the possible evidence against a slip that a field's surroundings must give.
_LEAST_SUPPORT = 0.3


@dataclass(frozen=True, eq=False)
class Verdict:
    """`matched` says which patches show their print, and `trusted` which fields may be read.

    `found` and `replaced` are shares of the form's print: seen in its place, and swapped for other
    print. `surrounded` says of each field whether the print beside it is all there.
    """

    matched: Mask
    found: float
    replaced: float
    is_reworded: bool
    weight: float
    trusted: Mask
    surrounded: Mask


class Verification:
    """Checks placements of one side."""

    def __init__(self, patches: Patches, bubbles: Bubbles, is_blank: bool) -> None:
        self._patches, self._bubbles = patches, bubbles
        self._has_print = patches.contrast > FAINTEST_PRINT
        self._steady_pixels = np.maximum(patches.steady.sum(axis=1), 1)
        likeness = np.einsum("np,nkp->nk", patches.looks[:, 0], patches.looks[:, 1:])
        self._difference = (1 - likeness) * (1 - likeness > _LEAST_DIFFERENCE)
        # Rules and rows of boxes repeat, and are written in; words do not.
        self._is_wording = (1 - likeness).min(axis=1) > 0.3
        apart = distances(bubbles.centres, patches.centres) / patches.spacing
        self._apart = np.minimum.reduceat(apart, bubbles.starts) if len(apart) else apart
        self._is_blank = is_blank
        # A question's wording stands level with its bubbles.
        above = np.abs(bubbles.centres[:, 1, None] - patches.centres[:, 1]) / patches.spacing
        self._by_a_field = (above < 0.75).any(axis=0)
        self._nearness = (1 + (self._apart / _NEAR) ** 2) ** -3 * self._has_print

    def check(self, placement: Placement, seen: Floats) -> Verdict:
        patches = self._patches
        steady = seen * patches.steady
        energy = np.einsum("np,np->n", steady, steady)
        energy -= (steady @ np.ones(PATCH**2, np.float32)) ** 2 / self._steady_pixels
        length = np.sqrt(np.maximum(energy, 0) + (FAINTEST_PRINT * PATCH / 4) ** 2)
        amounts = (patches.looks @ seen[:, :, None])[..., 0]
        correlations = amounts / length[:, None]
        matched = self._has_print & (correlations[:, 0] > _MATCHES)
        if not matched.any():
            nowhere = np.zeros(len(self._nearness), bool)
            return Verdict(matched, 0.0, 0.0, False, 0.0, nowhere, nowhere)

        # From here on, 1 is what is usual on this page.
        fits = correlations / quantile(correlations[matched, 0], 0.5)
        expected = np.maximum(patches.contrast, 1) * PATCH
        weight = quantile((amounts[:, 0] / expected)[matched], 0.5)
        is_inked = self._has_print & (length > _MOSTLY * weight * expected)
        poor = np.flatnonzero(self._has_print & (fits[:, 0] < _POOR_FIT))
        lacking, added = np.zeros((2, len(seen)), np.float32)
        lacking[poor], added[poor] = _differences(
            steady[poor], weight * patches.pictures[poor] * patches.steady[poor]
        )
        # Handwriting adds ink and paint hides it. Only other print does both, and about equally.
        # A filled reference lacks nothing by losing its own handwriting.
        least = _REPLACED if self._is_blank else 2.5 * _REPLACED
        swapped = np.minimum(lacking, added) * (is_inked & (added < 4 * lacking))
        replaced = self._is_wording & (swapped > least)

        printed = np.count_nonzero(self._has_print)
        is_there = lacking < 0.5
        return Verdict(
            matched=matched,
            found=np.count_nonzero(matched) / printed,
            replaced=np.count_nonzero(replaced) / printed,
            is_reworded=self._is_blank and np.count_nonzero(replaced & self._by_a_field) >= 3,
            weight=weight,
            trusted=self._trusted(fits, is_inked, swapped > _REPLACED / 2, replaced)
            & ~self._is_wrenched(placement),
            surrounded=self._nearness @ is_there > _SURROUNDED * self._nearness.sum(axis=1),
        )

    def _trusted(self, fits: Floats, is_inked: Mask, is_odd: Mask, replaced: Mask) -> Mask:
        own, rivals = fits[:, :1], fits[:, 1:]
        # From 1 for a patch that is in place to -1 for one that is a bubble off.
        votes = ((own - rivals) / np.maximum(self._difference, _LEAST_DIFFERENCE)).clip(-1, 1)
        # Print that is partly missing or scribbled over fits nothing well, and hardly counts.
        say = ((np.maximum(own, rivals) - _POOR_FIT) / (_GOOD_FIT - _POOR_FIT)).clip(0.01, 1)
        # Other print than any expected may be a slip of two bubbles or more.
        votes[is_odd], say[is_odd] = -0.5, 1
        say *= np.minimum(self._difference, _PLAIN_DIFFERENCE) * is_inked[:, None]
        ballots = say * (votes - _LEAST_SUPPORT)
        trusted = (self._nearness @ ballots >= 0).all(axis=1)
        # No single patch condemns a field: it may be a note in the reference's margin.
        cast = self._nearness[~trusted, :, None] * ballots
        trusted[~trusted] = (cast.sum(axis=1) >= cast.min(axis=1, initial=0)).all(axis=1)

        has_slipped = (votes < -0.5) & (say > 0) & (rivals > _GOOD_FIT) & (rivals > own + 0.06)
        apart = self._apart[:, has_slipped.any(axis=1) | replaced]
        # One patch can look wrong by chance, but not once several have shown that the fit failed.
        if (np.count_nonzero(apart < _NEAR, axis=1) >= 3).any():
            trusted &= (apart >= 1.5 * _NEAR).all(axis=1)
        return np.asarray(trusted)

    def _is_wrenched(self, placement: Placement) -> Mask:
        """Fields where the fit bends more sharply than paper can, to jump a row or a column."""
        bend = placement.bend / placement.spacing
        if min(bend.shape[:2]) < 2:
            return np.zeros(len(self._nearness), bool)
        strain = np.stack(np.gradient(bend, axis=(0, 1)))
        strain = np.abs(strain - strain.mean(axis=(1, 2), keepdims=True)).max(axis=(0, 3))
        columns, rows = (self._bubbles.centres // placement.spacing).astype(np.intp).T
        at_bubbles = strain[rows.clip(0, len(strain) - 1), columns.clip(0, strain.shape[1] - 1)]
        return self._bubbles.count(at_bubbles > _MOST_STRAIN) > 0


def _differences(seen: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """The energy that each patch lacks and that it has in excess, as shares of what is expected."""
    energy = np.maximum(np.einsum("np,np->n", expected, expected), 1)
    excess, lack = (seen - expected).clip(0), (expected - seen).clip(0)
    return np.einsum("np,np->n", lack, lack) / energy, np.einsum(
        "np,np->n", excess, excess
    ) / energy
