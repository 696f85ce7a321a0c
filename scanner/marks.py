"""From the ink in the bubbles to what each field says."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from scanner.ink import SECTORS, Ink
from scanner.placement import Floats, Indices, Mask
from scanner.results import FieldReading, Status
from scanner.verification import Verdict
from templates.layout import Side


class Look(IntEnum):
    EMPTY = 0
    TRACE = 1
    DOUBT = 2
    MARK = 3


@dataclass(frozen=True)
class Hand:
    fill: float
    tone: float
    noise: float
    crosses: bool


def read_fields(
    side: Side, starts: Indices, ink: Ink, verdict: Verdict
) -> tuple[FieldReading, ...]:
    haze = np.maximum(np.sort(ink.halo, axis=1)[:, SECTORS // 4], 0)
    fill = ink.fill - haze
    hand = _hand(ink, fill, starts)
    looks = _looks(ink, fill, hand)
    missing, has_outlines = _missing(ink, looks)
    readings = []
    ends = [*starts[1:], len(fill)]
    counts = [
        np.add.reduceat(m.astype(int), starts).tolist()
        for m in (missing, ~ink.is_lit, looks == Look.TRACE, looks == Look.DOUBT)
    ]
    for n, (field, start, end) in enumerate(zip(side.fields, starts, ends, strict=True)):
        gone, unlit, traces, doubts = (c[n] for c in counts)
        marks = np.flatnonzero(looks[start:end] == Look.MARK)
        if not verdict.trusted[n]:
            readings.append(FieldReading(field.name, "", "unsure"))
            continue
        hidden = unlit or gone > min(1, len(marks)) or not (has_outlines or verdict.surrounded[n])
        status: Status = "multiple" if len(marks) > 1 else "ok"
        if hidden or doubts or (traces and not len(marks)):
            status = "unsure"
            if not len(marks) and doubts:
                marks = np.array([np.argmax(fill[start:end] + looks[start:end])])
        readings.append(
            FieldReading(field.name, "|".join(field.bubbles[m].label for m in marks), status)
        )
    return tuple(readings)


def _hand(ink: Ink, fill: Floats, starts: Indices) -> Hand:
    low, middle = np.quantile(fill, [0.05, 0.3])
    noise = float(middle - low)
    best = np.maximum.reduceat(fill, starts)
    is_best = fill == np.repeat(best, np.diff([*starts, len(fill)]))
    marks = is_best & (fill > 0.07) & (ink.length > 1) & np.isnan(ink.line)
    return Hand(
        float(np.median([*fill[marks], 0.35, 0.35, 0.35])),
        max(0.22, float(np.median([*ink.tone[marks], 0.5, 0.5, 0.5]))),
        noise,
        False,
    )


def _looks(ink: Ink, fill: Floats, hand: Hand) -> Indices:
    likeness = ink.tone / hand.tone
    amount = fill / hand.fill
    is_line = ~np.isnan(ink.line)
    is_dot = (ink.length < 1.0) & (amount < 0.4)
    is_there = (fill > max(0.045, 4 * hand.noise)) | ((fill > 0.02) & (ink.tone > 0.25))
    is_there &= ~is_dot
    is_dark = (likeness > 0.62) | (ink.tone > 0.4)
    is_pale = (likeness < 0.42) & (ink.tone < 0.27)
    is_aside = (ink.offset > 0.55) & (amount < 0.4)
    ring = np.sort(ink.halo, axis=1)[:, SECTORS // 2] > max(0.04, 4 * hand.noise)
    looks = np.zeros(len(fill), np.intp)
    looks[is_there] = Look.TRACE
    looks[is_there & ~is_pale & ~is_line & ~is_aside & (amount > 0.2)] = Look.DOUBT
    looks[ring] = Look.DOUBT
    looks[is_there & is_dark & ~is_line & ~is_aside & (fill > 0.06)] = Look.MARK
    return looks


def _missing(ink: Ink, looks: Indices) -> tuple[Mask, bool]:
    empties = (looks == Look.EMPTY) & ink.is_lit
    if not empties.any():
        return empties, False
    low, usual = np.quantile(ink.outline[empties], [0.3, 0.6])
    has_outlines = bool(usual > 0.08 and low > 0.6 * usual)
    return empties & (ink.outline < 0.3 * usual) & has_outlines, has_outlines
