"""The D study: how reliable other designs would be, and which to choose."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitting.errors import FittingError
from fitting.measurement.coefficients import Universe

# The usual bar for a decision about one person.
TARGET = 0.8

# A facet whose numbers are not given is searched up to here; several, as far as the grid allows.
MOST_LEVELS = 200
MOST_DESIGNS = 1_000_000
# What is listed of such facets: the first in full, the others by example.
_LISTED_FIRST, _LISTED_OTHERS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20), (1, 2, 4)

Plan = dict[str, float]
_MEASURES = ("relative", "absolute", "cost")


@dataclass(frozen=True, eq=False)
class DStudy:
    """Each design has a number for each facet, its `relative` and `absolute` G, and its `cost`.

    `cheapest` reaches the target and `best` keeps to the budget, for each kind of G. A design
    that is None has its reason in `undefined`.
    """

    variance: dict[str, float]
    facets: tuple[str, ...]
    cost: str
    target: float
    budget: float | None
    designs: pd.DataFrame
    cheapest: dict[str, Plan | None]
    best: dict[str, Plan | None]
    undefined: dict[str, str]


def d_study(
    universe: Universe,
    sizes: Mapping[str, Sequence[float]] | None = None,
    target: float = TARGET,
    cost: Mapping[str, float] | None = None,
    budget: float | None = None,
) -> DStudy:
    """G for every combination of `sizes`.

    A facet without sizes stays as it was in the data, or is searched if it has a cost, if there
    were no data, or if nothing else varies. `cost` counts each facet within those before it:
    `{"case": 2, "item": 3}` is 2 for each case and 3 for each item of each case. Without it, each
    single score costs 1.
    """
    sizes, cost = dict(sizes or {}), dict(cost or {})
    _require_sensible(universe, sizes, target, cost, budget)
    searched = [f for f in universe.facets if f not in sizes and (f in cost or not universe.sizes)]
    if not searched and not sizes:
        searched = [next(facet for facet in universe.facets if facet not in universe.fixed)]
    grid = {facet: sizes.get(facet, [universe.sizes.get(facet, 1)]) for facet in universe.facets}
    room = MOST_DESIGNS / math.prod(map(len, grid.values()))
    if room < 2 ** len(searched):
        raise FittingError(f"That is over {MOST_DESIGNS:,} designs; give fewer sizes.")
    for facet in searched:
        grid[facet] = range(1, min(MOST_LEVELS, int(room ** (1 / len(searched)))) + 1)
    terms = _cost_terms(universe, cost)
    designs = _designs(universe, grid, terms)

    affordable = designs if budget is None else designs[designs["cost"] <= budget]
    cheapest, best, undefined = {}, {}, {}
    for kind in ("relative", "absolute"):
        enough = designs[designs[kind] >= target]
        cheapest[kind] = _first(enough[enough["cost"] == enough["cost"].min()], kind)
        if enough.empty:
            undefined[f"cheapest design for {kind} G"] = (
                f"none of those tried reaches {target:g}; the highest is {designs[kind].max():.3f}"
            )
        if budget is not None:
            best[kind] = _first(affordable, kind)
    if affordable.empty:
        undefined["best design"] = f"the cheapest of all costs {designs['cost'].min():g}"
    listed = designs if budget is None or affordable.empty else affordable
    return DStudy(
        {component.name: component.variance for component in universe.components},
        universe.facets,
        " + ".join(" x ".join([f"{price:g}", *facets]) for price, facets in terms),
        target,
        budget,
        _listed(listed, searched, fullest=listed is affordable and budget is not None),
        cheapest,
        best,
        undefined,
    )


def require_target(target: float) -> None:
    if not 0 < target < 1:
        raise FittingError(
            f"A reliability lies between 0 and 1, so the target cannot be {target:g}."
        )


def _require_sensible(
    universe: Universe,
    sizes: Mapping[str, Sequence[float]],
    target: float,
    cost: Mapping[str, float],
    budget: float | None,
) -> None:
    universe.require_known([*sizes, *cost])
    require_target(target)
    if clash := set(_MEASURES).intersection(universe.facets):
        raise FittingError(f"A facet cannot be called '{clash.pop()}'; rename it.")
    if any(min(values, default=0) < 1 for values in sizes.values()):
        raise FittingError("A design needs at least one of each facet.")
    if any(price <= 0 for price in [*cost.values(), 1 if budget is None else budget]):
        raise FittingError("Costs and the budget must be above zero.")
    if not universe.at(dict.fromkeys(universe.facets, 1)).universe:
        raise FittingError("No true differences were found, so no design can be reliable.")


def _cost_terms(universe: Universe, cost: Mapping[str, float]) -> list[tuple[float, Sequence[str]]]:
    if not cost:
        return [(1, universe.facets)]
    order = sorted(cost, key=universe.depth)
    return [(cost[facet], order[: place + 1]) for place, facet in enumerate(order)]


def _designs(
    universe: Universe,
    grid: Mapping[str, Sequence[float]],
    terms: Sequence[tuple[float, Sequence[str]]],
) -> pd.DataFrame:
    axes = [[int(n) if n == int(n) else n for n in values] for values in grid.values()]
    sizes = dict(
        zip(grid, (axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")), strict=True)
    )
    variances = universe.at(sizes)
    cost = sum(price * math.prod(sizes[facet] for facet in facets) for price, facets in terms)
    # Rounded, so that a design exactly on the target or the budget meets it.
    measures = (variances.relative, variances.absolute, cost)
    designs = pd.DataFrame(sizes | dict(zip(_MEASURES, measures, strict=True))).round(12)
    whole = bool((designs["cost"] % 1 == 0).all())
    return designs.astype({"cost": int}) if whole else designs


def _first(designs: pd.DataFrame, kind: str) -> Plan | None:
    """The most reliable; of equals, the cheapest."""
    top = designs[designs[kind] == designs[kind].max()].nsmallest(1, "cost")
    return next(({str(k): v for k, v in row.items()} for row in top.to_dict("records")), None)


def _listed(designs: pd.DataFrame, searched: Sequence[str], fullest: bool) -> pd.DataFrame:
    """A readable part of the search; in a budget, as many of the first facet as can be paid for."""
    if fullest and searched:
        others = [column for column in designs.columns if column not in (searched[0], *_MEASURES)]
        if others:
            designs = designs.drop_duplicates(others, keep="last").sort_values(others)
            searched = searched[1:]
    for place, facet in enumerate(searched):
        designs = designs[designs[facet].isin(_LISTED_OTHERS if place else _LISTED_FIRST)]
    return designs.reset_index(drop=True)
