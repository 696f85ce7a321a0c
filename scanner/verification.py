"""Whether a placement is right, field by field, judged on print that does not repeat.

A grid of bubbles fits as well one bubble off, so each patch is compared, outside its bubbles, with
what should be there and with what would be there after a slip of one bubble in any direction.
"""

from dataclasses import dataclass

import numpy as np

from scanner.bubbles import Bubbles, distances
from scanner.patches import FAINTEST_PRINT, PATCH, Patches
from scanner.placement import Floats, Mask

# Correlations with the expected print.
_MATCHES = 0.55
_UNLIKE = 0.3
# A patch tells a slip only if its print differs by this much from the print one bubble along.
_LEAST_DIFFERENCE = 0.1
# In patches: a field this close to print that has slipped is not trusted.
_SLIP_REACH = 2.0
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
    trusted: Mask
    surrounded: Mask


class Verification:
    """Checks placements of one side."""

    def __init__(self, patches: Patches, bubbles: Bubbles) -> None:
        self._patches = patches
        self._has_print = patches.contrast > FAINTEST_PRINT
        self._steady_pixels = np.maximum(patches.steady.sum(axis=1), 1)
        likeness = np.einsum("np,nkp->nk", patches.looks[:, 0], patches.looks[:, 1:])
        self._difference = 1 - likeness
        apart = distances(bubbles.centres, patches.centres) / patches.spacing
        self._apart = np.minimum.reduceat(apart, bubbles.starts) if len(apart) else apart
        self._nearness = (1 + (self._apart / 1.5) ** 2) ** -2.5 * self._has_print

    def check(self, seen: Floats) -> Verdict:
        patches = self._patches
        steady = seen * patches.steady
        energy = np.einsum("np,np->n", steady, steady)
        energy -= steady.sum(axis=1) ** 2 / self._steady_pixels
        length = np.sqrt(np.maximum(energy, 0) + (FAINTEST_PRINT * PATCH / 4) ** 2)
        amounts = (patches.looks @ seen[:, :, None])[..., 0]
        own, rivals = amounts[:, 0] / length, amounts[:, 1:] / length[:, None]
        matched = self._has_print & (own > _MATCHES)

        # Handwriting adds ink and paint hides it; only other print does both.
        expected = np.maximum(patches.contrast, 1) * PATCH
        weight = np.median((amounts[:, 0] / expected)[matched]) if matched.any() else 1.0
        is_gone = (own < _UNLIKE) & (amounts[:, 0] < 0.4 * weight * expected)
        replaced = self._has_print & is_gone & (length > 0.6 * weight * expected)

        printed = max(1, np.count_nonzero(self._has_print))
        share_beside = self._nearness @ matched / (self._nearness.sum(axis=1) + 1e-12)
        return Verdict(
            matched=matched,
            found=np.count_nonzero(matched) / printed,
            replaced=np.count_nonzero(replaced) / printed,
            trusted=self._trusted(own, rivals),
            surrounded=share_beside > 0.7,
        )

    def _trusted(self, own: Floats, rivals: Floats) -> Mask:
        tells = self._difference > _LEAST_DIFFERENCE
        lead = (own[:, None] - rivals) * tells
        best = np.maximum(np.maximum(own[:, None], rivals), 0)
        # Squaring lets print that is missing or scribbled over count for little either way.
        support = self._nearness @ (lead * best**2)
        possible = self._nearness @ (self._difference * tells * best**3)
        is_supported = (support > _LEAST_SUPPORT * possible).all(axis=1)
        has_slipped = (lead < -np.maximum(0.2, 0.5 * self._difference)) & (rivals > 0.65)
        slipped = self._has_print & has_slipped.any(axis=1)
        return np.asarray(is_supported & ~(self._apart[:, slipped] < _SLIP_REACH).any(axis=1))
