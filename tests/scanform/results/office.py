"""A simulated clerkship, set up through the command line as a coordinator would."""

import re
from pathlib import Path

import pandas as pd
import pypdfium2

from scanform.results.rotations import rotation_results
from scanform.store.opening import open_store
from simulation.ratings import Scenario, simulate

DB = Path("scanform.db")
ITEMS = ["q1", "q2", "q3", "q4"]
# Leniency so large that cross-validation supports adjusting even in a small class.
LENIENT = Scenario(
    students=8, raters=5, sheets_each=4, items=4, leniency=0.8, halo=0.1, item_noise=0.4, missing=0
)


def simulated(scenario=LENIENT, seed=1):
    return simulate(scenario, seed).table.drop(columns=["rater_type", "site"])


def sheets(*rows, rotation="1"):
    """Rows of student, rater and four marks."""
    return pd.DataFrame(rows, columns=["student", "rater", *ITEMS]).assign(rotation=rotation)


def succeeds(outcome):
    assert outcome.status == 0, outcome.err
    return outcome


def load(cli, table, *options):
    table.to_csv("ratings.csv", index=False)
    return succeeds(cli("import", "ratings.csv", *(options or ("--scale", "1-5"))))


def roster(cli, rows, columns=("id", "name", "role")):
    pd.DataFrame(rows, columns=columns).to_csv("roster.csv", index=False)
    succeeds(cli("roster", "roster.csv"))


def results(rotation=None, **options):
    with open_store(DB) as store:
        (found,) = rotation_results(store, rotation, **options)
    return found


def text_of(pdf):
    document = pypdfium2.PdfDocument(pdf if isinstance(pdf, bytes) else Path(pdf).read_bytes())
    text = " ".join(page.get_textpage().get_text_range() for page in document)
    return re.sub(r"\s+", " ", text)
