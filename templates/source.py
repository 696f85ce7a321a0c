"""Finding and reading a template's file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import msgspec

from templates.errors import TemplateError, blaming
from templates.form import Form
from templates.questions import build_form
from templates.spec import FILE_NAME, Spec, parse_spec

BUILTIN_FOLDER = Path(__file__).parent / "builtin"


@dataclass(frozen=True)
class Source:
    """A template's file, and what it says."""

    path: Path
    spec: Spec
    form: Form

    def images(self) -> dict[str, bytes]:
        """The files of its reference images, by name."""
        names = [side.reference for side in self.spec.sides]
        return {name: read_beside(self.path, name) for name in names}

    def shipped_pictures(self) -> list[bytes]:
        """A built-in form's sides, front first, drawn beforehand so that reading starts sooner."""
        if self.path.parent != BUILTIN_FOLDER:
            return []
        return [
            path.read_bytes() for path in sorted(BUILTIN_FOLDER.glob(f"{self.path.stem}-?.png"))
        ]


def builtin_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILTIN_FOLDER.glob("*.toml"))}


def read_source(name_or_folder: str | Path) -> Source:
    path = _locate(name_or_folder)
    with blaming(path):
        spec = parse_spec(path.read_bytes())
        return Source(path, spec, build_form(spec))


def _locate(name_or_folder: str | Path) -> Path:
    builtin, path = builtin_files(), Path(name_or_folder)
    if name_or_folder in builtin:
        return builtin[str(name_or_folder)]
    if (path / FILE_NAME).is_file():
        return path / FILE_NAME
    if path.is_file() and path.suffix.lower() == ".toml":
        return path
    if path.exists():
        raise TemplateError(
            f"{path} is not a folder with a {FILE_NAME}; make one with `scanform template new`, "
            "`import` or `export`."
        )
    raise TemplateError(
        f"{path} is neither a built-in form ({', '.join(builtin)}) nor a folder; check the name."
    )


def read_beside(path: Path, name: str) -> bytes:
    """A file that a template names. Templates get passed around, so they name no other folder."""
    # Windows' rules know both kinds of slash.
    if not name or not name.isprintable() or PureWindowsPath(name).name != name:
        raise TemplateError(f"{name!r} is not a plain file name; put the image beside this file.")
    if not (path.parent / name).is_file():
        raise TemplateError(f"its image {name!r} is missing; put it beside this file.")
    return (path.parent / name).read_bytes()


def digest(*parts: object) -> bytes:
    """The same on every machine for the same values."""
    return hashlib.sha256(msgspec.msgpack.encode(parts)).digest()
