import csv
import io
import json
from pathlib import Path

import pandas as pd

SAMPLE = Path(__file__).resolve().parents[2] / "sample_scans"
TRUTH = pd.read_csv(SAMPLE / "truth.csv", dtype=str, keep_default_na=False)


def true_sheets():
    fields = TRUTH.pivot(index=["file", "page"], columns="field", values="value").dropna(
        subset="q1"
    )
    ids = {name: fields.filter(like=f"{name}.").sum(axis=1) for name in ("student", "rater")}
    return fields.filter(regex=r"^q\d").assign(**ids)


def test_the_sample_is_one_small_rotation():
    sheets = true_sheets()
    assert (sheets.student.nunique(), sheets.rater.nunique(), len(sheets)) == (12, 8, 48)
    assert sheets.groupby("student").rater.nunique().min() >= 3
    assert set(pd.read_csv(SAMPLE / "roster.csv", dtype=str).id) == {*sheets.student, *sheets.rater}
    assert sum(file.stat().st_size for file in SAMPLE.iterdir()) <= 5_000_000


def test_read_equals_the_truth(cli):
    done = cli("read", SAMPLE)
    assert done.status == 0, done.err
    _, *rows = csv.reader(io.StringIO(done.out))
    assert {(Path(file).name, *rest) for file, *rest in rows} == {
        (*row, "multiple" if "|" in row.value else "ok") for row in TRUTH.itertuples(index=False)
    }


def test_the_stored_marks_equal_the_truth(cli):
    assert cli("ingest", SAMPLE).status == 0
    fates = json.loads(cli("status", "--json").out)
    assert fates["counted"] == fates["pages"] == 93
    stored = pd.read_csv(
        io.StringIO(cli("export", "ratings").out), dtype=str, keep_default_na=False
    )
    expected = true_sheets().set_index(["student", "rater"]).sort_index()
    stored = stored.set_index(["student", "rater"]).sort_index()[expected.columns]
    assert stored.to_dict("index") == expected.to_dict("index")
