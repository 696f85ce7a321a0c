import math
import re
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from scanform.errors import ScanformError
from scanform.tables import files
from scanform.tables.cells import CellError, calendar_date
from scanform.tables.reading import read_table

COLUMNS = ("student", "score")


@pytest.fixture
def read(tmp_path):
    def from_content(content, name="t.csv", columns=COLUMNS):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, columns)

    return from_content


@pytest.fixture
def workbook(tmp_path):
    def write(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            book.worksheets[0].merge_cells(cells)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return write


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("student,score\nZoë,3.5\n42,4\n", [2, 3]),
        ("\ufeffstudent;score\r\nZoë;3,5\r\n42;4", [2, 3]),
        ("student\tscore\rZoë\t3.5\r42\t4\r", [2, 3]),
        ('"Student ID", " SCORE "\n" Zoe\u0308\u00a0", "3,5"\n42.0, 4.0\n', [2, 3]),
        ("Ward marks, spring, by student\n\nstudent;score\nZoë;3,5\n;\n \n42,0;4\n", [4, 7]),
        ("sep=;\nScore\n;student;;score;\n;Zoë;;3.5;\n;'42;;4\n", [4, 5]),
        ('student,score\nZoë\0,3.5\nstudent,score\n"=""42""",4e0\n', [2, 4]),
        ("score,student\n3.5,Zoë\n\uff14,\uff14\uff12\n", [2, 3]),
    ],
)
def test_csv_as_offices_save_it(read, content, rows):
    table = read(content)
    assert table.ids("student").to_dict() == dict(zip(rows, ["Zoë", "42"], strict=True))
    assert table.numbers("score").tolist() == [3.5, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("student,score\n1,2\nZoë,3\n".encode("cp1252"), 'line 3: .* not UTF-8.*"CSV UTF-8"'),
        ("student,score\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("", "is empty"),
        ("student,score\n,\n", "no rows under its header"),
        ("student,mark\n1,2\n", r"no column 'score' among its headings \(student, mark\)"),
        ("student,score,Score\n1,2,3\n", "row 1: the column 'Score' repeats 'score'"),
        ("student,score\n1,2\n2,3,5\n", "row 3: it has more cells"),
        ("student,score,item\n1,2,3\n2,3", "row 3: it has fewer cells"),
        ("student,,score\n1,,2\n2,x,3\n", "row 3: column 2 holds 'x' but has no heading"),
        ('student,score\n1,2\n"2,3\n3,4\n', "row 3: a quotation mark"),
        ("student,score" + "," * 2000 + "\n", "over 2,000 columns"),
    ],
)
def test_unfit_files_are_refused_by_cause(read, content, message):
    with pytest.raises(ScanformError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1.23E+08", "spreadsheet has rewritten this ID .* format the column as text"),
        ("1,23457E+11", "spreadsheet has rewritten"),
        ("42,000", "spreadsheet has rewritten"),
        ("Average", "sums up the others"),
        ("#REF!", "spreadsheet's error"),
        ("#####", "spreadsheet's error"),
        ("#N/A", "missing value"),
        ("", "is empty"),
    ],
)
def test_a_mangled_id_names_its_row(read, cell, cause):
    with pytest.raises(ScanformError, match=f"t.csv, row 3, column Student: .*{cause}"):
        read(f"Student;score\n1;2\n{cell};3\n").ids("student")


@pytest.mark.parametrize(
    "cell", ["1234567.00", "1,234,567", "1.234.567", "1\u202f234\u202f567", "1.2345670E+06"]
)
def test_an_id_in_a_number_format_that_keeps_every_digit_is_mended(read, cell):
    assert read(f"student;score\n{cell};3\n").ids("student").tolist() == ["1234567"]


def test_spellings_of_one_id_become_the_fullest(read):
    table = read("student,score\n42,1\n0042,1\n42.0,1\n420,1\n12E3,1\n4.2,1\n")
    assert table.ids("student").tolist() == ["0042", "0042", "0042", "420", "12E3", "4.2"]


def test_a_comma_before_three_digits_needs_the_column_to_settle_it(read):
    assert read("student;score\n1;1,234\n2;2,5\n").numbers("score").tolist() == [1.234, 2.5]
    with pytest.raises(ScanformError, match=r"row 2.*decimal comma or a thousands separator"):
        read("student;score\n1;1,234\n2;25\n").numbers("score")


def test_missing_numbers_are_nan_and_words_are_refused(read):
    assert read("student,score\n1,NA\n2,\n").numbers("score").isna().all()
    with pytest.raises(ScanformError, match="row 3, column score: 'inf' is not a number"):
        read("student,score\n1,2\n2,inf\n").numbers("score")


