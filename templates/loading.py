"""Forms and templates, by a built-in name or from a folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from templates.errors import blaming
from templates.form import Form
from templates.source import builtin_files, digest, read_source

if TYPE_CHECKING:
    from templates.layout import Template


def builtin_names() -> tuple[str, ...]:
    return tuple(builtin_files())


def load_form(name_or_folder: str | Path) -> Form:
    """What the form asks. Quick: nothing is drawn, and no image library is imported."""
    return read_source(name_or_folder).form


def load_template(name_or_folder: str | Path) -> "Template":
    """The form with its reference images and the place of every bubble."""
    from templates.elsewhere import pictured_sides
    from templates.layout import Template

    source = read_source(name_or_folder)
    with blaming(source.path):
        images = source.images()
        sides = pictured_sides(source.spec, images)
        paper: object = source.spec.sides, images
    return Template(digest(source.form, paper).hex()[:16], source.form, sides)
