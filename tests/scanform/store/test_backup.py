import shutil

from scanform.store.opening import open_store
from scanform.store.pages import image_of
from simulation.readings import front, take
from tests.looking import ANN, BEN, DR_A, MARKS, counted


def test_a_backup_of_an_open_store_restores_whole(cli, store, tmp_path):
    take(store, front(ANN, DR_A, "", MARKS))
    assert cli("backup", "monday.db").status == 0
    take(store, front(BEN, DR_A, "", MARKS))
    shutil.copy(tmp_path / "monday.db", tmp_path / "restored.db")
    with open_store(tmp_path / "restored.db") as restored:
        assert (counted(restored), image_of(restored, 1)) == ([(ANN, DR_A, "")], b"image")
        take(restored, front(BEN, DR_A, "", MARKS))
        assert counted(restored, "q1") == counted(store, "q1")


def test_a_backup_overwrites_nothing(cli, store, tmp_path):
    (tmp_path / "taken.db").write_text("precious")
    assert (cli("backup", "taken.db").status, cli("backup", "scanform.db").status) == (1, 1)
    assert (tmp_path / "taken.db").read_text() == "precious"


def test_looking_at_a_backup_leaves_it_as_it_is(cli, store, tmp_path):
    take(store, front(ANN, DR_A, "", MARKS))
    cli("backup", "monday.db")
    before = (tmp_path / "monday.db").read_bytes()
    assert cli("status", "--db", "monday.db").out.startswith("1 page: 1 counted.")
    assert (tmp_path / "monday.db").read_bytes() == before
