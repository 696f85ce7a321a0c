import re

from hypothesis import given, settings
from hypothesis import strategies as st

from scanform.reports.folder import MANIFEST, ReportFolder, file_stems


def test_plain_ids_are_their_own_file_names():
    assert file_stems([("0042", ""), ("S-1.b", "Spring 27")]) == ["0042", "S-1.b_Spring-27"]


AWKWARD = [
    "ab",
    "AB",
    "a/b",
    "a\\b",
    "a-b",
    "..",
    "",
    "CON",
    "nul.x",
    "a.",
    "a_b",
    "a",
    "b",
    "x" * 99,
]


@settings(max_examples=200)
@given(st.lists(st.tuples(*[st.sampled_from(AWKWARD) | st.text()] * 2), unique=True))
def test_file_names_are_safe_on_windows_and_never_collide(keys):
    stems = file_stems(keys)
    assert len({stem.casefold() for stem in stems}) == len(keys)
    for stem in stems:
        assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^\.|^$', stem)
        assert stem.split(".")[0].upper() not in ("CON", "NUL")
        assert len(f"{stem}.pdf".encode()) <= 255


def write(path, **files):
    folder = ReportFolder(path)
    for name, content in files.items():
        folder.write(f"students/{name}.pdf", content)
    return folder


def contents(path):
    files = (file for file in path.rglob("*") if file.is_file() and file.name != MANIFEST)
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def test_a_new_run_removes_our_stale_files_and_no_others(tmp_path):
    write(tmp_path, a=b"old", b=b"old")
    (tmp_path / "students/notes.pdf").write_bytes(b"theirs")
    assert write(tmp_path, a=b"new").removed == [tmp_path / "students/b.pdf"]
    assert contents(tmp_path) == {"students/a.pdf": b"new", "students/notes.pdf": b"theirs"}


def test_edited_reports_and_files_in_the_way_are_set_aside(tmp_path):
    write(tmp_path, a=b"old")
    (tmp_path / "students/a.pdf").write_bytes(b"annotated")
    (tmp_path / "students/b.pdf").write_bytes(b"theirs")
    write(tmp_path, b=b"new")
    assert contents(tmp_path) == {
        "students/b.pdf": b"new",
        "set-aside/a (old 1).pdf": b"annotated",
        "set-aside/b (old 1).pdf": b"theirs",
    }


def test_the_list_of_our_files_cannot_reach_outside_the_folder(tmp_path):
    write(tmp_path / "out", a=b"same")
    (tmp_path / "a.pdf").write_bytes(b"same")
    manifest = tmp_path / "out" / MANIFEST
    manifest.write_text(manifest.read_text().replace("students/", "../"))
    write(tmp_path / "out")
    assert (tmp_path / "a.pdf").exists()
