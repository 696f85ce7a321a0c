"""The templates that scans are matched against."""

from collections.abc import Iterator, Sequence

from scanform.store.connection import Store
from scanform.store.templates import paper_template_keys, stored_template
from templates.layout import Template
from templates.loading import builtin_names, load_template


def named_templates(names: str | Sequence[str] | None) -> list[Template]:
    return [load_template(name) for name in ([names] if isinstance(names, str) else names or ())]


def default_templates(store: Store) -> Iterator[Template]:
    """Those that the store has seen, latest first, and then the built-in ones."""
    seen = paper_template_keys(store)
    yield from (stored_template(store, key) for key in seen)
    yield from (each for each in named_templates(builtin_names()) if each.key not in seen)
