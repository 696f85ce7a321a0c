"""Seeded sheets of the built-in OSCE form, as a ratings table."""

import numpy as np
import pandas as pd

CHECKLIST_ITEMS = 12


def simulate_osce(students: int, stations: int, seed: int, circuits: int = 2) -> pd.DataFrame:
    """student, rater, station, the checklist q1 to q12 (0 to 2) and the global rating q13 (1 to 4).

    Each station has an examiner for each circuit, and a student meets one of them.
    """
    random = np.random.default_rng(seed)
    student, station = np.indices((students, stations)).reshape(2, -1)
    rater = station * circuits + random.integers(circuits, size=len(student))
    performance = random.normal(0, 0.8, students)[student] + random.normal(0, 0.6, len(student))
    ease = (
        random.normal(0, 0.4, stations)[station] + random.normal(0, 0.2, stations * circuits)[rater]
    )
    steps = (performance + ease)[:, None] + random.normal(0, 1, (len(student), CHECKLIST_ITEMS))
    marks = np.column_stack(
        [
            np.digitize(steps, [-1.2, 0]),
            1 + np.digitize(performance + random.normal(0, 0.4, len(student)), [-1.3, -0.5, 0.8]),
        ]
    )
    who = {"student": 100_000_001 + student, "rater": 200_001 + rater, "station": 1 + station}
    items = {f"q{place}": column for place, column in enumerate(marks.T, 1)}
    return pd.DataFrame(who | items)
