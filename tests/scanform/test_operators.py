import getpass

from simulation.readings import front, take
from tests.looking import ANN, DR_A


def test_a_user_without_a_login_name_can_still_decide(cli, store, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: {}["uid 1234"])
    take(store, front(ANN, DR_A))
    assert cli("review", "set", 1, "q1=3").status == 0
    assert "unknown" in cli("review", "log").out
