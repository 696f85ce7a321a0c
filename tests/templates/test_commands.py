import cv2
import numpy as np

from templates.loading import load_template


def test_list_shows_built_in_forms_and_makes_no_store(cli, tmp_path):
    rows = [line.split()[:5] for line in cli("template", "list").out.splitlines()[2:]]
    assert rows == [["osce", "built", "in", "13", "12"], ["uams", "built", "in", "40", "33"]]
    assert not list(tmp_path.iterdir())


def test_list_adds_the_forms_that_the_store_has_seen(cli, write_layout, tmp_path):
    layout = write_layout({"q1": {"1": [30, 30], "2": [60, 30]}})
    assert cli("template", "import", layout, "-o", "ward").status == 0
    (tmp_path / "ratings.csv").write_text("student,rater,q1\n1,2,1\n")
    assert cli("import", "ratings.csv", "--template", "ward").status == 0
    assert cli("template", "list").out.splitlines()[-1].split() == ["ward", "store", "1", "1"]


def test_check_draws_over_a_turned_scan_and_never_overwrites_it(cli):
    front = load_template("osce").sides[0]
    paper, bubble = front.reference.copy(), front.fields[-1].bubbles[0]
    cv2.circle(paper, (round(bubble.x), round(bubble.y)), 10, 0, -1)
    cv2.imwrite("scan.png", np.rot90(paper))
    assert cli("template", "check", "osce", "scan.png", "-o", "over.png").status == 0
    assert cv2.imread("over.png")[round(bubble.y) + 5, round(bubble.x)].max() < 60
    assert cli("template", "check", "osce", "scan.png", "-o", "scan.png").status == 2


def test_check_refuses_a_scan_of_another_form(cli):
    cv2.imwrite("scan.png", load_template("uams").sides[1].reference)
    outcome = cli("template", "check", "osce", "scan.png")
    assert (outcome.status, "does not line up with the form osce" in outcome.err) == (1, True)


def test_export_keeps_an_edited_copy(cli, tmp_path):
    (tmp_path / "template.toml").write_text("edited")
    outcome = cli("template", "export", "osce", "-o", ".")
    assert (outcome.status, "--force" in outcome.err) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["template.toml"]


def test_check_shows_what_each_option_is_worth(cli):
    checked = cli("template", "check", "uams", "-o", "new/check.png")
    assert checked.status == 0
    assert checked.out.splitlines()[1] == (
        "On q1 and 32 more: 5 = 5, 4 = 4, 3 = 3, 2 = 2, 1 = 1, X is left out, Y is left out."
    )
