"""What a student may see without learning one rater's marks or one classmate's score."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from scanform.results.means import Mean, item_means
from scanform.results.values import ClassFigures, SheetResult, StudentResult
from templates.form import Form

# With two raters, knowing what one gave tells what the other gave.
FEWEST_RATERS_SHOWN = 3
# The reader, and three others to hide among.
FEWEST_PEERS_SHOWN = 4


def is_safe(mean: Mean | None) -> bool:
    return mean is not None and len(mean.raters) >= FEWEST_RATERS_SHOWN


def shown_item_means(form: Form, sheets: Sequence[SheetResult]) -> list[Mean | None]:
    """The item means, with None for each that must be withheld.

    The raw score covers every scored item, so subtracting the shown means from it gives the
    withheld ones together. Where those rest on too few raters, one more item is withheld to cover
    them: whatever its marks, the last of the largest category, which can best spare one.
    """
    means = item_means(form, sheets)
    scored = [
        (place, mean)
        for place, (item, mean) in enumerate(zip(form.items, means, strict=True))
        if item.role == "scored" and mean
    ]
    behind_withheld = {rater for _, mean in scored if not is_safe(mean) for rater in mean.raters}
    covers = [place for place, mean in scored if is_safe(mean)]
    if 0 < len(behind_withheld) < FEWEST_RATERS_SHOWN and covers:
        sizes = Counter(form.items[place].category for place in covers)
        means[max(covers, key=lambda place: (sizes[form.items[place].category], place))] = None
    return [mean if is_safe(mean) else None for mean in means]


def class_figures(form: Form, students: Sequence[StudentResult]) -> ClassFigures:
    """Built from figures that each rest on enough raters, so that no subtraction exposes one."""
    scores = sorted(
        student.score
        for student in students
        if student.score is not None and student.raters >= FEWEST_RATERS_SHOWN
    )
    table = [item_means(form, student.sheets) for student in students]
    columns = (
        [mean.value for row in table if (mean := row[place]) and is_safe(mean)]
        for place in range(len(form.items))
    )
    return ClassFigures(
        scores=tuple(scores) if len(scores) >= FEWEST_PEERS_SHOWN else (),
        item_means=tuple(
            fmean(column) if len(column) >= FEWEST_PEERS_SHOWN else None for column in columns
        ),
    )
