"""Results: showing, reporting, issuing and amending them, and the settings behind them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scanform.cli.options import DEFAULT_DB, Clerkship, Db, Operator, Reason, Rotation, TemplateName
from scanform.errors import ScanformError, UsageError

if TYPE_CHECKING:
    from scanform.results.grading import Cut
    from scanform.results.values import Change, RotationResults

commands = typer.Typer()

Edition = Annotated[
    int | None,
    typer.Option("--edition", min=1, help="Issued results as they were: 1 is before amendments."),
]


@commands.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    rotation: Rotation = None,
    edition: Edition = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Write students' and raters' reports, the director's summary and the gradebook."""
    from rich.console import Console
    from rich.progress import Progress

    from scanform.cli.output import print_note, printable
    from scanform.reports.writing import report_count, write_reports
    from scanform.results.issuing import staleness_notes
    from scanform.results.rotations import rotation_results
    from scanform.store.opening import open_store

    with open_store(db) as store:
        found = rotation_results(store, rotation, edition=edition)
        stale = [] if edition else staleness_notes(store, found)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Writing", total=report_count(found))
        written = write_reports(found, output, lambda: bar.advance(task))
    for each in found:
        print(
            printable(f"{_heading(each)}: {len(each.students)} students, {len(each.raters)} raters")
        )
    print(printable(f"The reports are in {output}"))
    for note in (*written.notes, *stale):
        print_note(note)


def _heading(results: RotationResults) -> str:
    return f"{results.title} ({'issued' if results.issued else 'provisional'})"


