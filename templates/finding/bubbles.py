"""Every bubble and tick box on a page.

Whole outlines show what this form's bubbles look like. That picture then finds the broken ones
and those that touch other print, and the grid finds the rest.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from templates.finding.outlines import Ink, Spot, centres_of, families, patch
from templates.layout import Grey

# Pixels along the shorter edge: 200 dpi on Letter.
WORKING_SIZE = 1700
# Across a bubble, in the page's own pixels. Anything smaller is grain, enlarged.
FEWEST_PIXELS = 8
# Of the shorter edge. Wider than any bubble, and narrower than a shadow.
PAPER_WINDOW = 0.03
# A letter has a neighbour within this share of its height; a bubble has clear paper.
LETTER_GAP = 0.3
# The share of a family that must stand clear, or it is type.
LEAST_CLEAR = 0.6
FEWEST_IN_FAMILY = 3
# The picture of a bubble takes in this much more than the bubble.
SURROUND = 1.3
# Correlation with that picture: enough alone, as a share of what whole outlines reach.
GOOD_LIKENESS = 0.88
# Where the grid expects a bubble, this share of the usual rim is enough.
ENOUGH_RIM = 0.5
# Bubble sizes. Farther apart than this, two bubbles do not vouch for a third.
GRID_REACH = 8
# How much darker than usual the inside of a bubble is when someone has marked it: on
# average, and at its lightest.
MARKED = (0.3, 0.2)


@dataclass(frozen=True, eq=False)
class Found:
    """The spots on a page, and its ink, in the page's own pixels."""

    spots: list[Spot]
    ink: Ink

    @property
    def is_blank(self) -> bool:
        insides = [patch(self.ink, spot, 0.6) for spot in self.spots]
        # A cross shows in the mean, and light shading in the paper left around the label.
        darkness = np.array([(inside.mean(), np.percentile(inside, 10)) for inside in insides])
        return bool((darkness.max(axis=0) - np.percentile(darkness, 25, axis=0) < MARKED).all())


def find_bubbles(page: Grey) -> Found:
    scale = WORKING_SIZE / min(page.shape)
    blend = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    ink = _ink(np.asarray(cv2.resize(page, None, fx=scale, fy=scale, interpolation=blend)))
    spots: list[Spot] = []
    for family in families(ink):
        seeds = [spot for spot in family if not _overlaps(spot, spots)]
        is_sharp = max(family[0].width, family[0].height) / scale >= FEWEST_PIXELS
        if (
            is_sharp
            and len(seeds) > len(family) / 2
            and (clear := _bubbles_among(seeds, ink, spots))
        ):
            spots += _whole_family(clear, ink, spots)
    page_ink = np.asarray(cv2.resize(ink, page.shape[::-1]), np.float32)
    return Found([_scaled(spot, 1 / scale) for spot in spots], page_ink)


def _scaled(spot: Spot, by: float) -> Spot:
    x, y = (spot.x + 0.5) * by - 0.5, (spot.y + 0.5) * by - 0.5
    return Spot(x, y, spot.width * by, spot.height * by, spot.boxy)


def _ink(page: Grey) -> Ink:
    """How much darker than the paper nearby each pixel is, whatever the light or shading."""
    smooth = cv2.GaussianBlur(page, (0, 0), 0.8)
    window = round(PAPER_WINDOW * min(page.shape)) | 1
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    return np.asarray(1 - (smooth + np.float32(1)) / (paper + np.float32(1)), np.float32)


def _overlaps(spot: Spot, others: list[Spot]) -> bool:
    return any(map(spot.overlaps, others))


def _bubbles_among(family: list[Spot], ink: Ink, known: list[Spot]) -> list[Spot]:
    """Those that stand clear; none if the family is letters, or the cells of a table."""
    width, height = np.median([(spot.width, spot.height) for spot in family], axis=0).tolist()
    family = [replace(spot, width=width, height=height) for spot in family]
    if not _is_plausible(family, known):
        return []
    centres = centres_of(family)
    clear = [spot for spot in family if _stands_clear(spot, ink, centres)]
    is_type = len(clear) < LEAST_CLEAR * len(family) or not _is_plausible(clear, known)
    return [] if is_type else clear


def _is_plausible(family: list[Spot], known: list[Spot]) -> bool:
    """A few outlines unlike the form's main bubbles are a logo, or zeros that stand alone."""
    if not known:
        return len(family) >= FEWEST_IN_FAMILY
    across, down = family[0].width / known[0].width, family[0].height / known[0].height
    if not 0.8 < across / down < 1.25:
        return len(family) >= max(FEWEST_IN_FAMILY, len(known) / 4)
    return 0.75 < across < 1.6 or len(family) >= max(FEWEST_IN_FAMILY, len(known) / 10)


