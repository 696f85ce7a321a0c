"""The rater model on a table of ratings, from the store or from a file."""

import pandas as pd

from fitting.raters.model import fit
from fitting.raters.results import Fit, Method
from scanform.ratings import Ratings


def fit_ratings(ratings: Ratings, method: Method = "shrunk", anchor: str | None = None) -> Fit:
    """Fits all the rotations together; `in_rotation` narrows the result to one."""
    return fit(scored_sheets(ratings), ratings.points, method, anchor)


def scored_sheets(ratings: Ratings) -> pd.DataFrame:
    """The table that the model takes, beside `ratings.points`."""
    return ratings.sheets.assign(score=ratings.scores)
