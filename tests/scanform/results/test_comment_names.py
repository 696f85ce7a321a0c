import pytest

from scanform.results.comment_names import without_names
from scanform.results.values import Person

READER = Person("100000001", "Ann Young")
OTHERS = [
    READER,
    Person("100000002", "Will Young"),
    Person("200001", "Dr. Jane O'Neil, MD"),
    Person("200002", "王小明"),
    Person("12", "Иван Петров"),
]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Thorough. Jane O'Neil", "Thorough. *"),
        ("Thorough (O'NEIL, JANE)", "Thorough (*)"),
        ("Ask Dr. Jane or Prof Петров.", "Ask * or *."),
        ("Quicker than Will Young; rater 0200001", "Quicker than *; rater *"),
        ("Good. 王小明", "Good. *"),
    ],
)
def test_other_people_are_withheld(typed, shown):
    assert without_names(typed, READER, OTHERS) == shown.replace("*", "[name withheld]")


@pytest.mark.parametrize(
    "typed",
    [
        "Ann Young (100000001) saw 12 patients.",
        "Student Doctor Young is keen. Will do well.",
        "This young doctor will go far. Doctor material.",
    ],
)
def test_the_readers_own_name_and_ordinary_words_stay(typed):
    assert without_names(typed, READER, OTHERS) == typed
