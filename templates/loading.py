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
    from templates.drawn.rendering import drawn_sides, placed_sides
    from templates.drawn.sheet import lay_out
    from templates.elsewhere import pictured_sides
    from templates.layout import Template
    from templates.pictures import decode_picture

    source = read_source(name_or_folder)
    with blaming(source.path):
        if source.spec.sides:
            images = source.images()
            sides = pictured_sides(source.spec, images)
            key = digest(source.form, source.spec.sides, images)
        else:
            pages = lay_out(source.spec)
            shipped = [decode_picture(file, source.spec.name) for file in source.shipped_pictures()]
            sides = placed_sides(pages, shipped) if shipped else drawn_sides(pages)
            # Not from the pixels, which differ a little between versions of Typst.
            key = digest(source.form, [page.identity for page in pages])
    return Template(key.hex()[:16], source.form, sides)
