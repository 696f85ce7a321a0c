import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scanform.errors import UsageError
from scanform.tables.cells import tidy
from scanform.tables.reading import read_table
from scanform.tables.writing import write_table, write_workbook

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=A1}", "http://example.org", "0042", "<r>a</r>"]

texts = st.text(st.sampled_from([*"=+-@'\",;|01aé学 "]), max_size=6).map(tidy)


def test_csv_guards_formulas_but_not_numbers(capsys):
    write_table(pd.DataFrame({"=name": ["=1+1", "@x", "-2"], "n": [-1.5, None, 3.0]}))
    rows = list(csv.reader(capsys.readouterr().out.splitlines()))
    assert rows == [["'=name", "n"], ["'=1+1", "-1.5"], ["'@x", ""], ["-2", "3"]]


def test_workbook_cells_keep_their_kind(tmp_path):
    frame = pd.DataFrame({"name": FORMULAS, "score": [62.5, *[None] * 7]})
    write_workbook({"Grades": frame, "Empty": frame[:0]}, tmp_path / "new" / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "new" / "t.xlsx")
    assert book.sheetnames == ["Grades", "Empty"]
    cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in book["Grades"]["A"][1:]]
    assert cells == [(text, "s", None) for text in FORMULAS]
    assert [cell.value for cell in book["Grades"]["B"][:3]] == ["score", 62.5, None]


@pytest.mark.parametrize(("name", "marked"), [("Zoe", False), ("Zoë", True)])
def test_csv_has_a_byte_order_mark_only_where_excel_needs_it(tmp_path, name, marked):
    write_table(pd.DataFrame({"name": [name]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked


def test_another_kind_of_file_is_never_overwritten(tmp_path):
    (tmp_path / "scanform.db").write_text("the record")
    with pytest.raises(UsageError, match=r"\.csv or \.xlsx"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "scanform.db")
    assert (tmp_path / "scanform.db").read_text() == "the record"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@given(rows=st.lists(st.tuples(texts, st.floats(-1e6, 1e6)), min_size=1, max_size=20))
@example(rows=[("'=a", 0.1), ('="1"', 1e-7), ("'a", 0), ("' =", -0.0)])
def test_what_is_written_reads_back(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"written{suffix}"
    frame = pd.DataFrame(rows, columns=["name", "score"])
    write_table(frame, path)
    table = read_table(path, ("name", "score"))
    assert table.text("name").tolist() == frame["name"].tolist()
    assert table.numbers("score").tolist() == pytest.approx(frame["score"].tolist(), rel=1e-15)
