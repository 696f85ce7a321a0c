"""Generalizability coefficients from variance components."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from fitting.arrays import Floats
from fitting.errors import FittingError
from fitting.measurement.design import REPLICATE, RESIDUAL, Effect


@dataclass(frozen=True)
class Component:
    """One source of variance, and the facets whose numbers divide it.

    `shared` is how much of it two students have in common: 1 for raters who saw every student,
    0 for raters who saw one. Only the rest changes their order.
    """

    name: str
    variance: float
    facets: Effect
    differentiates: bool
    shared: float


@dataclass(frozen=True)
class Universe:
    """The components, and the facets that a score averages over.

    `sizes` holds the numbers in the data, where there are data: per student, and for a nested
    facet per level of its parent.
    """

    components: tuple[Component, ...]
    facets: tuple[str, ...]
    fixed: Effect = frozenset()
    sizes: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.require_known(sorted(self.fixed))
        if not set(self.facets) - self.fixed:
            raise FittingError("No facet is left to generalize over; fix or differentiate fewer.")

    def require_known(self, facets: Sequence[str]) -> None:
        for facet in facets:
            if facet not in self.facets:
                raise FittingError(
                    f"Scores are not averaged over '{facet}'; choose from {', '.join(self.facets)}."
                )

    def depth(self, facet: str) -> int:
        """Greater for a nested facet than for its parent, without which it never appears."""
        return min((len(c.facets) for c in self.components if facet in c.facets), default=0)

    def at(self, sizes: Mapping[str, ArrayLike]) -> "Variances":
        """For these numbers of each facet, which may be arrays."""
        divisors = []
        for component in self.components:
            divisor = np.ones(())
            for facet in component.facets:
                divisor = divisor * np.asarray(sizes[facet], dtype=float)
            divisors.append(divisor)
        return self.divided_by(divisors)

    def divided_by(self, divisors: Sequence[ArrayLike]) -> "Variances":
        universe = relative = absolute = np.zeros(())
        for component, divisor in zip(self.components, divisors, strict=True):
            variance = component.variance / np.asarray(divisor, dtype=float)
            sampled = bool(component.facets - self.fixed)
            if component.differentiates and not sampled:
                universe = universe + variance
            else:
                unshared = variance * (1 - component.shared)
                relative = relative + unshared
                absolute = absolute + (variance if sampled else unshared)
        return Variances(universe, relative, absolute)


@dataclass(frozen=True, eq=False)
class Variances:
    """Of true scores, of the error in ranking them, and of the error against a fixed mark."""

    universe: Floats
    relative_error: Floats
    absolute_error: Floats

    @property
    def relative(self) -> Floats:
        return self._share(self.relative_error)

    @property
    def absolute(self) -> Floats:
        return self._share(self.absolute_error)

    def _share(self, error: Floats) -> Floats:
        return self.universe / np.maximum(self.universe + error, np.finfo(float).tiny)


def typed_universe(
    variance: Mapping[str, float],
    differentiate: Sequence[str] = (),
    fixed: Sequence[str] = (),
    further: Sequence[str] = (),
) -> Universe:
    """From components named like `student`, `student:rater` and `residual`.

    The student, or else the first facet, is differentiated unless others are. The residual belongs
    to every facet: these, and one of `further` that no component names (the item within a case,
    say). Where there is none at all, it belongs to the rater.
    """
    named = {name: name.split(":") for name in variance if name != RESIDUAL}
    facets = list(dict.fromkeys(facet for parts in named.values() for facet in parts))
    objects = Effect(differentiate or (["student"] if "student" in facets else facets[:1]))
    if not any(objects >= Effect(parts) for parts in named.values()):
        raise FittingError("The variance of what is measured is missing; add one like student=0.8.")
    if len(set(map(Effect, named.values()))) < len(named):
        raise FittingError("One effect is given twice, with its facets in another order.")
    if min(variance.values()) < 0:
        raise FittingError("A variance cannot be negative; give a negative estimate as 0.")
    # Beside the highest interaction, the residual can only be a facet nested in all the rest.
    if RESIDUAL in variance and Effect(facets) in map(Effect, named.values()):
        unnamed = [facet for facet in further if facet not in facets]
        facets += unnamed[:1] or [REPLICATE if len(facets) > len(objects) else "rater"]
    averaged = [facet for facet in facets if facet not in objects]
    components = []
    for name, value in variance.items():
        effect = Effect(named.get(name, [*objects, *averaged]))
        differentiates = bool(effect & objects)
        components.append(
            Component(name, value, effect - objects, differentiates, float(not differentiates))
        )
    return Universe(tuple(components), tuple(averaged), Effect(fixed))
