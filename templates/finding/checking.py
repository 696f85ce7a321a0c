"""Whether a template's bubbles lie on the bubbles printed on its reference image."""

from dataclasses import dataclass

import numpy as np

from templates.finding.bubbles import Found, find_bubbles
from templates.finding.outlines import Spot, centres_of, patch
from templates.layout import Side

# Bubble sizes from a printed bubble's centre. Farther than this, the reader would sample its rim.
OFF_CENTRE = 0.3
# Less contrast than this where a bubble should be is bare paper.
FAINTEST_PRINT = 0.06


@dataclass(frozen=True)
class Findings:
    """A sentence for each fault, and the centres of printed bubbles that no field has."""

    faults: list[str]
    unused: list[tuple[float, float]]


def check_side(side: Side) -> Findings:
    found = find_bubbles(side.reference)
    spots = bubble_spots(side)
    faults = _overlaps(spots)
    for field in side.fields:
        misses = [
            f"{bubble.label} {miss}"
            for bubble in field.bubbles
            if (miss := _miss(spots[field.name, bubble.label], found))
        ]
        if misses:
            more = f", and {len(misses) - 1} more of its bubbles miss" if misses[1:] else ""
            faults.append(f"Miss: {field.name} option {misses[0]}{more}.")
    unused = [spot for spot in found.spots if not any(map(spot.overlaps, spots.values()))]
    return Findings(faults, [(spot.x, spot.y) for spot in unused])


def bubble_spots(side: Side) -> dict[tuple[str, str], Spot]:
    return {
        (field.name, bubble.label): Spot(bubble.x, bubble.y, *field.bubble_size)
        for field in side.fields
        for bubble in field.bubbles
    }


def _overlaps(spots: dict[tuple[str, str], Spot]) -> list[str]:
    """One sentence for each pair of fields."""
    sentences: dict[tuple[str, str], str] = {}
    from_left = sorted(spots.items(), key=lambda entry: entry[1].x)
    widest = max((spot.width for spot in spots.values()), default=0)
    for index, ((field, label), spot) in enumerate(from_left):
        for (other_field, other_label), other in from_left[index + 1 :]:
            if other.x - spot.x > widest:
                break
            if spot.overlaps(other):
                sentences.setdefault(
                    (field, other_field),
                    f"Overlap: {field} option {label} and {other_field} option {other_label}, "
                    f"at ({spot.x:.0f}, {spot.y:.0f}).",
                )
    return list(sentences.values())


def _miss(spot: Spot, found: Found) -> str:
    """What is wrong with a bubble's place, if anything."""
    offsets = centres_of(found.spots) - (spot.x, spot.y)
    distances = np.hypot(*(offsets / (spot.width, spot.height)).T)
    if distances.size and distances.min() < 1.2:
        right, down = offsets[distances.argmin()]
        if distances.min() < OFF_CENTRE:
            return ""
        return f"is off its printed bubble (move it by [{right:z.0f}, {down:z.0f}])"
    # A bubble that was not found may only be marked or faint, unless there is nothing at all.
    if np.ptp(patch(found.ink, spot, 1.2)) < FAINTEST_PRINT:
        return f"is on bare paper at ({spot.x:.0f}, {spot.y:.0f})"
    return ""
