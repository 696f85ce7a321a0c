"""Reading the stored images again, after a template was fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

from scanform.intake.candidates import default_templates
from scanform.intake.recording import Finding, finding_of, note_order, record_finding
from scanform.intake.settling import Settler
from scanform.records import PageRecord
from scanform.store import pages
from scanform.store.connection import Store
from scanform.store.templates import remember_template
from scanner.files import page_from_bytes
from scanner.reader import PageReader
from templates.layout import Template


@dataclass(frozen=True)
class Reread:
    """Page numbers. An `unmatched` page fits no template now, and keeps its earlier reading."""

    unchanged: tuple[int, ...]
    changed: tuple[int, ...]
    unmatched: tuple[int, ...]


def reread(store: Store, templates: Sequence[Template] = ()) -> Reread:
    """Reads the pages of these forms, or of all, and the rejected ones. Corrections stay."""
    names: list[str | None] = [template.form.name for template in templates] or [None]
    candidates = list(templates) or default_templates(store)
    reader, settler = PageReader(candidates, keep_images=True), Settler(store)
    unchanged: list[int] = []
    changed: list[int] = []
    unmatched: list[int] = []
    for id in sorted({id for name in names for id in pages.pages_to_read_again(store, name)}):
        if not (image := pages.image_of(store, id)):
            continue
        finding = finding_of(store, reader.read(page_from_bytes(image)), candidates)
        with store.transaction():
            page = pages.load_page(store, id)
            if finding.template is None or page.kind == "erased":
                unmatched += [id] if page.kind in ("front", "back") else []
                continue
            remember_template(store, finding.template, prefer=bool(templates))
            if (finding.template.key, finding.ink) != (page.template, page.ink):
                _replace_reading(settler, page, finding)
            (unchanged if finding.ink == page.ink else changed).append(id)
    return Reread(tuple(unchanged), tuple(changed), tuple(unmatched))


def _replace_reading(settler: Settler, page: PageRecord, finding: Finding) -> None:
    record_finding(settler.store, page.id, finding)
    pages.bump_version(settler.store, page.id)
    backs = note_order(settler.store, page.file) if finding.kind != page.kind else []
    settler.settle([page.id, *backs])
