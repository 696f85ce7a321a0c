"""The page in real Chromium. SCANFORM_SCREENSHOTS names a folder for a picture of each screen."""

import csv
import io
import os
import shutil
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

from scanform.store.changes import changes
from scanform.store.pages import load_page

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, BROWSERS)), playwright.chromium.executable_path)
        if not Path(found).exists():
            pytest.skip("Chromium is not installed")
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A laptop's window, which must meet no script error and fetch nothing from elsewhere."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    ours = ("http://127.0.0.1:", "data:", "blob:")
    page.on("request", lambda asked: asked.url.startswith(ours) or faults.append(asked.url))
    yield page
    context.close()
    assert not faults


def see(page, words, picture=None):
    expect(page.locator("main")).to_contain_text(words)
    if picture and (folder := os.environ.get("SCANFORM_SCREENSHOTS")):
        page.wait_for_timeout(600)
        page.screenshot(path=Path(folder) / f"{picture}.png", full_page=True, caret="initial")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.press("Enter")


def go(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.press("Enter")


def look(page):
    page.wait_for_selector("[data-one-look].seen")


def answer(page, words, key, picture=None):
    see(page, words, picture)
    look(page)
    page.keyboard.press(key)


def downloaded(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).press("Enter")
    return download.value.path().read_bytes()


def grades(page):
    rows = csv.DictReader(io.StringIO(downloaded(page, "link", "Grades (CSV)").decode("utf-8-sig")))
    return {row["student"][-1]: row for row in rows}


def set_up(page, papers):
    see(page, "There is none here yet", "welcome")
    press(page, "Start a new store here")
    for label, value in {
        "Name": "Block 1",
        "Clerkship": "Medicine",
        "Number that raters bubble": "2601",
    }.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Add the rotation")
    see(page, "Block 1 is set up")
    for name in ("people.csv", "expected.csv"):
        page.get_by_label("Roster file").set_input_files(papers / name)
        press(page, "Load the roster")
        see(page, f"{name} is loaded")
    see(page, "5 students and 4 raters", "setup")
    assert len(pypdfium2.PdfDocument(downloaded(page, "button", "Download the forms"))) == 40
    go(page, "Settings")
    page.get_by_label("Your name").fill("Zoë Operator")
    press(page, "Use this name")
    see(page, "logged under Zoë Operator")
    page.get_by_label("School's name").fill("Simulated School")
    page.get_by_label("Logo").set_input_files(papers / "late.jpg")
    press(page, "Save the letterhead")
    see(page, "The letterhead is saved", "settings")


def upload(page, *files):
    go(page, "Scans")
    page.get_by_label("Drop scans here").set_input_files(files)
    press(page, "Read the scans")


def settle_doubts(page):
    go(page, "Review")
    answer(page, "q2 has several marks", "4", "review-mark")
    answer(page, "q5 has several marks", "u")
    answer(page, "q2 has several marks", "Space")
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    see(page, "Close", "review-whole-page")
    page.keyboard.press("Escape")
    answer(page, "q2 has several marks", "3")
    answer(page, "q5 has several marks", "3")
    expect(page.locator(".answer").first).to_contain_text("Simulated Student 2")
    answer(page, "Who is the student?", "a", "review-student")
    answer(page, "No rotation has this number", "a", "review-rotation")
    answer(page, "Which of these two sheets counts?", "l", "review-conflict")
    answer(page, "Which sheet does this back belong to?", "1", "review-back")
    page.keyboard.press("Enter")
    answer(page, "doubts.pdf, page 7", "Delete", "review-rejected")
    answer(page, "doubts.pdf, page 8", "t")
    see(page, "Type in page 8", "type-in")
    page.wait_for_load_state()
    page.locator("[name='field:student']").fill("100000001")
    page.locator("[name='field:rater']").fill("999")
    page.locator("[name='field:q1']").focus()
    page.keyboard.type("2" * 10)
    page.keyboard.press("Enter")
    see(page, "No rater on the roster has the ID 999", "refusal")
    page.locator("[name='field:rater']").fill("200004")
    page.keyboard.press("Enter")
    see(page, "Nothing waits for review", "review-done")


def follow_up(page):
    go(page, "Overview")
    see(page, "Latest low ratings", "overview")
    go(page, "Block 1")
    see(page, "Students with fewer than 3 raters", "rotation")
    row = page.get_by_role("row", name="Simulated Rater 4").filter(has_text="Waive")
    row.get_by_label("Why").fill("On leave")
    row.get_by_label("Why").press("Enter")
    see(page, "Sheets waived: 1")
    go(page, "Comments")
    see(page, "Comment 1 of 3", "comments")
    answer(page, "Comment 1 of 3", "A")
    page.keyboard.type(" careful listener.")
    page.keyboard.press("Control+Enter")
    see(page, "Comment 2 of 3")
    go(page, "Grading rule")
    page.get_by_label("Grade 1", exact=True).fill("Pass")
    page.get_by_label("Cut for grade 1").fill("30")
    press(page, "Save the rule")
    see(page, "Pass from 30", "rule")
    go(page, "Sheets")
    page.get_by_role("searchbox").fill("student 4")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    see(page, "Simulated Rater 2", "sheets")
    page.get_by_role("row", name="Simulated Rater 2").get_by_role("link").press("Enter")
    see(page, "Rings show the marks that count", "sheet")
    page.wait_for_load_state()
    page.locator("[name='field:q3']").fill("2")
    press(page, "Save the corrections")
    see(page, "Corrected: q3")
    go(page, "Changes")
    see(page, "Zoë Operator", "changes")


def issue(page):
    go(page, "Overview")
    go(page, "Provisional")
    see(page, "5 students", "students")
    go(page, "Simulated Student 4")
    see(page, "times its weight", "student")
    go(page, "Raters")
    see(page, "4 raters", "raters")
    go(page, "Issue and reports")
    see(page, "Issue the results", "issue")
    page.get_by_label("for the record").fill("Agreed with the director")
    page.get_by_label("These results are final").press("Space")
    press(page, "Issue the results")
    see(page, "by Zoë Operator")


def test_a_whole_rotation_from_no_store_to_amended_reports(page, serving, papers, tmp_path):
    with serving() as address:
        page.goto(address)
        set_up(page, papers)
        upload(page, papers / "doubts.pdf", papers / "week.pdf", papers / "week2.pdf")
        see(page, "Took in 23 pages: 17 counted, 4 waiting for review, 2 rejected", "scans")
        go(page, "doubts.pdf")
        see(page, "No rotation has this number", "file")
        settle_doubts(page)
        follow_up(page)
        issue(page)

        issued = grades(page)
        # Two marks of s and two of s + 1, on 0-100; one of student 4's marks went from 4 to 2.
        raw = {"1": 12.5, "2": 37.5, "3": 62.5, "4": 87.5 - 50 / 10 / 4, "5": 100}
        assert {student: float(row["raw"]) for student, row in issued.items()} == raw
        assert [row["grade"] for row in issued.values()] == ["Fail", *["Pass"] * 3, "Incomplete"]
        reports = zipfile.ZipFile(io.BytesIO(downloaded(page, "link", "All reports")))
        report = pypdfium2.PdfDocument(reports.read("students/100000003.pdf"))
        text = " ".join(each.get_textpage().get_text_bounded() for each in report)
        assert "Simulated School" in text and "A careful listener." in text

        upload(page, papers / "late.jpg")
        see(page, "Took in 1 page: 1 counted")
        go(page, "Overview")
        go(page, "Issued")
        go(page, "See what changed")
        see(page, "Changed since the issue", "amend")
        page.get_by_label("Your reason for amending").fill("A late sheet")
        page.keyboard.press("Enter")
        see(page, "Reason: A late sheet", "issued")
        amended = grades(page)
        assert amended.pop("5")["grade"] == "Pass"
        assert amended == {student: issued[student] for student in "1234"}

        go(page, "Settings")
        press(page, "Back up now")
        see(page, "The backup is written")
    assert len(list(tmp_path.glob("scanform-backups/*.db"))) == 1
    assert len(list(tmp_path.glob("scanform-uploads/*/*"))) == 4


def test_a_key_held_or_pressed_twice_settles_only_the_doubt_that_was_seen(page, serving, store):
    with serving() as address:
        page.goto(address)
        go(page, "Review")
        look(page)
        # The second press comes the moment that the next doubt is there.
        page.evaluate(
            """document.addEventListener("screen", () => document.body.dispatchEvent(
                   new KeyboardEvent("keydown", {key: "3", bubbles: true})), {once: true})"""
        )
        page.keyboard.down("3")
        see(page, "q5 has several marks")
        look(page)
        page.keyboard.down("3")
        page.keyboard.up("3")
        expect(page.locator("body.busy")).to_have_count(0)
        assert [change.corrections for change in changes(store)] == [((1, "q2", "3"),)]

        other = page.context.new_page()
        other.goto(page.url)
        answer(other, "q5 has several marks", "2")
        see(other, "Who is the student?")
        page.keyboard.press("3")
        see(page, "changed after you opened it")
        press(page, "Look again")
        see(page, "Who is the student?")
        assert load_page(store, 1).label("q5") == "2"
