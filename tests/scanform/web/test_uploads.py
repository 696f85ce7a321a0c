import time

import pytest

from scanform.errors import ScanformError
from scanform.store.progress import page_fates
from scanform.web import scan_queue


def when_read(tab):
    while "safe on the disk" in (words := tab.words(tab.get("/scans"))):
        time.sleep(0.05)
    return words


@pytest.mark.parametrize("name", ["../../up.pdf", "C:\\up.pdf", "CON", "." * 300, "скан"])
def test_a_name_never_chooses_a_path(tab, tmp_path, monkeypatch, name):
    def refuse(*_, **__):
        raise ScanformError("Not now.")

    monkeypatch.setattr(scan_queue, "ingest", refuse)
    tab.post("/scans", scans=(b"the scan", name))
    when_read(tab)
    [kept] = tmp_path.glob("scanform-uploads/*/1*")
    assert kept.read_bytes() == b"the scan"


def test_an_upload_that_was_not_read_is_read_at_the_next_start(
    tab, tab_on, db, store, papers, monkeypatch
):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    before = page_fates(store)["counted"]
    with monkeypatch.context() as patch:
        patch.setattr(scan_queue, "ingest", full_disk)
        tab.post("/scans", scans=((papers / "late.jpg").read_bytes(), "late.jpg"))
        assert "Not read yet No space left on device." in when_read(tab)
    restarted = tab_on(db)
    assert "Took in 1 page: 1 counted" in when_read(restarted)
    assert page_fates(store)["counted"] == before + 1
    restarted.post("/scans", scans=(b"", "empty.pdf"))
    assert "empty.pdf : refused" in when_read(restarted)


def test_ratings_are_imported_once(tab):
    table = (b"student,rater,a,b\n7,8,1,2\n7,9,2,3\n", "marks.csv")
    refused = tab.post("/ratings", ratings=table)
    assert refused.status_code == 400 and "--scale" not in refused.text
    assert "Sheets counted: 2" in tab.post("/ratings", ratings=table, scale="1-5").text
    assert "Already in the store: 2" in tab.post("/ratings", ratings=table, scale="1-5").text
    for path in ("", "/sheets", "/rule", "/grades.csv", "/ratings.csv"):
        assert tab.get(f"/rotations/2{path}").status_code == 200, path
    assert "100000001" not in tab.get("/rotations/2/ratings.csv").text
    assert tab.get("/pages/24").status_code == tab.get("/settings").status_code == 200
