"""A page in, and what is on it out."""

from collections.abc import Sequence

import cv2

from scanner.areas import name_strips, read_code, written_areas
from scanner.blanks import has_faint_print, is_blank
from scanner.compact import compact_image
from scanner.features import EFFORTS
from scanner.marks import read_fields
from scanner.matching import Match, best_of, match_by_corners, match_by_features
from scanner.page import Page
from scanner.picture import Picture
from scanner.results import BlankPage, FormPage, PageResult, RejectedPage, Rejection
from scanner.sides import KnownSide
from scanner.streaks import without_streaks
from templates.layout import Grey, Template

# Pixels. No form can be told on a smaller picture.
_SHORTEST_SIDE = 64


class PageReader:
    """Reads pages of any of `templates`. Where two fit alike, the earlier one is taken.

    A page's result depends on that page alone. With `keep_images`, form pages and rejected pages
    carry a compact image.
    """

    def __init__(self, templates: Sequence[Template], keep_images: bool = False) -> None:
        self._sides = [
            KnownSide(template, side) for template in templates for side in template.sides
        ]
        self._keep_images = keep_images

    def read(self, page: Page) -> PageResult:
        if min(page.grey.shape) < _SHORTEST_SIDE:
            reason = "The picture is too small to be a form; scan the whole sheet at 300 dpi."
            return self._rejected(page.grey, "foreign", reason)
        picture = Picture(without_streaks(page.grey))
        match = match_by_corners(picture, self._sides)
        if match is None and is_blank(picture):
            if has_faint_print(picture):
                match = match_by_features(picture, self._sides, EFFORTS[:1])
            if not (match and match.is_recognisable):
                return BlankPage()
        if not (match and match.is_settled):
            match = best_of([match, match_by_features(picture, self._sides)])
        if match and match.is_readable:
            return self._form_page(page, picture, match)
        return self._rejected(page.grey, *self._diagnose(picture, match))

    def _form_page(self, page: Page, picture: Picture, match: Match) -> FormPage:
        known, side, placement = match.known, match.known.side, match.placement
        fields = ()
        if side.fields:
            ink = known.meter.measure(picture, placement, match.verdict.trusted)
            fields = read_fields(side, known.bubbles, ink, match.verdict)
        code = read_code(picture, placement, side)
        image = placed = b""
        if self._keep_images:
            image, shrinking = compact_image(page.grey)
            placed = placement.then(shrinking).to_bytes()
        return FormPage(
            template_key=known.template.key,
            side=side.name,
            fields=fields,
            code=code,
            written=written_areas(picture, placement, side),
            name_strips={} if code is None else name_strips(picture, placement, side),
            image=image,
            placement=placed,
        )

    def _diagnose(self, picture: Picture, match: Match | None) -> tuple[Rejection, str]:
        flipped = Picture(cv2.flip(picture.grey, 1))
        mirrored = match_by_corners(flipped, self._sides)
        if not (mirrored or (match and match.is_settled)):
            mirrored = match_by_features(flipped, self._sides)
        if mirrored and mirrored.is_readable:
            name = mirrored.known.template.form.name
            return "damaged", f"The page is a mirror image of the form {name}; scan it again."
        if not (match and match.is_recognisable):
            return "foreign", "The page is no known form; if it is one, give its template."
        name = match.known.template.form.name
        if match.is_other_version:
            return "damaged", f"The page is another version of the form {name}; give its template."
        return (
            "damaged",
            f"The page looks like the form {name} but does not line up; scan it again.",
        )

    def _rejected(self, grey: Grey, kind: Rejection, reason: str) -> RejectedPage:
        return RejectedPage(kind, reason, compact_image(grey)[0] if self._keep_images else b"")
