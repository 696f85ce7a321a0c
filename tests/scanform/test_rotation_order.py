import pytest

from scanform.rotation_order import in_time_order


@pytest.mark.parametrize(
    "names",
    [
        ["2", "03", "10"],
        ["", "R1", "r 2", "R10"],
        ["Block 6 2026", "Block 1 2027"],
        ["12/2026", "01/2027"],
        ["2026-12-01", "2027-01-05", "2027-02-01"],
    ],
)
def test_numbered_names_go_by_their_numbers(names):
    assert in_time_order(reversed(names)) == names


@pytest.mark.parametrize(
    "names", [["Winter", "Spring"], ["Winter 2", "Spring 1"], ["15/01/2027", "01/03/2027"]]
)
def test_other_names_keep_their_order(names):
    assert in_time_order(names) == names
    assert in_time_order(names[::-1]) == names[::-1]
