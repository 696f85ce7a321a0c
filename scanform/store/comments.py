"""Raters' comments: handwritten on a back, typed by the coordinator, and approved or not."""

from dataclasses import dataclass
from typing import Literal

from scanform.records import APPROVAL, COMMENT
from scanform.store.connection import Store

Approval = Literal["", "typed", "handwriting"]


@dataclass(frozen=True)
class Comment:
    """`page` is the back, or the front where comments were typed without one."""

    page: int
    sheet: int
    student: str
    form: str
    purpose: str
    text: str
    approval: Approval


def comments_in(store: Store, rotation: int) -> list[Comment]:
    """On the counted sheets, and on rescans of them, which may be all that shows the back."""
    rows = store.all(
        """WITH scans (sheet, front) AS (
               SELECT page, page FROM sheets WHERE rotation = :rotation AND counted = 1
               UNION ALL
               SELECT original.page, copy.page FROM sheets AS original
               JOIN sheets AS copy ON copy.duplicate_of = original.page
               WHERE original.rotation = :rotation AND original.counted = 1),
           sides (sheet, page) AS (
               SELECT sheet, front FROM scans
               UNION ALL SELECT sheet, id FROM scans JOIN pages ON pages.front = scans.front)
           SELECT sides.page, sheet, student, forms.name, purpose,
               (SELECT value FROM standing_corrections
                WHERE page = sides.page AND field = :comment ORDER BY change DESC) AS text,
               (SELECT value FROM standing_corrections
                WHERE page = sides.page AND field = :approval ORDER BY change DESC)
           FROM sides JOIN sheets ON sheets.page = sheet JOIN forms ON forms.id = form
           JOIN pages ON pages.id = sides.page
           WHERE text != '' OR (kind = 'back' AND 'comments' IN (
               SELECT value FROM json_each(
                   (SELECT ink FROM readings WHERE page = sides.page ORDER BY id DESC),
                   '$.written'))
               AND NOT EXISTS (SELECT 1 FROM pages AS twin WHERE twin.picture = pages.picture
                               AND twin.id < pages.id AND twin.front = sheet))
           ORDER BY sheet, sides.page""",
        {"rotation": rotation, "comment": COMMENT, "approval": APPROVAL},
    )
    return [
        Comment(page, sheet, student, form, purpose, text or "", approval or "")
        for page, sheet, student, form, purpose, text, approval in rows
    ]
