"""`scanform template ...`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scanform.cli.options import DEFAULT_DB, Db

if TYPE_CHECKING:
    from scanform.forms import Check
    from templates.form import Form

commands = typer.Typer()
template = typer.Typer(no_args_is_help=True)
commands.add_typer(template, name="template", help="List, check, make, import and export forms.")

Name = Annotated[
    str, typer.Argument(metavar="TEMPLATE", help="A built-in form's name, or a template folder.")
]
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that are already there.")]


@template.command("list")
def list_forms(db: Db = DEFAULT_DB) -> None:
    """List the built-in forms, and those that the store has seen."""
    from scanform.cli.output import print_rows
    from scanform.store.opening import open_store
    from scanform.store.templates import known_forms
    from templates.loading import builtin_names, load_form

    forms = dict.fromkeys(map(load_form, builtin_names()), "built in")
    if db.exists():
        with open_store(db) as store:
            forms = forms | {form: "store" for form in known_forms(store) if form not in forms}
    rows = [
        (f.name, where, len(f.items), len(f.scored_items), f.title) for f, where in forms.items()
    ]
    print_rows(("name", "from", "items", "scored", "title"), rows)


@template.command()
def check(
    name: Name,
    scan: Annotated[Path | None, typer.Argument(help="A filled sheet to draw over.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG to write.")] = Path(
        "template-check.png"
    ),
    back: Annotated[bool, typer.Option("--back", help="Draw the back.")] = False,
) -> None:
    """Name a template's overlaps and misses, and draw it over the blank or a scan."""
    from scanform.cli.output import print_note
    from scanform.forms import check_template, save_overlay

    result = check_template(name)
    _present(result)
    save_overlay(name, output, scan, back)
    print_note(f"Drew it in {output}.")
    raise typer.Exit(1 if result.faults else 0)


@template.command()
def new(
    blank: Annotated[Path, typer.Argument(help="The blank form: a PDF or a scan (first page).")],
    output: Folder,
    force: Force = False,
) -> None:
    """Find the bubbles on a form that you already have, and write a template to edit."""
    from scanform.cli.output import print_note
    from scanform.forms import check_template, new_template

    new_template(blank, output, force)
    _present(check_template(output))
    print_note(
        f"Wrote {output / 'template.toml'}. Edit it: name the grids (id1.1..9 becomes "
        "student.1..9), give each scale its numbers, and delete what is no question. "
        f"Then run `scanform template check {output}`."
    )


@template.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A layout.json, or OMRChecker's template.json.")],
    output: Folder,
    reference: Annotated[
        Path | None, typer.Option("--reference", help="For OMRChecker: a scan of the form.")
    ] = None,
    force: Force = False,
) -> None:
    """Make a template from another program's description of a form."""
    from scanform.cli.output import print_note
    from scanform.forms import check_template, import_template

    import_template(file, output, reference, force)
    result = check_template(output)
    _present(result)
    advice = (
        f"Before you use it, look at the faults with `scanform template check {output}`"
        if result.faults
        else f"Use it with --template {output}"
    )
    print_note(f"Wrote {output / 'template.toml'}. {advice}.")


@template.command()
def export(
    name: Name,
    output: Folder,
    paper: Annotated[str, typer.Option("--paper", help="letter or a4.")] = "letter",
    force: Force = False,
) -> None:
    """Write a form's layout.json, its blank as an image, and a template.toml to edit."""
    from scanform.cli.output import print_note
    from templates.exchange import export_layout

    export_layout(name, output, paper, force)
    print_note(f"Wrote layout.json, template.toml and the form's images in {output}.")


def _present(result: "Check") -> None:
    from scanform.cli.output import printable

    lines = [_summary(result.form), *_scoring(result.form)]
    lines += result.faults or ["No overlaps or misses."]
    if result.unused:
        x, y = min(result.unused, key=lambda centre: centre[1])
        lines.append(
            f"Printed bubbles in no field, and so not read: {len(result.unused)}, "
            f"the highest at ({x:.0f}, {y:.0f})."
        )
    print("\n".join(map(printable, lines)))


def _summary(form: "Form") -> str:
    roles = Counter("stored only" if item.role == "spare" else item.role for item in form.items)
    items = ", ".join(f"{count} {role}" for role, count in roles.items())
    ids = ", ".join(f"{grid.name} ({grid.digits} digits)" for grid in form.ids) or "none"
    return f"{form.name}. Items: {items}. IDs: {ids}. Boxes: {len(form.boxes)}."


def _scoring(form: "Form") -> Iterator[str]:
    """What each option is worth, so that a slip shows before any sheet is scored."""
    for scale in dict.fromkeys(item.scale for item in form.scored_items):
        first, *others = (item.name for item in form.scored_items if item.scale == scale)
        worth = ", ".join(
            f"{option.label} is left out"
            if option.value is None
            else f"{option.label} = {option.value:g}"
            for option in scale.options
        )
        yield f"On {first}{f' and {len(others)} more' if others else ''}: {worth}."
