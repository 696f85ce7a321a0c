"""Which side of which form a picture shows, and where. Cheap guesses come first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scanner.corners import corner_guesses, corner_outlines
from scanner.features import EFFORTS, feature_guesses, page_features
from scanner.picture import Picture
from scanner.placement import Placement
from scanner.registration import Guess, rehomed
from scanner.sides import KnownSide
from scanner.verification import Verdict

# The share of identity cells that must agree before a corner guess is worth fitting.
_LIKELY_IDENTITY = 0.8
# Shares of a form's print. With less found than this, the page is not that form at all.
_LEAST_FOUND = 0.2
_MOST_REPLACED = 0.06
_LEAST_TRUSTED = 0.5


@dataclass(frozen=True, eq=False)
class Match:
    """One side fitted to a picture, and how well."""

    known: KnownSide
    placement: Placement
    verdict: Verdict
    has_other_identity: bool

    @property
    def resembles(self) -> bool:
        return self.verdict.found >= _LEAST_FOUND

    @property
    def is_other_version(self) -> bool:
        return self.has_other_identity or self.verdict.replaced > _MOST_REPLACED

    @property
    def trusted(self) -> float:
        """The share of the fields that may be read."""
        return float(np.mean(self.verdict.trusted)) if len(self.verdict.trusted) else 1.0

    @property
    def is_readable(self) -> bool:
        return self.resembles and not self.is_other_version and self.trusted >= _LEAST_TRUSTED

    @property
    def is_whole(self) -> bool:
        return self.is_readable and self.trusted == 1

    @property
    def rank(self) -> tuple[bool, float]:
        verdict = self.verdict
        return self.is_readable, self.trusted * self.is_readable + verdict.found - verdict.replaced


def match_by_corners(picture: Picture, sides: Sequence[KnownSide]) -> Match | None:
    marked = [(known, known.identity) for known in sides if known.identity]
    for outline in corner_outlines(picture) if marked else ():
        guesses = [
            (identity.compare(picture, Placement.flat(guess.homography)).agreement, known, guess)
            for known, identity in marked
            for guess in corner_guesses(known.side, outline)
        ]
        agreement, known, guess = max(guesses, key=lambda entry: entry[0])
        if agreement >= _LIKELY_IDENTITY:
            # On flat paper the corners alone bring every patch within reach of a nudge.
            quick = _refined(picture, known, Placement.flat(guess.homography))
            if quick.is_whole and quick.verdict.found > 0.95:
                return quick
            return best_of([_fitted(picture, known, guess), quick])
    return None


def match_by_features(picture: Picture, sides: Sequence[KnownSide]) -> Match | None:
    best = None
    for match in _feature_matches(picture, sides):
        best = best_of([best, match])
        if match is None and best and best.is_whole:
            break
    return best


def best_of(matches: Sequence[Match | None]) -> Match | None:
    """Of equals, the first."""
    return max(filter(None, matches), key=lambda match: match.rank, default=None)


def _feature_matches(picture: Picture, sides: Sequence[KnownSide]) -> Iterator[Match | None]:
    for effort in EFFORTS:
        features = page_features(picture, effort)
        for known in sorted(sides, key=lambda known: known.identity is not None):
            for guess in feature_guesses(known.features(effort), features, effort):
                match = _fitted(picture, known, guess)
                if match:
                    yield match
                    if match.is_whole:
                        yield None
        yield None


def _fitted(picture: Picture, known: KnownSide, guess: Guess) -> Match | None:
    """Searches from a guess, and once more from the part that fitted if the rest did not."""
    best = None
    for _ in range(2):
        placement = known.registration.search(picture, guess)
        if placement is None:
            break
        match = _refined(picture, known, placement)
        best = best_of([best, match])
        fitting = known.patches.centres[match.verdict.matched]
        if match.is_whole or len(fitting) < 8:
            break
        guess = rehomed(match.placement, fitting)
    return best


def _refined(picture: Picture, known: KnownSide, placement: Placement) -> Match:
    placement, seen = known.registration.refine(picture, placement)
    is_another = bool(known.identity and known.identity.compare(picture, placement).is_another)
    return Match(known, placement, known.verification.check(seen), is_another)
