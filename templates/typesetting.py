"""The one wrapper over Typst.

Data reaches a layout as `json(bytes(sys.inputs.data))`, so users' text is never read as markup.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import typst

# Latin, Vietnamese, Greek and Cyrillic; regular, bold and italic.
FONT = "Source Sans Pro"
FONT_FOLDER = Path(__file__).parent / "fonts"

# A compiler takes one job at a time, so each job borrows one. By whether it has system fonts.
_idle: dict[bool, list[typst.Compiler]] = {False: [], True: []}


def typeset(layout: Path, data: object, root: Path | None = None) -> bytes:
    """A PDF. `root` is the folder within which the layout may import; by default its own."""
    return _compile(layout, data, root, "pdf")[0]


def typeset_pictures(
    layout: Path,
    data: object,
    root: Path | None = None,
    kind: Literal["png", "svg"] = "png",
    ppi: float = 144,
) -> list[bytes]:
    """A picture of each page."""
    return _compile(layout, data, root, kind, ppi)


def missing_characters(text: str) -> str:
    """The characters that no font on this machine has, each once. They would print as boxes."""
    return "".join(c for c in _beyond_our_font(text) if not _can_print(c, system_fonts=True))


def _beyond_our_font(text: str) -> list[str]:
    unusual = [character for character in sorted(set(text)) if not character.isascii()]
    return [character for character in unusual if not _can_print(character, system_fonts=False)]


def _compile(
    layout: Path,
    data: object,
    root: Path | None,
    kind: Literal["pdf", "png", "svg"],
    ppi: float | None = None,
) -> list[bytes]:
    encoded = msgspec.json.encode(data).decode()
    # The machine's fonts are slow to find and differ between machines: only when needed.
    with _compiler(not encoded.isascii() and bool(_beyond_our_font(encoded))) as compiler:
        pages = compiler.compile(
            layout, root=root or layout.parent, format=kind, ppi=ppi, sys_inputs={"data": encoded}
        )
    assert pages is not None
    return pages if isinstance(pages, list) else [pages]


@contextmanager
def _compiler(system_fonts: bool) -> Iterator[typst.Compiler]:
    try:
        compiler = _idle[system_fonts].pop()
    except IndexError:
        compiler = typst.Compiler(font_paths=_fonts(system_fonts))
    try:
        yield compiler
    finally:
        _idle[system_fonts].append(compiler)


@cache
def _fonts(system_fonts: bool) -> typst.Fonts:
    return typst.Fonts(system_fonts, True, [FONT_FOLDER])


@cache
def _can_print(character: str, system_fonts: bool) -> bool:
    """Typst reports a missing glyph only when it is asked for an archival PDF."""
    source = f'#text(font: "{FONT}", fallback: {str(system_fonts).lower()}, sys.inputs.text)'
    try:
        with _compiler(system_fonts) as compiler:
            compiler.compile(
                source.encode(), sys_inputs={"text": character}, pdf_standards=["a-2b"], timestamp=0
            )
    except (typst.TypstError, UnicodeError):
        return False
    return True
