"""The paper's curve from the latent scale to points, bent only as much as the data ask."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from fitting.arrays import Floats


@dataclass(frozen=True)
class Curve:
    """The central share `bend` of the normal ogive, stretched over 0-100.

    At 0 it is a straight line. Toward 1 it is the paper's curve, which never reaches 0 or 100.
    Latent units are points at the middle of the scale.
    """

    bend: float = 0.0

    @property
    def _rate(self) -> float:
        return float(self.bend * np.sqrt(2 * np.pi) / 100)

    def latent(self, points: Floats, blur: float = 0.0) -> Floats:
        """The inverse of `points`."""
        if not self.bend:
            return points
        deviate = ndtri(0.5 + self.bend * (points - 50) / 100)
        return np.asarray(50 + deviate * self._stretch(blur) / self._rate)

    def points(self, latent: Floats, blur: float = 0.0) -> Floats:
        """Expected points, where the latent value has normal noise of variance `blur`."""
        if not self.bend:
            return latent
        return np.asarray(50 + 100 * (ndtr(self._deviate(latent, blur)) - 0.5) / self.bend)

    def slope(self, latent: Floats, blur: float = 0.0) -> Floats:
        """Points per latent unit."""
        return np.asarray(np.exp(-(self._deviate(latent, blur) ** 2) / 2) / self._stretch(blur))

    def _deviate(self, latent: Floats, blur: float) -> Floats:
        return (latent - 50) * self._rate / self._stretch(blur)

    def _stretch(self, blur: float) -> float:
        return float(np.sqrt(1 + self._rate**2 * blur))
