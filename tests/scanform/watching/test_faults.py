import sys
from contextlib import closing

import pytest

from benchmarks.faults.rig import Audit, Rig
from benchmarks.faults.scenarios import SCENARIOS
from scanform.intake.folders import ingest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are staged on Linux")


@pytest.mark.parametrize("name", SCENARIOS)
def test_nothing_is_lost_doubled_or_harmed(tmp_path, name):
    scenario, _, quick = SCENARIOS[name]
    with closing(Rig(tmp_path)) as rig:
        scenario(rig, quick)
        audit = rig.audit()
    assert audit == Audit(audit.sheets, 0, 0, 0, 0, "ok")
    assert audit.sheets > 0


def test_the_audit_notices_a_lost_sheet_and_a_deleted_scan(tmp_path):
    rig = Rig(tmp_path)
    ingest(rig.drop("taken.jpg", rig.sheets()), rig.db)
    rig.drop("deleted.jpg", rig.sheets()).unlink()
    assert rig.audit() == Audit(2, lost=1, doubled=0, misread=0, scans_harmed=1, integrity="ok")
