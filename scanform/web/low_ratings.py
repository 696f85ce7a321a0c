"""What counts as a low rating, which the coordinator should see at once."""

import msgspec

from scanform.store.browsing import LowLimits, latest_sheets
from scanform.store.connection import Store
from scanform.store.settings import get_setting, set_setting
from scanform.store.setup_log import log_setup
from scanform.web.sheet_views import SheetView, SheetViewer
from templates.form import Form, Role

SETTING = "low ratings"
# An overview shows this many, and links to the rest.
LATEST_SHOWN = 6
# Offered on a scale that has no options of its own.
USUAL_POINTS = (0.0, 10.0, 25.0, 40.0, 50.0)


def low_limits(store: Store) -> LowLimits:
    return msgspec.json.decode(get_setting(store, SETTING, "{}"), type=LowLimits)


def set_low_limits(store: Store, limits: LowLimits, operator: str) -> None:
    with store.transaction():
        set_setting(store, SETTING, msgspec.json.encode(limits).decode())
        what = f"Low ratings, on 0-100: marks up to {limits.mark:g}, grades up to {limits.grade:g}."
        log_setup(store, operator, what)


def latest_low(store: Store, rotation: int | None = None) -> list[SheetView]:
    found = latest_sheets(store, LATEST_SHOWN, rotation=rotation, low=low_limits(store))
    return list(map(SheetViewer(store).view, found))


def limits_on(form: Form, role: Role, current: float) -> dict[float, str]:
    """The limits to offer, on 0-100, in the words of this form's scale."""
    scale = next((item.scale for item in form.items if item.role == role), None)
    if scale is None:
        return {current: "not on this form"}
    offered = {p: f"{scale.low + p * (scale.high - scale.low) / 100:g}" for p in USUAL_POINTS}
    if scale.options:
        offered = {
            points: (role == "grade" and option.meaning) or option.label
            for option in scale.options
            if (points := scale.points_of(option.label)) is not None
        }
    worded = {points: f"{label} or lower" for points, label in offered.items()}
    return dict(sorted(({current: f"the lowest {current:g}% of the scale"} | worded).items()))
