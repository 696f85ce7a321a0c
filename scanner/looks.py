"""What the ink in each bubble looks like, beside this sheet's own marks and empty bubbles."""

from dataclasses import dataclass

import numpy as np

from scanner.arrays import Floats, Mask, quantile
from scanner.bubbles import SECTORS, Bubbles
from scanner.hand import FAINTEST_MARK, SHORTEST_STROKE, Hand, usual_hand
from scanner.ink import Ink

# With less darkness than this, only a sharp stroke is ink.
_FAINTEST_INK = 0.045
# Standard deviations of the empty bubbles that ink must stand above them.
_ABOVE_NOISE = 4.0

# Tones as shares of the hand's. An eraser leaves less than the first, and a lighter touch gives
# more than the second. Between them a person must look.
_ERASED, _PRESSED = 0.42, 0.62
# The same for the amount of ink.
_LITTLE, _PLENTY = 0.35, 0.5
# Tones that no eraser leaves, and that only a bad one does.
_NEVER_ERASED, _HARDLY_ERASED = 0.42, 0.27

# A dot is up to a millimetre across: in bubble radii, and as a share of the bubble.
_LONGEST_DOT, _LARGEST_DOT = 0.7, 0.075
# Ink centred more bubble radii out than this has strayed in, unless there is plenty of it.
_OFF_CENTRE = 0.55
# The ink of the thinnest ring that a pen draws, in cell pixels of black.
_THINNEST_RING = 0.25


@dataclass(frozen=True, eq=False)
class Looks:
    """One entry for each bubble.

    A `mark` is clearly meant. A `doubt` may be. A `trace` is too slight to rival a mark in its
    field, but too much to call the field blank. `amount` ranks the ink, with 1 for a usual mark.
    """

    mark: Mask
    doubt: Mask
    trace: Mask
    amount: Floats
    hand: Hand


def look_at(ink: Ink, bubbles: Bubbles) -> Looks:
    hand = usual_hand(ink, bubbles)
    shapes = ink.shapes
    amount = ink.fill / hand.fill
    is_there = _is_ink(ink, hand)
    is_slight = (shapes.offset > _OFF_CENTRE) | (shapes.length < SHORTEST_STROKE)
    is_slight = (is_slight | (shapes.cover < 0.11)) & (amount < _LITTLE)
    is_line = _is_line(ink, bubbles, is_there)
    is_stray = is_line & (shapes.is_along_grid | (amount < _LITTLE))
    is_pale, is_firm = _pressure(ink, hand, _glare(ink, bubbles, is_there))

    candidate = is_there & ~is_slight & ~is_stray & ~is_pale
    mark = candidate & is_firm & ~is_line
    ringed, nearly_ringed = _rings(ink, bubbles, mark)
    mark |= ringed
    around, is_wide_cross = _ink_around(ink, bubbles, hand, mark)
    mark |= is_wide_cross & (bubbles.count(is_there | around | mark) == 1)[bubbles.fields]
    is_covered = ink.fill + ink.haze > max(_HARDLY_ERASED, _PRESSED * hand.tone)
    is_spill = is_slight & _faces(bubbles, mark)[np.arange(len(mark)), shapes.bearing]
    return Looks(
        mark=mark,
        doubt=(candidate | nearly_ringed | is_covered) & ~mark,
        trace=((is_there & ~is_spill & ~(is_pale & is_line)) | around) & ~mark,
        amount=np.maximum(amount, _PLENTY * nearly_ringed),
        hand=hand,
    )


def _is_ink(ink: Ink, hand: Hand) -> Mask:
    """More than noise, and more than a dot."""
    shapes, floor = ink.shapes, _ABOVE_NOISE * hand.noise
    is_sharp = (shapes.tone > _HARDLY_ERASED) & (ink.fill > floor / 2)
    is_dot = (shapes.length < _LONGEST_DOT) | (shapes.cover < _LARGEST_DOT)
    return np.asarray(((ink.fill > max(_FAINTEST_INK, floor)) | is_sharp) & ~is_dot)


