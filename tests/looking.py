"""Short ways to look into a store and to fill its roster."""

from scanform.office.prefilling import _serial
from scanform.office.rosters import load_roster
from scanform.roster_rows import Enrolment, ExpectedSheet, Person, Roster
from scanform.store.pages import doubts_on, load_page
from scanform.store.prints import Print, add_prints
from scanform.store.ratings import counted_ratings
from scanform.store.rotations import ensure_rotation

ANN, BEN, CAL = "100000001", "100000002", "100000003"
DR_A, DR_B = "200001", "200002"
MARKS = {"q1": "5", "q2": "4", "q3": "3"}
OTHER_MARKS = {"q1": "2", "q2": "4", "q3": "3"}


def fates(store, pages=None):
    pages = pages or store.column("SELECT id FROM pages ORDER BY id")
    return [load_page(store, page).fate for page in pages]


def doubts(store, page):
    return [doubt.field or doubt.kind for doubt in doubts_on(store, page)]


def counted(store, *items):
    """Student, rater, rotation and these items' labels, for each sheet that scores."""
    return [
        (*ratings.sheets.loc[sheet, ["student", "rater", "rotation"]], *labels)
        for ratings in counted_ratings(store)
        for sheet, *labels in ratings.labels[list(items)].itertuples()
    ]


def roster(store, students=(), raters=(), enrolment=(), expected=(), **options):
    people = [Person(id, "student", f"Student {id}") for id in students]
    people += [Person(id, "rater", f"Rater {id}") for id in raters]
    rows = Roster(
        tuple(people),
        enrolment=tuple(Enrolment(*row) for row in enrolment),
        expected=tuple(ExpectedSheet(*row) for row in expected),
    )
    return load_roster(store, rows, **options)


def printed(store, student, rater, rotation="Spring"):
    """The serial of a new pre-filled sheet."""
    sheet = Print(_serial(), student, rater, ensure_rotation(store, rotation).id, student, rater)
    add_prints(store, [sheet])
    return sheet.serial


def dump(store):
    return list(store.connection.iterdump())
