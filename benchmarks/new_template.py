"""How well `template new` finds and groups the bubbles on real and simulated blanks."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.measuring import SHARED, show_table
from simulation.blanks import STYLES, Blank, blank_form
from templates.finding.bubbles import find_bubbles
from templates.finding.grouping import group_fields
from templates.pictures import decode_picture

# Of a bubble's size.
NEAR = 0.3


@dataclass(frozen=True)
class Score:
    bubbles: int
    found: int
    extra: list[tuple[float, float]]
    fields: int
    grouped: int


def score(blank: Blank) -> Score:
    """A field is grouped if exactly its bubbles make one proposed field."""
    proposed = group_fields(find_bubbles(blank.picture))
    centres = [(bubble.x, bubble.y) for field in proposed for bubble in field.bubbles]
    truth = np.concatenate(blank.fields)
    near = (
        np.linalg.norm(truth[:, None] - np.reshape(centres, (-1, 2)), axis=2) < NEAR * blank.bubble
    )
    matches = np.where(near.any(axis=0), near.argmax(axis=0), -1)
    wanted = _groups(np.arange(len(truth)).tolist(), [len(field) for field in blank.fields])
    given = _groups(matches.tolist(), [len(field.bubbles) for field in proposed])
    extra = [centre for centre, match in zip(centres, matches, strict=True) if match < 0]
    return Score(len(truth), int(near.any(axis=1).sum()), extra, len(wanted), len(wanted & given))


def _groups(members: Sequence[int], sizes: list[int]) -> set[frozenset[int]]:
    ends = np.cumsum(sizes).tolist()
    return {frozenset(members[end - size : end]) for end, size in zip(ends, sizes, strict=True)}


def real_blank(name: str) -> Blank:
    folder = SHARED / "scans" / name
    layout = json.loads((folder / "layout.json").read_bytes())
    picture = decode_picture((folder / layout["reference"]).read_bytes(), name)
    fields = [list(field["options"].values()) for field in layout["fields"]]
    return Blank(picture, fields, min(layout["bubble_size"]))


def _blanks() -> Iterator[tuple[str, Blank]]:
    for layout in sorted(SHARED.glob("scans/*/layout.json")):
        kind = "blank" if json.loads(layout.read_bytes())["reference_is_blank"] else "filled"
        yield f"{layout.parent.name} ({kind})", real_blank(layout.parent.name)
    for seed, (name, style) in enumerate(STYLES.items()):
        yield f"simulated {name}, clean", blank_form(style, seed)
        yield f"simulated {name}, 150 dpi scan", blank_form(style, 100 + seed, 150, scanned=True)


def main() -> None:
    rows = []
    for name, blank in _blanks():
        start = time.process_time()
        s = score(blank)
        seconds = time.process_time() - start
        rows.append((name, s.bubbles, s.found, len(s.extra), s.fields, s.grouped, seconds))
    header = ("form", "bubbles", "found", "not in the truth", "fields", "grouped", "CPU s")
    show_table("Bubbles found by `template new`", header, rows)


if __name__ == "__main__":
    main()
