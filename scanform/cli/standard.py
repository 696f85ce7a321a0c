"""`scanform standard`: pass marks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scanform.cli.findings import File, Plot, Station, names, number, selection, show
from scanform.cli.options import DEFAULT_DB, Clerkship, Db, Json, Rotation, ScaleRange, TemplateName
from scanform.errors import ScanformError

if TYPE_CHECKING:
    from fitting.standards.standard import Standard
    from scanform.analysis.standards import GradeMethod, Use

commands = typer.Typer()
standard = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(standard, name="standard", help="Set a pass mark.")

Adjusted = Annotated[
    bool | None,
    typer.Option("--adjusted/--raw", help="Default: the clerkship's rule; for a table, raw."),
]
Save = Annotated[bool, typer.Option("--save", help="Keep the cut in the store, for the reports.")]


@standard.command()
def fixed(
    context: typer.Context,
    cut: Annotated[float, typer.Option(help="The lowest score that passes.")],
    file: File = None,
    adjusted: Adjusted = None,
    save: Save = False,
    db: Db = DEFAULT_DB,
    template: TemplateName = None,
    scale: ScaleRange = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    station: Station = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """A mark chosen beforehand, and whom it fails."""
    from scanform.analysis.standards import standard_fixed

    _show(standard_fixed(file, cut=cut, **_use(context)), json, plot)


@standard.command()
def norm(
    context: typer.Context,
    file: File = None,
    fail: Annotated[float | None, typer.Option(help="The percentage to fail.")] = None,
    sd: Annotated[float | None, typer.Option(help="Standard deviations below the mean.")] = None,
    adjusted: Adjusted = None,
    save: Save = False,
    db: Db = DEFAULT_DB,
    template: TemplateName = None,
    scale: ScaleRange = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    station: Station = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """The bottom of the class fails."""
    from scanform.analysis.standards import standard_norm

    _show(standard_norm(file, fail=fail, sd=sd, **_use(context)), json, plot)


def judged(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A row per judge and a column per item.")],
    adjust: Annotated[bool, typer.Option("--adjust", help="Correct judges for leniency.")] = False,
    scores: Annotated[
        Path | None, typer.Option(help="Students' scores, for the fail rate. Default: the store.")
    ] = None,
    save: Save = False,
    db: Db = DEFAULT_DB,
    template: TemplateName = None,
    scale: ScaleRange = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    station: Station = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    from scanform.analysis.standards import standard_angoff, standard_nedelsky

    method = standard_angoff if context.info_name == "angoff" else standard_nedelsky
    _show(method(file, adjust=adjust, scores=scores, **_use(context)), json, plot)


standard.command("angoff", help="Judges give a borderline student's chance on each item.")(judged)
standard.command("nedelsky", help="Judges count the wrong options that could tempt one.")(judged)


def _add_graded(method: "GradeMethod", summary: str) -> None:
    @standard.command(method, help=summary)
    def graded(
        context: typer.Context,
        file: File = None,
        grade: Annotated[
            str | None, typer.Option(help="The global grade's item or column. Default: the form's.")
        ] = None,
        grades: Annotated[
            str | None, typer.Option(help="Grades in words, lowest first, as poor,borderline,good.")
        ] = None,
        borderline: Annotated[
            str | None, typer.Option(help="As 2 or 2,3. Default: the grades that say borderline.")
        ] = None,
        adjusted: Adjusted = None,
        save: Save = False,
        db: Db = DEFAULT_DB,
        template: TemplateName = None,
        scale: ScaleRange = None,
        rotation: Rotation = None,
        clerkship: Clerkship = None,
        station: Station = None,
        plot: Plot = None,
        json: Json = False,
    ) -> None:
        from scanform.analysis.standards import standard_from_grades

        result = standard_from_grades(
            file,
            method=method,
            grade=grade,
            grades=names(grades),
            borderline_grades=names(borderline),
            **_use(context),
        )
        _show(result, json, plot)


_add_graded("borderline-group", "The mean score of borderline candidates, per station.")
_add_graded("borderline-regression", "The score expected at the borderline grade, per station.")
_add_graded("contrasting-groups", "Where failing and passing candidates part, per station.")


@standard.command()
def hofstee(
    context: typer.Context,
    cuts: Annotated[str, typer.Option(help="The lowest and highest acceptable cut, as 25-75.")],
    fail_rates: Annotated[str, typer.Option(help="The same for the percentage failing, as 0-20.")],
    file: File = None,
    adjusted: Adjusted = None,
    save: Save = False,
    db: Db = DEFAULT_DB,
    template: TemplateName = None,
    scale: ScaleRange = None,
    rotation: Rotation = None,
    clerkship: Clerkship = None,
    station: Station = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """A compromise between acceptable cuts and acceptable failure rates."""
    from scanform.analysis.standards import standard_hofstee

    limits = _range(cuts, "--cuts"), _range(fail_rates, "--fail-rates")
    _show(standard_hofstee(file, cuts=limits[0], fail_rates=limits[1], **_use(context)), json, plot)


def _range(text: str, option: str) -> tuple[float, float]:
    low, _, high = text.replace("%", "").partition("-")
    return number(low, option), number(high, option)


def _use(context: typer.Context) -> "Use":
    given = context.params
    return {**selection(context), "adjusted": given.get("adjusted"), "save": given["save"]}


def _show(result: "Standard", json: bool, plot: Path | None) -> None:
    from scanform.analysis.findings import why_undefined
    from scanform.analysis.standard_findings import standard_findings

    show(standard_findings(result), json, plot)
    if result.cut is None:
        raise ScanformError(why_undefined(result.undefined)[0])
