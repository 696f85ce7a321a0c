"""Seeded rotations of clinical ratings on a 1-5 scale, with the truth behind them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

LOWEST, HIGHEST = 1, 5


@dataclass(frozen=True)
class Scenario:
    """A clerkship. Spreads and gaps are in marks; the defaults give Cason and Cason's study."""

    students: int = 30
    raters: int = 35
    sheets_each: int = 5
    rotations: int = 1
    items: int = 33
    typical_mark: float = 3.4
    achievement: float = 0.31
    leniency: float = 0.235
    halo: float = 0.33
    difficulty: float = 0.25
    item_noise: float = 0.55
    uneven_loads: float = 0.5  # standard deviation of the log of a rater's share of sheets
    missing: float = 0.1
    missing_on_hard_items: bool = False  # and some raters skip far more than others
    short_sheets: float = 0.0  # share of sheets with only about three marks
    site_gap: float = 0.0  # above zero there are two sites, the second stricter by this
    shared_raters: int = 3
    abler_at_strict_site: float = 0.0
    resident_gap: float = 0.0
    drift: float = 0.0  # share of the leniency's variance that is new in each rotation
    drift_lasts: bool = False  # a drifted leniency is where the next rotation's drift starts
    improvement: float = 0.0  # from one rotation to the next
    tails: Literal["normal", "heavy"] = "normal"  # of leniency and halo


@dataclass(frozen=True, eq=False)
class Simulated:
    """Simulated sheets and what an ideal analysis would recover from them.

    `table` has student, rater, rotation, rater_type, site and the marks q1, q2, ... (NaN where
    skipped). `truth` has id, rotation and score: the student's expected sheet score from the
    average rater, with every item marked. `leniency` is what each sheet's rater adds, in marks.
    """

    table: pd.DataFrame
    truth: pd.DataFrame
    leniency: Floats

    @property
    def points(self) -> pd.DataFrame:
        """The marks on 0-100."""
        return 100 * (self.table.filter(regex=r"^q\d+$") - LOWEST) / (HIGHEST - LOWEST)

    @property
    def sheets(self) -> pd.DataFrame:
        """Student, rater, rotation and the sheet's score."""
        return self.table[["student", "rater", "rotation"]].assign(score=self.points.mean(axis=1))


def simulate(scenario: Scenario, seed: int) -> Simulated:
    random = np.random.default_rng(seed)
    everyone = np.arange(scenario.students * scenario.rotations)
    rotation_of = everyone // scenario.students
    site_of = everyone % 2 * (scenario.site_gap > 0)
    achievement = (
        scenario.typical_mark
        + random.normal(0, scenario.achievement, len(everyone))
        + scenario.improvement * (rotation_of - rotation_of.mean())
        + scenario.abler_at_strict_site * (site_of - 0.5)
    )
    student = np.repeat(everyone, scenario.sheets_each)
    rater = _assign_raters(scenario, site_of, random)
    rotation = rotation_of[student]
    resident = random.random(scenario.raters) < 0.5
    leniency = _leniencies(scenario, resident, random)[rotation, rater]
    by_rotation = pd.Series(leniency).groupby([rater, rotation]).mean()
    average_rater = by_rotation.groupby(level=0).mean().mean()

    difficulty = random.normal(0, scenario.difficulty, scenario.items)
    difficulty -= difficulty.mean()
    level = achievement[student] + leniency + scenario.halo * _draw(scenario, len(rater), random)
    noise = random.normal(0, scenario.item_noise, (len(rater), scenario.items))
    marks = np.clip(np.rint(level[:, None] - difficulty + noise), LOWEST, HIGHEST)
    marks[_skipped(scenario, rater, difficulty, random)] = np.nan

    ids = np.array([f"S{number + 1:03}" for number in everyone])
    names = np.array([f"R{number + 1:03}" for number in range(scenario.raters)])
    columns = {
        "student": ids[student],
        "rater": names[rater],
        "rotation": (rotation + 1).astype(str),
        "rater_type": np.where(resident[rater], "resident", "attending"),
        "site": np.array(["North", "South"])[site_of[student]],
    }
    items = {f"q{item + 1}": marks[:, item] for item in range(scenario.items)}
    truth = {
        "id": ids,
        "rotation": (rotation_of + 1).astype(str),
        "score": _expected_scores(scenario, achievement + average_rater, difficulty),
    }
    return Simulated(pd.DataFrame(columns | items), pd.DataFrame(truth), leniency - average_rater)


