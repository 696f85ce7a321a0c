"""One doubt at a time."""

from dataclasses import dataclass
from heapq import merge
from itertools import islice

from flask import Blueprint, render_template

from scanform.records import Doubt
from scanform.store import progress
from scanform.store.browsing import fronts_near
from scanform.store.changes import Change, changes
from scanform.store.pages import backs_of
from scanform.web import inputs
from scanform.web.choices import LIST_KEYS, choices_for
from scanform.web.desk import operator, store
from scanform.web.pictures import excerpt
from scanform.web.sheet_views import SheetViewer

screen = Blueprint("review", __name__)

MOST_FRONTS_OFFERED = 4
# How far back the undo key reaches, in changes by anyone.
UNDO_REACH = 40


@dataclass(frozen=True)
class Place:
    """A place in the queue: a page, and how many of its doubts were skipped.

    It has no `doubt` where the page was rejected.
    """

    page: int
    skipped: int
    doubt: Doubt | None


@screen.get("/review")
def show() -> str:
    rotation = inputs.whole_number("rotation", 0) or None
    with store().snapshot():
        rejected = progress.rejected_sheets(store())
        left = progress.count_doubts(store(), rotation) + len(rejected)
        page, skipped = inputs.whole_number("page", 0), inputs.whole_number("skipped", 0)
        place = _place(rotation, rejected, page, skipped) or _place(rotation, rejected, 0, 0)
        shared: dict[str, object] = {"left": left, "last": _last_change(), "rotation_id": rotation}
        if place is None:
            return render_template("review/done.html", **shared)
        viewer = SheetViewer(store())
        view, doubt = viewer.view(place.page), place.doubt
        shared |= {"place": place, "view": view, "doubt": doubt}
        if doubt is None:
            return render_template("review/rejected.html", **shared)
        if doubt.other is not None:
            earlier = viewer.view(doubt.other)
            return render_template("review/conflict.html", earlier=earlier, **shared)
        if doubt.kind == "back":
            near = fronts_near(store(), view.page, MOST_FRONTS_OFFERED)
            fronts = [
                (key, viewer.view(front), backs_of(store(), front))
                for key, front in zip(LIST_KEYS, near, strict=False)
            ]
            return render_template("review/back.html", fronts=fronts, **shared)
        return render_template(
            "review/mark.html" if doubt.kind in ("mark", "box") else "review/id.html",
            excerpt=excerpt(store(), view.page, doubt.field),
            choices=choices_for(store(), doubt, view),
            **shared,
        )


def _place(rotation: int | None, rejected: list[int], page: int, skipped: int) -> Place | None:
    doubts = progress.open_doubts(store(), rotation, page, skipped + 1)
    queue: list[list[tuple[int, Doubt | None]]] = [
        [(doubt.page, doubt) for doubt in doubts],
        [(each, None) for each in rejected if each >= page],
    ]
    ahead = islice(merge(*queue, key=lambda entry: entry[0]), skipped + 1)
    for passed, (number, doubt) in enumerate(ahead):
        if number > page:
            return Place(number, 0, doubt)
        if passed == skipped:
            return Place(number, skipped, doubt)
    return None


def _last_change() -> Change | None:
    """The operator's own latest change that stands."""
    for change in changes(store(), limit=UNDO_REACH):
        if change.operator == operator() and change.corrections and not change.undone_by:
            return change
    return None