def _stands_clear(spot: Spot, ink: Ink, fellows: NDArray[np.float64]) -> bool:
    """Whether there is paper on its left and right, up to the next bubble if that is close."""
    rim = float(np.percentile(patch(ink, spot), 95))
    # The cells of a table, and boxes to write digits in, share their walls.
    apart = np.sort(np.abs(fellows - (spot.x, spot.y)) / (spot.width, spot.height), axis=1)
    if spot.boxy and ((apart[:, 0] < 0.3) & (np.abs(apart[:, 1] - 1) < 0.12)).any():
        return False
    level = fellows[np.abs(fellows[:, 1] - spot.y) < spot.height / 3, 0] - spot.x
    for side in (-1, 1):
        nearest = min((d for d in level * side if d > 0), default=np.inf) - spot.width
        gap = LETTER_GAP * spot.height
        if nearest > gap + 2:
            x = spot.x + side * (spot.width + gap + 3) / 2
            strip = patch(ink, Spot(x, spot.y, gap, 1.6 * spot.height)) > rim / 2
            # A rule beside the bubble runs past it, and one through the row is thin.
            letters = strip[len(strip) // 4 : -len(strip) // 4, strip.mean(axis=0) < 0.85]
            if letters.any(axis=1).mean() > 0.25:
                return False
    return True


def _whole_family(seeds: list[Spot], ink: Ink, known: list[Spot]) -> list[Spot]:
    model = seeds[0]
    picture = np.median([patch(ink, spot, SURROUND) for spot in seeds], axis=0).astype(np.float32)
    likeness = cv2.matchTemplate(ink, picture, cv2.TM_CCOEFF_NORMED)
    offset = (np.array(picture.shape[::-1]) - 1) / 2
    peaks = cv2.dilate(likeness, np.ones((5, 5), np.uint8))
    at = np.clip(
        (centres_of(seeds) - offset).round().astype(int), 0, np.array(peaks.shape[::-1]) - 1
    )
    needed = GOOD_LIKENESS * np.percentile(peaks[at[:, 1], at[:, 0]], 20)
    rim = _rim_weights(picture, model)
    usual = float(np.sum(rim * picture))

    def has_rim(spot: Spot) -> bool:
        return float(np.sum(rim * patch(ink, spot, SURROUND))) > ENOUGH_RIM * usual

    spots = list(seeds)
    rows, columns = np.nonzero((likeness == peaks) & (likeness > needed))
    matches = np.column_stack([columns, rows])[np.argsort(-likeness[rows, columns])] + offset
    for x, y in matches.tolist():
        spot = replace(model, x=x, y=y)
        if has_rim(spot) and not _overlaps(spot, spots) and not _overlaps(spot, known):
            spots += [spot] * _stands_clear(spot, ink, matches)
    while True:
        count = len(spots)
        for x, y in _grid_gaps(spots).tolist():
            spot = replace(model, x=x, y=y)
            if has_rim(spot) and not _overlaps(spot, spots) and not _overlaps(spot, known):
                spots.append(spot)
        if len(spots) == count:
            return spots


def _rim_weights(picture: Ink, model: Spot) -> Ink:
    """Weighs a bubble's outline against the paper just outside it, and ignores what is inside."""
    rows, columns = np.indices(picture.shape)
    across = np.abs(columns - (picture.shape[1] - 1) / 2) / (model.width / 2)
    down = np.abs(rows - (picture.shape[0] - 1) / 2) / (model.height / 2)
    radius = np.maximum(across, down) if model.boxy else np.hypot(across, down)
    rim = picture * ((radius > 0.7) & (radius <= 1.05))
    outside = radius > 1.12
    return np.asarray(rim / max(rim.sum(), 1e-6) - outside / outside.sum(), np.float32)


def _grid_gaps(spots: list[Spot]) -> NDArray[np.float64]:
    """Empty places that would complete a rectangle with a spot and two of its neighbours."""
    centres, size = centres_of(spots), np.array([spots[0].width, spots[0].height])
    gaps = []
    for centre in centres:
        apart = (centres - centre) / size
        across, down = (_neighbours(apart, axis) for axis in (0, 1))
        gaps += [centres[a] + centres[d] - centre for a in across for d in down]
    free = [gap for gap in gaps if not (np.abs(centres - gap) < 0.8 * size).all(axis=1).any()]
    return np.array(free).reshape(-1, 2)


def _neighbours(apart: NDArray[np.float64], axis: int) -> list[int]:
    in_line = (np.abs(apart[:, 1 - axis]) < 0.3) & (np.abs(apart[:, axis]) < GRID_REACH)
    sides = (np.flatnonzero(in_line & (apart[:, axis] * side > 0.5)) for side in (-1, 1))
    return [int(side[np.abs(apart[side, axis]).argmin()]) for side in sides if side.size]
