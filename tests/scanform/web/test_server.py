import shutil
import socket
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest


def fetch(address):
    with build_opener(ProxyHandler({})).open(address) as response:
        return response.read().decode()


def test_serve_prints_its_address_and_watches_a_folder(serving, papers, tmp_path):
    (tmp_path / "inbox").mkdir()
    shutil.copy(papers / "late.jpg", tmp_path / "inbox")
    with serving("--watch", "inbox") as address:
        assert address.startswith("http://127.0.0.1:")
        with pytest.raises(HTTPError, match="403"):
            fetch(address.partition("?")[0])
        deadline = time.monotonic() + 120
        while "1 counted" not in (overview := fetch(address)) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert "1 counted" in overview and "Last poll" in overview


def test_a_port_in_use_and_a_missing_folder_are_sentences(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1])
    assert (refused.status, refused.out) == (1, "") and "is in use" in refused.err
    assert "no such folder" in cli("serve", "--watch", "nowhere").err
    assert not list(tmp_path.iterdir())
