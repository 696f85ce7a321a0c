"""The forms that a screen offers to choose from."""

from scanform.office.prefilling import DEFAULT_FORM
from scanform.store.browsing import latest_sheets
from scanform.store.connection import Store
from scanform.store.sheets import find_sheet
from scanform.store.templates import latest_template_keys, stored_form
from templates.loading import builtin_names


def form_names(store: Store) -> list[str]:
    return list(dict.fromkeys([*latest_template_keys(store), *builtin_names()]))


def usual_form(store: Store, rotation: int | None = None) -> str:
    """That of the latest sheet."""
    for page in latest_sheets(store, 1, rotation=rotation):
        if sheet := find_sheet(store, page):
            return stored_form(store, sheet.template).form.name
    return DEFAULT_FORM