@commands.command()
def results(
    rotation: Rotation = None,
    student: Annotated[str | None, typer.Option(help="Explain this ID sheet by sheet.")] = None,
    edition: Edition = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Show scores and grades as the reports have them: frozen, once issued."""
    from scanform.cli.output import print_table, printable
    from scanform.reports.gradebook import UNROUNDED, WHERE, sheet_table, student_table
    from scanform.results.rotations import rotation_results
    from scanform.store.opening import open_store

    with open_store(db) as store:
        found = rotation_results(store, rotation, edition=edition)
    if student is not None:
        found = [replace(each, students=(one,)) for each in found if (one := each.student(student))]
        if not found:
            raise ScanformError(
                f"{db}: there are no results for student {student!r}; check the ID."
            )
    for each in found:
        print(printable(_heading(each)))
        students = student_table([each], UNROUNDED).drop(columns=WHERE)
        print_table(students, {"score": each.rule.decimals})
        if student is not None and each.students[0].sheets:
            print(
                "\ncorrected = score + allowance - leniency; adjusted = sum of weight * corrected"
            )
            sheets = sheet_table([each], UNROUNDED).drop(columns=["student", *WHERE])
            print_table(sheets, {"weight": 3})
        print()


@commands.command()
def issue(
    by: Operator,
    rotation: Rotation = None,
    reason: Reason = "",
    again: Annotated[
        bool, typer.Option("--again", help="Score an issued rotation afresh, by today's rule.")
    ] = False,
    template: TemplateName = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Freeze a rotation's results. Open doubts or unsupported adjusting need --why."""
    from scanform.cli.output import print_note, printable
    from scanform.results.issuing import issue_results, staleness_notes
    from scanform.store.opening import open_store

    with open_store(db) as store:
        revision = store.revision
        issued = issue_results(store, rotation, by, reason, form=template, again=again)
        if store.revision == revision:
            print_note("These results were issued before, and stay as they are.")
        stale = staleness_notes(store, issued)
    for each in issued:
        print(printable(f"{_heading(each)}: {len(each.students)} students. {each.rule.describe()}"))
        if again and each.amendments:
            _print_changes(each, each.amendments[-1].changes)
    for note in (*stale, "Write the issued reports with `scanform report -o FOLDER`."):
        print_note(note)


@commands.command()
def amend(
    by: Operator,
    rotation: Rotation = None,
    student: Annotated[
        list[str] | None, typer.Option(help="Only this ID; may be repeated. Default: all changed.")
    ] = None,
    reason: Reason = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Take late or corrected sheets into issued results, moving no other student."""
    from scanform.cli.output import printable
    from scanform.results.issuing import amend_results, pending_amendments
    from scanform.store.opening import open_store

    with open_store(db) as store:
        if dry_run:
            changed = pending_amendments(store, rotation, student or ())
        else:
            amended = amend_results(store, rotation, by, reason, student or ())
            changed = [(each, each.amendments[-1].changes) for each in amended]
    for each, changes in changed:
        print(printable(f"{each.title}: {'would be ' if dry_run else ''}amended"))
        _print_changes(each, changes)
    if not changed:
        print("Nothing has changed since the results were issued.")


def _print_changes(results: RotationResults, changes: Sequence[Change]) -> None:
    from scanform.cli.output import print_rows
    from scanform.reports.record import before_and_after, what_changed

    rows = [(str(c.student), *before_and_after(c, results), what_changed(c)) for c in changes]
    print_rows(("student", "before", "after", "what changed"), rows)


@commands.command()
def rule(
    by: Operator,
    clerkship: Clerkship = None,
    template: TemplateName = None,
    basis: Annotated[str | None, typer.Option(help="Grade the adjusted or the raw score.")] = None,
    decimals: Annotated[int | None, typer.Option(help="Round to this many before grading.")] = None,
    cut: Annotated[
        list[str] | None, typer.Option(help="GRADE=SCORE, once for each grade; replaces all.")
    ] = None,
    below: Annotated[str | None, typer.Option(help="The grade below the lowest cut.")] = None,
    fewest_raters: Annotated[int | None, typer.Option(help="With fewer: Incomplete.")] = None,
    station_cut: Annotated[list[str] | None, typer.Option(help="STATION=SCORE.")] = None,
    no_cuts: Annotated[bool, typer.Option("--no-cuts", help="Remove all cuts.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Show or change a clerkship's grading rule. Issued results keep theirs."""
    from scanform.cli.creating import announcing_new_store
    from scanform.cli.output import printable
    from scanform.results.settings import rule_scope, with_station_cut
    from scanform.store.opening import open_store
    from scanform.store.results import get_rule, put_rule

    given = {"basis": basis, "decimals": decimals, "below": below, "fewest_raters": fewest_raters}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if no_cuts:
        changes |= {"cuts": (), "station_cuts": ()}
    if cut:
        changes["cuts"] = tuple(map(_parse_cut, cut))
    adds = bool(changes or station_cut)
    with announcing_new_store(db), open_store(db, create=adds) as store, store.transaction():
        scope = rule_scope(store, clerkship, template)
        chosen = replace(get_rule(store, scope.clerkship, scope.form), **changes)
        for text in station_cut or ():
            chosen = with_station_cut(chosen, _parse_cut(text))
        if adds:
            put_rule(store, scope.clerkship, scope.form, chosen, by)
    where = f" in {scope.clerkship}" if scope.clerkship else ""
    print(printable(f"For {scope.form}{where}: {chosen.describe()}"))
    for sentence in chosen.describe_stations():
        print(printable(sentence))


def _parse_cut(text: str) -> Cut:
    from scanform.results.grading import Cut
    from scanform.tables.cells import number_in

    name, _, score = text.rpartition("=")
    if not name.strip() or (value := number_in(score.strip())) is None:
        raise UsageError(f"{text!r} is no cut; give a name and a score on 0-100, as in Pass=40.")
    return Cut(name.strip(), value)


@commands.command()
def school(
    by: Operator,
    name: Annotated[str | None, typer.Option(help="The name at the top of each report.")] = None,
    logo: Annotated[Path | None, typer.Option(help="A PNG or JPEG.")] = None,
    no_logo: Annotated[bool, typer.Option("--no-logo", help="Remove the logo.")] = False,
    paper: Annotated[str | None, typer.Option(help="letter or a4.")] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Show or change the school's name, logo and paper size on reports."""
    from scanform.cli.creating import announcing_new_store
    from scanform.cli.output import printable
    from scanform.results.settings import logo_from
    from scanform.store.opening import open_store
    from scanform.store.results import get_school, put_school

    given = {"name": name, "logo": logo and logo_from(logo), "paper": paper and paper.lower()}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if no_logo:
        changes["logo"] = None
    adds = bool(changes)
    with announcing_new_store(db), open_store(db, create=adds) as store, store.transaction():
        chosen = replace(get_school(store), **changes)
        if adds:
            put_school(store, chosen, by)
    print(printable(f"Name: {chosen.name or 'none'}"))
    print(f"Logo: {'set' if chosen.logo else 'none'}\nPaper: {chosen.paper}")
