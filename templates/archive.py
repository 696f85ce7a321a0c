"""A template as bytes, for keeping it exactly as it was used."""

import zlib
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Raw, Struct

from templates.errors import TemplateError
from templates.form import Form

if TYPE_CHECKING:
    from templates.layout import Template

VERSION = 1
DAMAGED = "A stored template is damaged; restore the store from a backup."

T = TypeVar("T")


class _Header(Struct):
    version: int


class _Archive(_Header):
    key: str
    form: Form
    # Left undecoded until asked for, so that the form alone is quick to get.
    sides: Raw


def pack(template: "Template") -> bytes:
    sides = msgspec.msgpack.encode(
        template.sides, enc_hook=lambda grey: (grey.shape, zlib.compress(grey.tobytes(), 1))
    )
    return msgspec.msgpack.encode(_Archive(VERSION, template.key, template.form, Raw(sides)))


def unpack_form(data: bytes) -> Form:
    return _open(data).form


def unpack(data: bytes) -> "Template":
    from templates.layout import Side, Template

    archive = _open(data)
    return Template(archive.key, archive.form, _decode(archive.sides, tuple[Side, ...]))


def _open(data: bytes) -> _Archive:
    if _decode(data, _Header).version > VERSION:
        raise TemplateError("A stored template was written by a newer scanform; upgrade this one.")
    return _decode(data, _Archive)


def _decode(data: bytes | Raw, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_grey)
    except (ValueError, zlib.error):
        raise TemplateError(DAMAGED) from None


def _grey(_: type, packed: tuple[list[int], bytes]) -> object:
    import numpy as np

    shape, pixels = packed
    return np.frombuffer(zlib.decompress(pixels), np.uint8).reshape(shape).copy()
