"""What `analyze` and `standard` share: their options, and how a result is shown."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scanform.cli.output import print_json, print_note, print_table, printable
from scanform.errors import UsageError

if TYPE_CHECKING:
    from scanform.analysis.data import Selection
    from scanform.analysis.findings import Findings

File = Annotated[
    Path | None,
    typer.Argument(help="A ratings table, or a long one with a column score. Default: the store."),
]
Plot = Annotated[
    Path | None, typer.Option("--plot", help="Draw a chart: a .png, .svg or .pdf file.")
]
Station = Annotated[str | None, typer.Option("--station", help="Only this OSCE station.")]


def selection(context: typer.Context) -> "Selection":
    """The command's options that choose the scores."""
    given = context.params
    return {
        "db": Path(given["db"]),
        "template": given["template"],
        "scale": given["scale"],
        "rotation": given.get("rotation"),
        "clerkship": given["clerkship"],
        "station": given.get("station"),
    }


def show(findings: "Findings", json: bool, plot: Path | None) -> None:
    if json:
        print_json(findings.as_json())
    else:
        for section in findings.sections:
            if len(section.table):
                print(printable(section.title), end="\n\n")
                print_table(section.table, section.decimals)
                print()
        print("\n".join(map(printable, [findings.reading, *findings.notes])))
    if plot:
        from scanform.charts.saving import save_chart

        save_chart(findings.charts, plot)
        print_note(f"Drew {plot}.")


def names(text: str | None) -> list[str]:
    """From `student, rater`."""
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def number(text: str, option: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UsageError(f"{option}: {text!r} is not a number; see --help for an example.")


def settings(texts: list[str] | None, option: str) -> dict[str, str]:
    """From `rater=1,2,4,item=5`, in one option or in several."""
    found: dict[str, str] = {}
    for text in texts or []:
        for part in re.split(r",(?=[^,]*=)", text):
            name, _, value = (side.strip() for side in part.partition("="))
            if not name or not value or name in found:
                raise UsageError(f"{option}: {part!r} does not fit; write name=number, once each.")
            found[name] = value
    return found


def numbers_by_name(texts: list[str] | None, option: str) -> dict[str, float]:
    return {name: number(value, option) for name, value in settings(texts, option).items()}
