"""Writing a template's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from templates.elsewhere import pictured_sides
from templates.errors import TemplateError
from templates.questions import build_form
from templates.spec import FILE_NAME, Spec, parse_spec

GUIDE = """\
# A form printed elsewhere. After editing, run `scanform template check` on this folder.
#
# Sheets of forms with one name are scored together.
# Positions are bubble centres, [right, down] in pixels of the reference image.
# Fields named student.1, student.2, ... are the student's number from the left; likewise
# rater.N, rotation.N and station.N. A field with the one option "yes" is a tick box.
# Unless [[items]] says otherwise, a field scores if its options are numbers, and is only
# stored if they are not, or are the ten digits.
"""


def template_files(spec: Spec, images: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of a form printed elsewhere, by name. They are known to load."""
    build_form(spec)
    text = "\n".join([GUIDE, *_tables(msgspec.to_builtins(spec)), ""]).encode()
    pictured_sides(parse_spec(text), images)
    return {**images, FILE_NAME: text}


def write_folder(folder: Path, files: Mapping[str, bytes], force: bool = False) -> None:
    """Writes nothing if a file that is already there would change, unless forced."""
    for name, data in files.items():
        if not force and (folder / name).exists() and (folder / name).read_bytes() != data:
            raise TemplateError(
                f"{folder / name} exists and would be replaced; choose another folder, "
                "or pass --force."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _tables(table: dict[str, Any], path: str = "") -> list[str]:
    """Lines of TOML. tomli_w alone would give every coordinate a line of its own."""
    lines, below = [], []
    for key, value in table.items():
        name = tomli_w.dumps({key: 0}).removesuffix(" = 0\n")
        if isinstance(value, dict):
            below += ["", f"[{path}{name}]", *_tables(value, f"{path}{name}.")]
        elif key in ("items", "blocks") and isinstance(value, list):
            for entry in value:
                below += ["", f"[[{path}{name}]]", *_tables(entry)]
        elif isinstance(value, list) and not isinstance(value[0], str):
            lines += [f"{name} = [", *(f"    {_inline(entry)}," for entry in value), "]"]
        else:
            lines.append(f"{name} = {_inline(value)}")
    return [*lines, *below]


def _inline(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(entry)}' for key, entry in value.items())} }}"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
