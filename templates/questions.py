"""From a template file to what the form asks."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from templates.errors import TemplateError
from templates.form import (
    CONFLICT_OF_INTEREST,
    MIDPOINT,
    NO_COMMENTS,
    NOT_THE_PRINTED_PERSON,
    TICKED,
    TOO_LITTLE_CONTACT,
    Box,
    Form,
    IdGrid,
    Item,
    Option,
    Scale,
)
from templates.spec import MOST_FIELDS, ItemGroup, ScaleSpec, Spec, check_names, expand

ID_NAMES = ("student", "rater", "rotation", "station")
KNOWN_BOXES = (
    MIDPOINT,
    TOO_LITTLE_CONTACT,
    CONFLICT_OF_INTEREST,
    NOT_THE_PRINTED_PERSON,
    NO_COMMENTS,
)
DIGITS = tuple("0123456789")

# Each field's labels, by its name.
Labels = dict[str, list[str]]


def build_form(spec: Spec) -> Form:
    check_names([spec.name], "a form's name")
    form = _form_printed_elsewhere(spec) if spec.sides else _drawn_form(spec)
    if not form.items:
        raise TemplateError("the form has no items; add at least one.")
    for item in form.items:
        _check_item(item)
    for box in form.boxes:
        _check_box(box)
    return form


def scale_of(group: ItemGroup, spec: Spec) -> ScaleSpec:
    """A group need not name the scale of a form that has only one."""
    if not group.scale and len(spec.scales) == 1:
        return next(iter(spec.scales.values()))
    if group.scale not in spec.scales:
        known = ", ".join(map(repr, spec.scales)) or "none yet"
        raise TemplateError(
            f"the scale {group.scale!r} of some items is not defined; "
            f"set `scale` to one under [scales] ({known})."
        )
    return spec.scales[group.scale]


def named_groups(spec: Spec) -> Iterator[tuple[ItemGroup, list[Item]]]:
    """Each group with its items. Those without names are q1, q2, ... by their place on the form."""
    count = 0
    for group in spec.items:
        names = expand(group.names) or [f"q{count + row + 1}" for row in range(len(group.rows))]
        if not names or len(group.rows) not in (0, len(names)):
            raise TemplateError(
                f"the items after item {count} have {len(names)} names and {len(group.rows)} "
                "rows; give `rows`, `names`, or as many of one as of the other."
            )
        count += len(names)
        scale = _stated_scale(scale_of(group, spec))
        rows = zip(names, group.rows or [""] * len(names), strict=True)
        yield group, [Item(name, scale, text, group.category, group.role) for name, text in rows]


def _stated_scale(scale: ScaleSpec) -> Scale:
    """A number whose value was forgotten would drop out of every mean, and shorten the scale."""
    has_values = any(option.value is not None for option in scale.options)
    for option in scale.options:
        forgotten = has_values and _is_number(option.label) and not option.no_value
        if forgotten if option.value is None else option.no_value:
            raise TemplateError(
                f"the option {option.label!r} needs either a `value` or, to stay out of the "
                "means, `no_value = true`; give it one of the two."
            )
    return _scale([Option(option.label, option.value, option.meaning) for option in scale.options])


def _scale(options: Sequence[Option]) -> Scale:
    check_names((option.label for option in options), "a label on one scale")
    values = [option.value for option in options if option.value is not None]
    return Scale(min(values, default=0.0), max(values, default=0.0), tuple(options))


def _check_field_names(names: list[str]) -> None:
    check_names(names, "a field's name")
    # Headings of a ratings table are read without regard to case.
    check_names((name.lower() for name in names), "a field's name")
    for name in names:
        if name.lower() in (*ID_NAMES, "template") or name.startswith("#"):
            raise TemplateError(
                f"the field name {name!r} is reserved; choose another, without a leading # "
                "(an ID's columns are student.1, student.2 and so on)."
            )


def _check_item(item: Item) -> None:
    if item.role != "spare" and item.scale.low == item.scale.high:
        raise TemplateError(
            f"the scale of {item.name!r} needs two options with different values; give them a "
            '`value`, or the item `role = "spare"`.'
        )


def _check_box(box: Box) -> None:
    """A misspelt box would be stored and not obeyed, and its sheets would score."""
    near = get_close_matches(box.name.lower(), KNOWN_BOXES, n=1, cutoff=0.85)
    if near and box.name not in KNOWN_BOXES:
        raise TemplateError(
            f"the box {box.name!r} is nearly {near[0]!r}, which scanform acts on; "
            "spell it so, or name it quite differently."
        )


def _drawn_form(spec: Spec) -> Form:
    for name in spec.ids:
        if name not in ID_NAMES:
            raise TemplateError(f"{name!r} is no ID; under [ids] use {', '.join(ID_NAMES)}.")
    ids = tuple(IdGrid(name, digits) for name, digits in spec.ids.items())
    items = tuple(item for _, group in named_groups(spec) for item in group)
    boxes = tuple(Box(name, text) for name, text in spec.boxes.items())
    columns = [column for grid in ids for column in grid.columns]
    _check_field_names([*columns, *(item.name for item in items), *spec.boxes])
    return Form(spec.name, items, spec.title, ids, boxes)


def _form_printed_elsewhere(spec: Spec) -> Form:
    if not spec.front:
        raise TemplateError("it has a [back] and no [front]; describe the front too.")
    labels = _field_labels(spec)
    ids = tuple(grid for name in ID_NAMES if (grid := _id_grid(name, labels)))
    if any(IdGrid(*stated) not in ids for stated in spec.ids.items()):
        raise TemplateError("[ids] differs from the blocks of bubbles; delete [ids].")
    boxes = _boxes(spec, labels)
    taken = {column for grid in ids for column in grid.columns} | {box.name for box in boxes}
    rest = {name: options for name, options in labels.items() if name not in taken}
    described = _described_items(spec, rest)
    items = tuple(described.get(name) or _plain_item(name, rest[name]) for name in rest)
    form = Form(spec.name, items, spec.title, ids, boxes)
    _check_back(spec, form)
    return form


def _field_labels(spec: Spec) -> Labels:
    blocks = [block for side in spec.sides for block in side.blocks]
    fields = [(name, block.options) for block in blocks for name in expand(block.fields)]
    if len(fields) > MOST_FIELDS:
        raise TemplateError(f"it has {len(fields)} fields; the limit is {MOST_FIELDS}.")
    _check_field_names([name for name, _ in fields])
    for name, options in fields:
        check_names(options, f"a label of {name!r}")
    return dict(fields)


def _id_grid(name: str, labels: Labels) -> IdGrid | None:
    columns = {field for field in labels if re.fullmatch(rf"{name}\.\d+", field)}
    grid = IdGrid(name, len(columns))
    if columns != set(grid.columns):
        raise TemplateError(
            f"the {name} ID has no column {min(set(grid.columns) - columns)}; "
            "number its columns from 1, without gaps."
        )
    return grid if columns else None


def _boxes(spec: Spec, labels: Labels) -> tuple[Box, ...]:
    for name in (*spec.boxes, *(box for box in KNOWN_BOXES if box in labels)):
        if labels.get(name) != [TICKED]:
            raise TemplateError(f'the box {name!r} needs a field with the one option "{TICKED}".')
    return tuple(Box(name, spec.boxes.get(name, "")) for name in labels if labels[name] == [TICKED])


def _described_items(spec: Spec, labels: Labels) -> dict[str, Item]:
    items = [item for _, group in named_groups(spec) for item in group]
    check_names((item.name for item in items), "an item's name")
    for item in items:
        if set(labels.get(item.name, ())) != {option.label for option in item.scale.options}:
            raise TemplateError(
                f"no block has the item {item.name!r} with the labels of its scale; "
                "make [[items]] and the blocks agree."
            )
    return {item.name: item for item in items}


def _plain_item(name: str, labels: list[str]) -> Item:
    """An item known only by its labels: it scores if they are a scale of numbers."""
    numbers = {label: float(label) for label in labels if _is_number(label)}
    # All ten digits are a column of some number, such as a candidate's, and never a rating.
    is_scale = len(set(numbers.values())) > 1 and tuple(sorted(labels)) != DIGITS
    # In "0 1 2 3+" a number with no value would drop out of the mean.
    is_scale &= not any(re.search(r"\d", label) for label in labels if label not in numbers)
    options = [Option(label, numbers.get(label) if is_scale else None) for label in labels]
    return Item(name, _scale(options), role="scored" if is_scale else "spare")


def _is_number(label: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9]{1,6}(\.[0-9]+)?", label))


def _check_back(spec: Spec, form: Form) -> None:
    harmless = {NO_COMMENTS, *(item.name for item in form.items if item.role == "spare")}
    for block in spec.back.blocks if spec.back else ():
        for name in expand(block.fields):
            if name not in harmless:
                raise TemplateError(
                    f"{name!r} is on the back, but a front counts without its back; "
                    "keep IDs and all that changes a score on the front."
                )
