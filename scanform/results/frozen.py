"""The rater model as issued. People go by canonical ID, since a roster may later respell theirs."""

from typing import Any

from fitting.raters.freezing import Rescored, freeze, rescore
from fitting.raters.results import Fit
from scanform.fits import scored_sheets
from scanform.ids import canonical_id
from scanform.ratings import Ratings


def frozen_model(fit: Fit) -> dict[str, Any]:
    frozen = freeze(fit)
    return frozen | {
        people: {canonical_id(id): kept for id, kept in frozen[people].items()}
        for people in ("students", "raters")
    }


def score_against(frozen: dict[str, Any], ratings: Ratings) -> Rescored:
    """Its tables have canonical IDs."""
    sheets = scored_sheets(ratings)
    keys = {role: sheets[role].map(canonical_id) for role in ("student", "rater")}
    return rescore(frozen, sheets.assign(**keys), ratings.points)