def test_with_no_expected_column_the_header_is_the_first_full_row(read):
    table = read("Results\na;b;c\n1;2;3\n", columns=())
    assert table.cells.to_dict("index") == {3: {"a": "1", "b": "2", "c": "3"}}


def test_workbook_with_notes_a_title_numbers_dates_and_merged_cells(workbook):
    marks = [
        [],
        [None, "Ward marks"],
        [None, "Student", "Score", "Day"],
        [None, 123456789, 3.5, datetime(2027, 1, 2)],
        [None, None, 4, None],
        [None, "0042", "#N/A", None],
    ]
    path = workbook(["B4:B5"], marks=marks, notes=[["Student"], ["see", "below"]])
    table = read_table(path, COLUMNS)
    assert table.ids("student").to_dict() == {4: "123456789", 5: "123456789", 6: "0042"}
    assert table.numbers("score").tolist() == pytest.approx([3.5, 4, math.nan], nan_ok=True)
    assert table.text("day").tolist() == ["2027-01-02", "", ""]


def test_a_workbook_number_too_long_to_be_exact_is_no_id(workbook):
    with pytest.raises(ScanformError, match=r"row 2.*rewritten"):
        read_table(workbook(a=[COLUMNS, [12345678901234567, 1]]), COLUMNS).ids("student")


def test_a_second_sheet_of_marks_is_not_passed_over(workbook):
    with pytest.raises(ScanformError, match=r"sheet 'May' and .*sheet 'June' both hold"):
        read_table(workbook(May=[COLUMNS, [1, 2]], June=[COLUMNS, [1, 3]]), COLUMNS)


def test_a_formula_that_was_never_worked_out_is_no_blank(workbook):
    with pytest.raises(ScanformError, match="cell B3: its formula has never been worked out"):
        read_table(workbook(a=[COLUMNS, [1, 2], [2, "=1+2"]]), COLUMNS)


def test_nor_is_it_the_zero_that_a_program_left_in_its_place(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        sheet.write_row(1, 0, [1, "=1+2"])
    with pytest.raises(ScanformError, match="cell B2: its formula"):
        read_table(tmp_path / "t.xlsx", COLUMNS)


def test_formulas_as_a_spreadsheet_saves_them_give_their_values(workbook, tmp_path):
    path = workbook(a=[COLUMNS, [1, "=1+2"], [2, "=1-1"], [3, '=""']])
    saved = {
        rb"1\+2</f>.*?</c>": b"1+2</f><v>3</v></c>",
        rb"1-1</f>.*?</c>": b"1-1</f><v>0</v></c>",
        rb'r="B4"': b'r="B4" t="str"',
        rb' fullCalcOnLoad="1"': b"",
    }
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for part in old.namelist():
            content = old.read(part)
            for pattern, replacement in saved.items():
                content = re.sub(pattern, replacement, content)
            new.writestr(part, content)
    assert read_table(tmp_path / "saved.xlsx", COLUMNS).text("score").tolist() == ["3", "0", ""]


def test_a_damaged_workbook(read, workbook):
    whole = workbook(a=[COLUMNS, [1, 2]]).read_bytes()
    for content in (whole[: len(whole) // 2], b"student,score\n1,2\n", b""):
        with pytest.raises(ScanformError, match="damaged, has a password or is not a workbook"):
            read(content, "cut.xlsx")


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 10)
    with pytest.raises(ScanformError, match="split it into parts"):
        read("student,score\n1,2\n")


def test_a_dataframe_is_read_like_a_file():
    frame = pd.DataFrame({"Student": [42.0, 7.0, 8.0], "score": [1.5, None, 3]}, index=[9, 9, 0])
    table = read_table(frame, COLUMNS)
    assert table.ids("student").to_dict() == {1: "42", 2: "7", 3: "8"}
    assert table.text("score").tolist() == ["1.5", "", "3"]


@pytest.mark.parametrize(
    "text",
    ["2027-01-31", "2027/1/31", "31/01/2027", "1/31/2027", "31 Jan 2027", "2027-01-31 08:00:00"],
)
def test_dates_that_can_mean_one_day(text):
    assert calendar_date(text) == date(2027, 1, 31)


@pytest.mark.parametrize(
    "text", ["01/02/2027", "1.2.2027", "31/01/27", "Jan 2027", "31 Jan", "46391", "2027-02-30"]
)
def test_other_dates_are_not_guessed(text):
    with pytest.raises(CellError, match="year-month-day"):
        calendar_date(text)
