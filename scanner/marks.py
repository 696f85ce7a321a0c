"""From the looks of the bubbles to what each field says."""

import numpy as np

from scanner.arrays import Indices, Mask, quantile
from scanner.bubbles import Bubbles
from scanner.ink import Ink
from scanner.looks import Looks, look_at
from scanner.outlines import DROPPED_OUT
from scanner.results import FieldReading, Status
from scanner.verification import Verdict
from templates.layout import Side

# A bubble that shows less than this share of the usual outline is covered or gone.
_LEAST_OUTLINE, _MOST_OF_AN_OUTLINE = 0.3, 0.55
# Where more than this share of the fields, and more than a few, hold ink that cannot be judged,
# the page is too dirty for the others to be believed.
_FILTHY, _A_FEW = 0.22, 4
# The fill of a single speck, which may be all that a 1-bit scan keeps of pale pencil.
_SPECK = 0.004
# With less contrast than this left by glare, or less print left by the scanner, a mark could vanish.
_LEAST_CONTRAST, _LEAST_WEIGHT = 0.35, 0.5


def read_fields(
    side: Side, bubbles: Bubbles, ink: Ink, verdict: Verdict
) -> tuple[FieldReading, ...]:
    looks = look_at(ink, bubbles)
    # Our own forms ask for filled bubbles, so there a filled one is never the cancelled one.
    mark = looks.mark if side.identity else looks.mark & ~_is_cancelled(bubbles, ink, looks)
    marks = bubbles.count(mark)
    is_unsure = (bubbles.count(looks.doubt) > 0) | ((bubbles.count(looks.trace) > 0) & (marks == 0))
    is_muddled = is_unsure & (bubbles.count(looks.line | ~ink.is_lit) == 0) & verdict.trusted
    is_unsure |= np.count_nonzero(is_muddled) > max(_A_FEW, _FILTHY * len(marks))
    # Lines all along a field strike it out, or are a smear.
    is_unsure |= bubbles.count(looks.line & ~mark) > 2
    is_unsure |= _could_lose_a_mark(bubbles, ink, looks, marks, verdict) & (marks == 0)
    is_unsure |= _is_hidden(bubbles, ink, looks, marks, verdict) | ~verdict.trusted

    # With no clear mark, the best guess is the likeliest doubt.
    rank = np.where(looks.doubt, looks.amount, -np.inf)
    is_guess = looks.doubt & (rank == np.maximum.reduceat(rank, bubbles.starts)[bubbles.fields])
    chosen = (mark | (is_guess & (marks == 0)[bubbles.fields])) & verdict.trusted[bubbles.fields]
    labels: list[list[str]] = [[] for _ in side.fields]
    for field, label in zip(bubbles.fields[chosen], bubbles.labels[chosen], strict=True):
        labels[field].append(str(label))
    return tuple(
        FieldReading(field.name, "|".join(values), _status(unsure, len(values)))
        for field, values, unsure in zip(side.fields, labels, is_unsure.tolist(), strict=True)
    )


def _status(is_unsure: bool, marks: int) -> Status:
    return "unsure" if is_unsure else "multiple" if marks > 1 else "ok"


def _is_cancelled(bubbles: Bubbles, ink: Ink, looks: Looks) -> Mask:
    """On a sheet of crosses, a box blacked in or scribbled over beside one plain cross."""
    if not looks.hand.crosses:
        return np.zeros_like(looks.mark)
    shapes = ink.shapes
    is_blacked_in = (shapes.cover > 0.8) & (looks.amount > 2)
    is_scribbled = (shapes.cover > 0.4) & (ink.haze > 0.25 * shapes.tone)
    is_plain = looks.mark & (shapes.cover < 0.65) & (ink.haze < 0.05 * shapes.tone)
    has_one_cross = bubbles.count(is_plain) == 1
    return np.asarray((is_blacked_in | is_scribbled) & has_one_cross[bubbles.fields])


def _could_lose_a_mark(
    bubbles: Bubbles, ink: Ink, looks: Looks, marks: Indices, verdict: Verdict
) -> Mask:
    """Fields where the picture has lost so much that an empty bubble proves nothing."""
    is_thin = verdict.weight < _LEAST_WEIGHT or np.count_nonzero(marks) < 0.2 * len(marks)
    is_bleached = len(marks) > 4 and ink.usual_outline < 2 * DROPPED_OUT and is_thin
    # Where many marks barely show, others do not show at all.
    barely = (bubbles.count((looks.doubt | looks.trace) & ~looks.line & ink.is_lit) > 0) & (
        marks == 0
    )
    is_fading = np.count_nonzero(barely) > max(_A_FEW, 0.2 * np.count_nonzero(marks))
    specked = (bubbles.count(ink.fill > max(_SPECK, 6 * ink.noise)) > 0) & (marks == 0)
    is_fading |= np.count_nonzero(specked) > max(2 * _A_FEW, np.count_nonzero(marks))
    return (bubbles.count(ink.contrast < _LEAST_CONTRAST) > 0) | is_bleached | is_fading


def _is_hidden(bubbles: Bubbles, ink: Ink, looks: Looks, marks: Indices, verdict: Verdict) -> Mask:
    """Fields that are cut off, covered, or out of line with their print."""
    is_hidden = bubbles.count(~ink.is_lit) > 0
    is_clean = ink.is_lit & ~looks.mark & ~looks.doubt
    in_the_open = is_clean & verdict.surrounded[bubbles.fields]
    if ink.usual_outline < DROPPED_OUT or not in_the_open.any():
        # Only the print beside a field then shows that it is there.
        return is_hidden | ~verdict.surrounded
    outline = ink.outline / ink.usual_outline / ink.contrast.clip(0.5)
    # A fax or a 1-bit scan keeps some outlines and loses others.
    scatter = 1 - quantile(outline[in_the_open], 0.2)
    least = min(_LEAST_OUTLINE, 1 - 3 * scatter)
    if least < _LEAST_OUTLINE / 2:
        return is_hidden | ~verdict.surrounded
    gone = bubbles.count(is_clean & (outline < least))
    # A cover may leave part of a bubble's outline and still hide the mark in it.
    is_cut = is_clean & (outline < min(_MOST_OF_AN_OUTLINE, 1 - 5 * scatter))
    is_hidden |= (bubbles.count(is_cut) > 0) & (marks == 0)
    # Correction fluid takes a bubble or two away, and a new mark then stands beside them.
    may_be_gone = np.minimum(2, bubbles.count(is_clean) // 2) * (marks == 1)
    return np.asarray(is_hidden | (gone > may_be_gone))
