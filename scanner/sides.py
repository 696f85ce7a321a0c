"""A side of a template, made ready for reading only as far as the pages in hand require."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scanner.areas import Areas
from scanner.bubbles import Bubbles, collect_bubbles
from scanner.corners import IdentityCells
from scanner.features import Effort, Features, reference_features
from scanner.ink import InkMeter
from scanner.patches import Patches, cut_patches
from scanner.registration import Registration
from scanner.verification import Verification
from templates.layout import Side, Template


class KnownSide:
    """Everything that is worked out once from a side's reference image."""

    def __init__(self, template: Template, side: Side) -> None:
        self.template = template
        self.side = side
        self.identity = IdentityCells(side) if side.identity else None
        self._features: dict[Effort, Features] = {}

    @cached_property
    def bubbles(self) -> Bubbles:
        return collect_bubbles(self.side)

    @cached_property
    def patches(self) -> Patches:
        return cut_patches(self.side, self.bubbles)

    @cached_property
    def registration(self) -> Registration:
        return Registration(self.patches)

    @cached_property
    def verification(self) -> Verification:
        return Verification(self.patches, self.bubbles, self.side)

    @cached_property
    def meter(self) -> InkMeter:
        return InkMeter(self.bubbles)

    @cached_property
    def areas(self) -> Areas:
        return Areas(self.side)

    def features(self, effort: Effort) -> Features:
        if effort not in self._features:
            bubbles = self.bubbles
            marks = np.column_stack([bubbles.centres, 1.5 * bubbles.sizes.max(axis=1, initial=0)])
            found = reference_features(bubbles.blank, effort, marks[bubbles.is_marked])
            self._features[effort] = found
        return self._features[effort]


def known_sides(templates: Sequence[Template]) -> list[KnownSide]:
    """Every side, in order, but for those whose reference an earlier one has too."""
    sides: list[KnownSide] = []
    for template in templates:
        for side in template.sides:
            if not any(np.array_equal(side.reference, known.side.reference) for known in sides):
                sides.append(KnownSide(template, side))
    return sides