def _glare(ink: Ink, bubbles: Bubbles, is_there: Mask) -> Floats:
    """The share of its contrast that each bubble's field keeps, told by its empty outlines."""
    is_clean = ~is_there & (ink.outline > 0.25 * ink.usual_outline)
    sums = np.bincount(bubbles.fields[is_clean], ink.outline[is_clean], len(bubbles.starts))
    counts = bubbles.count(is_clean)
    # One more bubble of the usual kind steadies the mean.
    shares = (sums / max(ink.usual_outline, 1e-3) + 0.5) / (counts + 0.5)
    return np.asarray(shares.clip(0.5, 1)[bubbles.fields], np.float32)


def _pressure(ink: Ink, hand: Hand, glare: Floats) -> tuple[Mask, Mask]:
    """Ink as pale as an erasure, and ink as firm as a mark. Some is neither."""
    shapes = ink.shapes
    tone = shapes.tone - ink.haze
    likeness = tone / glare / hand.tone
    # A smudge can hold as much ink as a cross and still be far paler.
    weight = ink.fill / glare / max(hand.fill, 0.6 * hand.tone)
    is_faded = (likeness < _ERASED) & (tone < _HARDLY_ERASED) & (weight < 0.4)
    # What an eraser misses is darker, but small.
    is_remnant = (likeness < _PRESSED) & (tone < 0.33) & (weight < _LITTLE) & (shapes.length < 1.5)
    is_dark = (likeness > _PRESSED) | (weight > _PLENTY) | (tone > _NEVER_ERASED)
    is_clear = (ink.fill > max(FAINTEST_MARK, _ABOVE_NOISE * hand.noise)) | (tone > _HARDLY_ERASED)
    return is_faded | is_remnant, is_dark & is_clear


def _faces(bubbles: Bubbles, chosen: Mask) -> Mask:
    """For each bubble and sector, whether the neighbour that lies that way is a chosen one."""
    return np.append(chosen, False)[bubbles.neighbours]


def _is_line(ink: Ink, bubbles: Bubbles, is_there: Mask) -> Mask:
    """A line that passes right through, or that ends here after passing through a neighbour."""
    passes = is_there & (ink.shapes.line_ends == 2)
    return np.asarray(passes | ((ink.shapes.line_ends == 1) & _faces(bubbles, passes).any(axis=1)))


def _rings(ink: Ink, bubbles: Bubbles, mark: Mask) -> tuple[Mask, Mask]:
    """Bubbles with a ring all round, and with most of one."""
    # Print that varies takes ink away as often as it adds some.
    scatter = -quantile(ink.ring[~mark & (ink.fill < FAINTEST_MARK)], 0.1)
    thinnest = max(_THINNEST_RING, 1.5 * scatter)
    middling = np.sort(ink.ring, axis=1)[:, SECTORS // 2]
    is_inked = ink.ring > np.maximum(thinnest, 0.25 * middling)[:, None]
    ringed = (middling > 2 * thinnest) & (is_inked.sum(axis=1) >= SECTORS - 2)
    # Ink on the side of a marked neighbour is that neighbour's.
    is_own = ~_faces(bubbles, mark | ringed)
    return ringed, (is_inked & is_own).sum(axis=1) >= 0.7 * SECTORS


def _ink_around(ink: Ink, bubbles: Bubbles, hand: Hand, mark: Mask) -> tuple[Mask, Mask]:
    """Bubbles with ink of their own beside them, and those where it is a cross that missed.

    That takes a hand whose crosses are far larger than the boxes, and no other box near.
    """
    own = (ink.halo - ink.haze[:, None]) * ~_faces(bubbles, mark)
    spill = own.mean(axis=1)
    around = (spill > 0.06 * hand.tone) & (own.max(axis=1) > 0.2 * hand.tone)
    is_sprawling = hand.crosses and hand.spill > 0.08 * hand.tone
    is_alone = (bubbles.neighbours < 0).all(axis=1)
    is_as_usual = (spill > 0.7 * hand.spill) & (spill < 2 * hand.spill)
    return around, around & is_sprawling & is_alone & is_as_usual