def _draw(scenario: Scenario, size: int | tuple[int, int], random: np.random.Generator) -> Floats:
    """Numbers with mean zero and variance one."""
    if scenario.tails == "heavy":
        return random.standard_t(4, size) / 2**0.5
    return random.standard_normal(size)


def _rater_sides(scenario: Scenario) -> Floats:
    """1 at the lenient site, -1 at the strict one, 0 for raters who work everywhere."""
    sides = (1.0 - 2 * (np.arange(scenario.raters) % 2)) * (scenario.site_gap > 0)
    sides[: scenario.shared_raters] = 0
    return sides


def _assign_raters(scenario: Scenario, site_of: Codes, random: np.random.Generator) -> Codes:
    """Each student's raters, all different, student after student."""
    load = random.lognormal(0, scenario.uneven_loads, scenario.raters)
    sides = _rater_sides(scenario)
    chosen = np.zeros((len(site_of), scenario.sheets_each), np.intp)
    for site, elsewhere in enumerate((sides < 0, sides > 0)):
        share = np.where(elsewhere, 0, load) / load[~elsewhere].sum()
        for turn in range(scenario.sheets_each):
            waiting = np.flatnonzero(site_of == site)
            while len(waiting):
                chosen[waiting, turn] = random.choice(scenario.raters, len(waiting), p=share)
                repeated = chosen[waiting, :turn] == chosen[waiting, turn, None]
                waiting = waiting[repeated.any(axis=1)]
    return chosen.ravel()


def _leniencies(
    scenario: Scenario, resident: NDArray[np.bool_], random: np.random.Generator
) -> Floats:
    """Rotations by raters."""
    carried = _draw(scenario, scenario.raters, random)
    own = scenario.drift**0.5 * _draw(scenario, (scenario.rotations, scenario.raters), random)
    for rotation in own:
        rotation += (1 - scenario.drift) ** 0.5 * carried
        if scenario.drift_lasts:
            carried = rotation
    shared = scenario.site_gap / 2 * _rater_sides(scenario) + scenario.resident_gap * (
        resident - 0.5
    )
    return np.asarray(scenario.leniency * own + shared)


def _skipped(
    scenario: Scenario, rater: Codes, difficulty: Floats, random: np.random.Generator
) -> NDArray[np.bool_]:
    chance = np.full((len(rater), scenario.items), scenario.missing)
    if scenario.missing_on_hard_items:
        hardness = np.exp(1.5 * difficulty / difficulty.std())
        habit = random.exponential(1, scenario.raters)
        chance *= habit[rater, None] * hardness / hardness.mean()
    chance[random.random(len(rater)) < scenario.short_sheets] = 1 - 2 / scenario.items
    skipped = random.random(chance.shape) < chance
    skipped[np.arange(len(rater)), random.integers(scenario.items, size=len(rater))] = False
    return skipped


def _expected_scores(scenario: Scenario, level: Floats, difficulty: Floats) -> Floats:
    """A mark's expectation is the sum of its chances of passing each half-mark."""
    steps = np.arange(LOWEST, HIGHEST) + 0.5
    spread = np.hypot(scenario.halo, scenario.item_noise)
    passing = ndtr((level[:, None, None] - difficulty[:, None] - steps) / spread)
    return np.asarray(100 * passing.mean(axis=(1, 2)))
