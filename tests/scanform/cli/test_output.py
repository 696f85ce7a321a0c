import json
from pathlib import Path

import numpy as np
import pandas as pd

from scanform.cli.output import print_json, print_rows, print_table


def test_text_aligns_left_and_numbers_right_whatever_the_script(capsys):
    table = pd.DataFrame({"name": ["王明", "Al"], "sheets": [12, 3], "score": [-0.01, np.nan]})
    print_table(table)
    assert capsys.readouterr().out.splitlines() == [
        "name  sheets  score",
        "----  ------  -----",
        "王明      12    0.0",
        "Al         3      -",
    ]


def test_markup_stays_text_and_control_characters_go(capsys):
    print_rows(["name", "r"], [["[red]a\x1b[2J\nb", 0.12345]], decimals={"r": 3})
    assert capsys.readouterr().out.splitlines()[2] == "[red]a [2J b  0.123"


def test_no_rows_leave_the_header(capsys):
    print_rows(["a", "bc"], [])
    assert capsys.readouterr().out == "a  bc\n-  --\n"


def test_json_has_null_where_a_number_is_missing(capsys):
    rows = pd.DataFrame({"id": ["7"], "n": [2], "x": [np.nan]})
    print_json({"rows": rows, "y": np.float64("inf"), "z": np.arange(2), "file": Path("a")})
    assert json.loads(capsys.readouterr().out) == {
        "rows": [{"id": "7", "n": 2, "x": None}],
        "y": None,
        "z": [0, 1],
        "file": "a",
    }
