from datetime import date

import openpyxl
import pytest

from scanform.errors import ScanformError
from scanform.roster_file import read_roster
from scanform.roster_rows import Enrolment, ExpectedSheet, Person, Roster, RotationPlan


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "r.csv").write_text(text, encoding="utf-8")
        return read_roster(tmp_path / "r.csv")

    return from_text


def test_people(read):
    roster = read(
        "Class of 2028\n\nID;Name;Role;Type;Site;Email\n0042;Zoë Ñ;Student\n"
        "42.0;Na;RATER;resident;North;x\n42;;student;;North\n"
    )
    assert roster == Roster(
        people=(
            Person("0042", "student", "Zoë Ñ", site="North"),
            Person("0042", "rater", "Na", "resident", "North"),
        )
    )


def test_enrolment_describes_its_rotations(read):
    roster = read(
        "Student ID,Rotation,Clerkship,Start date,End date\n"
        "1,R1,Medicine,,\n2,r1,,2027-01-04,26/02/2027\n01,R1,,,\n"
    )
    assert roster == Roster(
        rotations=(RotationPlan("R1", "Medicine", date(2027, 1, 4), date(2027, 2, 26)),),
        enrolment=(Enrolment("01", "R1"), Enrolment("2", "R1")),
    )


@pytest.mark.parametrize(
    "text", ["id,name,role,rotation\n1,Ann,student,R1\n", "student,name,rotation\n1,Ann,R1\n"]
)
def test_one_list_may_both_name_and_enrol(read, text):
    assert read(text) == Roster(
        (Person("1", "student", "Ann"),), (RotationPlan("R1"),), (Enrolment("1", "R1"),)
    )


def test_a_workbook_holds_a_list_on_each_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Kept by the clerkship office"])
    for rows in (
        [["id", "name", "role"], [42, "Ann", "student"]],
        [["rotation", "clerkship", "start", "number"], ["R1", "Surgery", date(2027, 1, 2), 12]],
        [["student", "rotation"], [42, "R1"]],
        [["student", "rater", "rotation"], [42, 7, "R1"], [42, 7, "R1"]],
    ):
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "r.xlsx")
    assert read_roster(tmp_path / "r.xlsx") == Roster(
        (Person("42", "student", "Ann"),),
        (RotationPlan("R1", "Surgery", date(2027, 1, 2), None, "12"),),
        (Enrolment("42", "R1"),),
        (ExpectedSheet("42", "7", "R1"),),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name,role\n42,Ann,student\n0042,Bo,student\n", "row 3: .*name 'Bo'.*earlier.*'Ann'"),
        ("id,name,role\n1,Ann,resident\n", "row 2, column role: 'resident' is no role"),
        ("id,name,role\n,Ann,student\n", "row 2, column id: the cell is empty"),
        ("id,name,role\n1.23E+08,Ann,student\n", "row 2, column id: a spreadsheet has rewritten"),
        ("id,name\n1,Ann\n", "no column 'role'"),
        ("id,name,role\n", "no rows"),
        ("student,rater\n1,2\n", "no column 'rotation'"),
        ("student,rater,rotation\n1,,R1\n", "row 2, column rater: the cell is empty"),
        ("student,rotation\n1,\n", "row 2, column rotation: the cell is empty"),
        ("learner,rotation\n1,R1\n", "none of a roster's sets of headings"),
        ("learner,rotation,clerkship\n1,R1,A\n2,R1,A\n", "none of a roster's sets of headings"),
        ("a,b\n1,2\n", "none of a roster's sets of headings"),
        ("rotation,start\nR1,01/02/2027\n", "row 2, column start: .*more than one day"),
        ("rotation,start,end\nR1,2027-03-01,\nR1,,2027-02-01\n", "row 3: R1 ends .* before"),
        ("rotation,clerkship\nR1,Medicine\nR1,Surgery\n", "row 3: .*clerkship 'Surgery'"),
        ("rotation,number\nR1,A\n", "row 2, column number: 'A' cannot be bubbled"),
    ],
)
def test_faults_name_the_row_and_the_cause(read, text, message):
    with pytest.raises(ScanformError, match=message):
        read(text)
