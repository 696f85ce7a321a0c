"""From known leniencies to corrected sheets and a student's score."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from fitting.arrays import Floats
from fitting.raters.curve import Curve
from fitting.raters.items import Items
from fitting.raters.sheets import Sheets


@dataclass(frozen=True, eq=False)
class Corrections:
    """For each sheet, in points: corrected = score + allowance - leniency."""

    allowance: Floats
    leniency: Floats
    weight: Floats

    def corrected(self, sheets: Sheets) -> Floats:
        return sheets.scores + self.allowance - self.leniency

    def adjusted(self, sheets: Sheets) -> Floats:
        return np.clip(sheets.pupils.total(self.weight * self.corrected(sheets)), 0, 100)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Values in points, with 95% intervals and standard errors."""

    value: Floats
    low: Floats
    high: Floats
    error: Floats


@dataclass(frozen=True)
class Scoring:
    """All that scoring a sheet takes besides its rater's leniency."""

    curve: Curve = field(default_factory=Curve)
    items: Items = field(default_factory=Items)
    stations: dict[str, float] = field(default_factory=dict)  # latent units added by each
    typical_marks: float = 1.0
    mark_share: float = 0.0  # of a typical sheet's noise, the part that more marks would lessen
    noise: float = 0.0  # latent variance of a typical sheet
    reach: float = 0.0  # standard errors from a score to each end of its interval

    def weights(self, sheets: Sheets) -> Floats:
        """Each view's precision, a typical one's being one."""
        scarcity = sheets.views.mean(self.typical_marks / self.items.marked(sheets)[0])
        return 1 / (1 - self.mark_share + self.mark_share * scarcity)

    def latent(self, sheets: Sheets) -> Floats:
        """Each sheet on the latent scale, as if no item had been skipped."""
        return self.curve.latent(np.clip(sheets.scores + self.items.marked(sheets)[1], 0, 100))

    def correct(self, sheets: Sheets, leniency: Floats) -> Corrections:
        """Take each sheet's latent `leniency` away."""
        ease = np.array([self.stations.get(name, 0.0) for name in sheets.station.names])
        level = self.latent(sheets) - ease[sheets.station.codes]
        allowed = self.curve.points(level)
        added = allowed - self.curve.points(level - leniency)
        # Rounding on the way through the curve is no allowance.
        allowance = np.round(allowed - sheets.scores, 10) + 0.0
        weight = sheets.shares(self.weights(sheets))
        kept = _share_within_scale(sheets, weight, allowance - added)
        return Corrections(allowance * kept, added * kept, weight)

    def intervals(self, adjusted: Floats, variance: Floats) -> Estimates:
        """About adjusted scores whose errors have this latent variance."""
        level, error = self.curve.latent(adjusted, self.noise), np.sqrt(variance)
        low, high = (
            np.clip(self.curve.points(level + side * self.reach * error, self.noise), 0, 100)
            for side in (-1, 1)
        )
        return Estimates(adjusted, low, high, error * self.curve.slope(level, self.noise))


def interval_reach(freedom: float) -> float:
    """Standard errors to each end of a 95% interval, the noise being itself an estimate."""
    return float(stdtrit(max(freedom, 1.0), 0.975))


def _share_within_scale(sheets: Sheets, weight: Floats, change: Floats) -> Floats:
    """How much of each sheet's correction can be made before its pupil's score leaves 0-100."""
    start = np.clip(sheets.pupils.total(weight * sheets.scores), 0, 100)
    move = sheets.pupils.total(weight * change)
    room = np.where(move > 0, 100 - start, start)
    share = np.divide(room, np.abs(move), out=np.ones_like(room), where=np.abs(move) > room)
    return np.asarray(share[sheets.pupils.codes])
