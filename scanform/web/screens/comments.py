"""A rotation's comments, one at a time: to type out, and to approve for the student's report."""

from flask import Blueprint, render_template

from scanform.store.comments import comments_in
from scanform.store.pages import load_page
from scanform.web import inputs
from scanform.web.desk import store
from scanform.web.sheet_views import SheetViewer

screen = Blueprint("comments", __name__)


@screen.get("/rotations/<id:rotation_id>/comments")
def show(rotation_id: int) -> str:
    rotation = inputs.rotation_numbered(rotation_id)
    with store().snapshot():
        comments = comments_in(store(), rotation_id)
        untouched = (n for n, each in enumerate(comments) if not (each.text or each.approval))
        wanted = inputs.whole_number("page", 0)
        place = next((n for n, each in enumerate(comments) if each.page == wanted), None)
        place = next(untouched, 0) if place is None else place
        return render_template(
            "comments.html",
            rotation=rotation,
            comments=comments,
            place=place,
            page=comments and load_page(store(), comments[place].page),
            view=comments and SheetViewer(store()).view(comments[place].sheet),
        )
