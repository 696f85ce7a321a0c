import csv
import io
import sys
from pathlib import Path

from scanform.cli.progress import reading_progress
from scanform.reading import read
from scanner.results import BlankPage, ScannedPage
from simulation.scans import Sheet, blank_page, save, scan

SHEET = Sheet(student="123456789", marks={"q1": "5", "q2": "4|3", "q3": "X"})


def rows_of(outcome):
    return list(csv.reader(io.StringIO(outcome.out)))


def test_a_row_for_each_field_and_one_for_a_blank_page(cli):
    save(Path("in/a.PDF"), scan(SHEET), blank_page())
    Path("in/notes.txt").write_text("not a scan")
    done = cli("read", "in")
    header, *rows = rows_of(done)
    assert (done.status, header) == (0, ["file", "page", "field", "value", "status"])
    assert {row[0] for row in rows} == {str(Path("in/a.PDF"))}
    assert len(rows) == 19 + 4 + 40 + 1
    by_field = {field: (page, value, status) for _, page, field, value, status in rows}
    assert by_field["student.9"] == ("1", "9", "ok")
    assert by_field["q2"] == ("1", "4|3", "multiple")
    assert by_field["q4"] == ("1", "", "ok")
    assert by_field[""] == ("2", "", "blank")
    assert done.err == (
        "Pages: 1 read, 1 blank, 0 rejected. Fields: 0 unsure, 1 with several marks. "
        "Files refused: 0.\n"
    )


def test_bad_input_is_named_and_the_rest_is_read(cli):
    whole = save(Path("=good.jpg"), scan(SHEET)).read_bytes()
    Path("cut.jpg").write_bytes(whole[: len(whole) // 2])
    save(Path("mirrored.png"), scan(SHEET, "mirrored"))
    done = cli("read", "missing", "cut.jpg", "mirrored.png", "=good.jpg", "--template", "uams")
    assert done.status == 1
    _, *rows = rows_of(done)
    bad = ["missing", "cut.jpg", "mirrored.png"]
    assert rows[:3] == [[name, "1", "", "", "rejected"] for name in bad]
    assert len(rows) == 3 + 63
    assert Path(rows[3][0]) == Path("=good.jpg") and not rows[3][0].startswith("=")
    *problems, count = done.err.splitlines()
    assert [line.split(":")[0] for line in problems] == [
        "missing",
        "cut.jpg",
        "mirrored.png, page 1",
    ]
    assert "1 rejected" in count and "Files refused: 2" in count


def test_a_folder_without_scans_is_an_error(cli):
    Path("empty").mkdir()
    done = cli("read", "empty")
    assert (done.status, done.out) == (1, "")
    assert done.err.startswith("empty holds no scans")


def test_python_gets_a_table_and_may_mix_forms(tmp_path):
    station = Sheet(template="osce", station="07")
    path = save(tmp_path / "a.tif", scan(SHEET), scan(station))
    table = read([path, str(tmp_path / "missing")], ["uams", "osce"]).set_index(["page", "field"])
    assert table.value[1, "q3"] == "X" and table.value[2, "station.2"] == "7"
    assert "missing" in table.reason[1, ""]


def test_a_terminal_gets_a_bar_that_counts_pages(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with reading_progress(files=2) as advance:
        advance(ScannedPage(Path("a.pdf"), 1, 30, BlankPage()))
    assert " 1/31" in terminal.getvalue()
