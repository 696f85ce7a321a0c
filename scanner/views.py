"""Pictures for people: parts of a stored page, and a template drawn over its paper."""

from typing import cast

import cv2
import numpy as np

from scanner.matching import match_by_corners, match_by_features
from scanner.page import Page
from scanner.picture import Picture
from scanner.placement import Placement
from scanner.sides import KnownSide
from templates.errors import TemplateError
from templates.form import Form
from templates.layout import Area, Field, Grey, Side, Template

_BUBBLE_COLOUR = (40, 40, 220)
_AREA_COLOUR = (200, 110, 0)


def crop(image: bytes, placement: bytes, side: Side, area: Area) -> bytes:
    """An area of a stored page, straightened, at the reference's scale. A JPEG."""
    grey = cast(Grey, cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE))
    upright = Picture(grey).straightened(Placement.from_bytes(placement), area)
    return cv2.imencode(".jpg", upright, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def field_area(side: Side, field_name: str) -> Area:
    """A field's bubbles, with enough around them to show a ring or a note."""
    field = {field.name: field for field in side.fields}[field_name]
    xs, ys = [bubble.x for bubble in field.bubbles], [bubble.y for bubble in field.bubbles]
    across, down = (1.5 * size for size in field.bubble_size)
    return Area(
        min(xs) - across,
        min(ys) - down,
        max(xs) - min(xs) + 2 * across,
        max(ys) - min(ys) + 2 * down,
    )


def overlay(side: Side, page: Page | None = None) -> bytes:
    """The side's bubbles and areas drawn over its reference, or over a scan of it. A PNG."""
    grey = side.reference
    if page is not None:
        picture, sides = Picture(page.grey), [KnownSide(Template("", Form("", ()), (side,)), side)]
        match = match_by_features(picture, sides, match_by_corners(picture, sides))
        if not (match and match.is_readable):
            raise TemplateError(f"The scan does not line up with the form's {side.name}.")
        grey = picture.straightened(match.placement, page_area(side))
    canvas = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    for field in side.fields:
        _draw_field(canvas, field)
    for area in side.areas.values():
        box = [round(n) for n in (area.x, area.y, area.width, area.height)]
        cv2.rectangle(canvas, box, _AREA_COLOUR, 2)
    return cv2.imencode(".png", canvas)[1].tobytes()


def page_area(side: Side) -> Area:
    rows, columns = side.reference.shape
    return Area(0, 0, columns, rows)


def _draw_field(canvas: cv2.typing.MatLike, field: Field) -> None:
    centres = np.array([(bubble.x, bubble.y) for bubble in field.bubbles])
    for centre in centres.tolist():
        cv2.ellipse(canvas, (centre, field.bubble_size, 0), _BUBBLE_COLOUR, 1, cv2.LINE_AA)
    width, height = field.bubble_size
    # Above the first bubble of a row; the columns of an ID stand too close for that.
    if np.ptp(centres[:, 0]) >= np.ptp(centres[:, 1]):
        corner, text = centres[0] - (width / 2, 0.55 * height), field.name
    else:
        corner, text = centres[-1] + (-width / 2, 1.1 * height), field.name.rpartition(".")[2][-4:]
    at = corner.round().astype(int).tolist()
    cv2.putText(
        canvas, text, at, cv2.FONT_HERSHEY_SIMPLEX, height / 65, _AREA_COLOUR, 1, cv2.LINE_AA
    )
    cv2.polylines(canvas, [centres.round().astype(np.int32)], False, _AREA_COLOUR, 1, cv2.LINE_AA)
