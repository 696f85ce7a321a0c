"""A table of rated sheets, as the store and ratings files both hand it on."""

from dataclasses import dataclass

import pandas as pd

from templates.form import Form


@dataclass(frozen=True, eq=False)
class Ratings:
    """The sheets of one clerkship and one form, a row each, earliest rotation first.

    `sheets` has the text columns student, rater and rotation (empty where none is named), and,
    only where known, station, rater_type and site. From the store, its index is the sheet's
    number. `labels` has the same index and a text column per item: the option's label, empty for
    a blank, `4|5` for several and `?` for unsure.
    """

    form: Form
    sheets: pd.DataFrame
    labels: pd.DataFrame
    clerkship: str = ""
