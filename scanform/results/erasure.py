"""Issued results without one person."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from scanform.ids import canonical_id
from scanform.results.values import (
    Amendment,
    Decision,
    Pairing,
    Person,
    RotationResults,
    SheetResult,
    StudentResult,
    WeakGroup,
)
from scanform.roster_rows import Role


def without_person(
    results: RotationResults, role: Role, id: str, alias: str, reword: Callable[[str], str]
) -> RotationResults:
    """A student's result goes. A rater's marks stay under the alias, as scores rest on them."""
    eraser = _Eraser(role, canonical_id(id), alias, reword)
    evidence, outstanding = results.evidence, results.outstanding
    return replace(
        results,
        students=tuple(
            eraser.result(each)
            for each in results.students
            if eraser.spares("student", each.student)
        ),
        raters=tuple(each for each in results.raters if eraser.spares("rater", each.rater)),
        evidence=replace(
            evidence,
            weak_groups=tuple(map(eraser.group, evidence.weak_groups)),
            linking_pairings=tuple(filter(eraser.spares_both, evidence.linking_pairings)),
            unexpected_sheets=tuple(
                each for each in evidence.unexpected_sheets if eraser.spares_both(each.pairing)
            ),
        ),
        outstanding=replace(
            outstanding, not_returned=tuple(filter(eraser.spares_both, outstanding.not_returned))
        ),
        frozen_model=eraser.model(results.frozen_model),
        issued=results.issued and eraser.decision(results.issued),
        amendments=tuple(map(eraser.amendment, results.amendments)),
    )


@dataclass(frozen=True)
class _Eraser:
    role: Role
    key: str
    alias: str
    reword: Callable[[str], str]

    def spares(self, role: Role, person: Person) -> bool:
        return (role, person.key) != (self.role, self.key)

    def spares_both(self, pairing: Pairing) -> bool:
        return self.spares("student", pairing.student) and self.spares("rater", pairing.rater)

    def rater(self, rater: Person) -> Person:
        return rater if self.spares("rater", rater) else Person(self.alias)

    def sheets(self, sheets: Iterable[SheetResult]) -> tuple[SheetResult, ...]:
        return tuple(replace(sheet, rater=self.rater(sheet.rater)) for sheet in sheets)

    def result(self, result: StudentResult) -> StudentResult:
        theirs = {sheet.number for sheet in result.sheets if not self.spares("rater", sheet.rater)}
        return replace(
            result,
            sheets=self.sheets(result.sheets),
            itemised=result.itemised and self.sheets(result.itemised),
            comments=tuple(
                replace(comment, text=self.reword(comment.text))
                for comment in result.comments
                if comment.sheet not in theirs
            ),
        )

    def group(self, group: WeakGroup) -> WeakGroup:
        spared = (each for each in group.students if self.spares("student", each))
        return replace(group, students=tuple(spared))

    def model(self, frozen: dict[str, Any]) -> dict[str, Any]:
        raters = {self.rater(Person(key)).key: kept for key, kept in frozen["raters"].items()}
        return frozen | {"raters": raters}

    def decision(self, decision: Decision) -> Decision:
        return replace(decision, by=self.reword(decision.by), reason=self.reword(decision.reason))

    def amendment(self, amendment: Amendment) -> Amendment:
        changes = tuple(
            replace(
                change, sheets=tuple(replace(s, rater=self.rater(s.rater)) for s in change.sheets)
            )
            for change in amendment.changes
            if self.spares("student", change.student)
        )
        return replace(amendment, decision=self.decision(amendment.decision), changes=changes)
