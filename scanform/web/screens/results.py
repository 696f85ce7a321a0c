"""A rotation's students and raters, and each student explained sheet by sheet."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, render_template

from scanform.results.values import RotationResults
from scanform.web import inputs
from scanform.web.desk import desk, store
from scanform.web.latest_results import Standing

screen = Blueprint("results", __name__, url_prefix="/rotations/<id:rotation_id>")

PEOPLE_LISTED = 250


@screen.get("/results")
def students(rotation_id: int) -> str:
    return show_results(
        "results/students.html",
        rotation_id,
        lambda _, results: {"found": inputs.screenful(results.students, PEOPLE_LISTED)},
    )


@screen.get("/raters")
def raters(rotation_id: int) -> str:
    return show_results(
        "results/raters.html",
        rotation_id,
        lambda _, results: {"found": inputs.screenful(results.raters, PEOPLE_LISTED)},
    )


@screen.get("/student")
def student(rotation_id: int) -> str:
    return show_results(
        "results/student.html",
        rotation_id,
        lambda _, results: {"result": results.student(inputs.text("id")) or abort(404)},
    )


def show_results(
    template: str, rotation_id: int, details: Callable[[Standing, RotationResults], dict[str, Any]]
) -> str:
    """Renders the latest results there are, marked as out of date where they are."""
    rotation = inputs.rotation_numbered(rotation_id)
    standing, current = desk().results.soon(store(), rotation_id)
    shared = {"rotation": rotation, "current": current, "standing": standing}
    if standing is None or not standing.results:
        return render_template("results/none.html", **shared)
    results = of_chosen_form(standing)
    return render_template(template, results=results, **shared, **details(standing, results))


def of_chosen_form(standing: Standing) -> RotationResults:
    named = (each for each in standing.results if each.form.name == inputs.text("form"))
    return next(named, None) or next(iter(standing.results), None) or abort(404)
