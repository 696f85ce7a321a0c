"""Who issued and amended results, why, and what changed."""

from scanform.reports.blocks import Block, Heading, Paragraph, Table
from scanform.reports.wording import day, figure, named
from scanform.results.grading import MOST_DECIMALS
from scanform.results.values import Change, Decision, RotationResults


def record_of_decisions(results: RotationResults) -> list[Block]:
    if results.issued is None:
        return []
    blocks: list[Block] = [Heading("The record"), Paragraph(_decided("Issued", results.issued))]
    for amendment in results.amendments:
        rows = [
            (named(change.student), *before_and_after(change, results), what_changed(change))
            for change in amendment.changes
        ]
        blocks.append(
            Paragraph(
                _decided("Scored afresh" if amendment.afresh else "Amended", amendment.decision)
            )
        )
        if rows:
            blocks.append(Table("wllW", ("Student", "Before", "After", "What changed"), rows))
    return blocks


def _decided(what: str, decision: Decision) -> str:
    text = f"{what} on {day(decision.at)} by {decision.by}, with scanform {decision.version}."
    return f"{text} Reason: {decision.reason}" if decision.reason else text


def before_and_after(change: Change, results: RotationResults) -> tuple[str, str]:
    def standing(score: float | None, grade: str) -> str:
        # An earlier rule may have kept more decimals, and the record shows what was issued.
        places = range(results.rule.decimals, MOST_DECIMALS + 1)
        decimals = next((n for n in places if score is None or round(score, n) == score), places[0])
        return f"{figure(score, decimals)} {grade}".strip()

    return (
        standing(change.score_before, change.grade_before),
        standing(change.score_after, change.grade_after),
    )


def what_changed(change: Change) -> str:
    sheets = (f"sheet {each.number} by {each.rater} {each.what}" for each in change.sheets)
    return "; ".join([*sheets, *change.other])
