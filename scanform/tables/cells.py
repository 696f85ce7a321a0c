"""What the text of one cell means. A cell that is unfit raises CellError with the cause."""

import math
import re
import unicodedata
from datetime import date, datetime, time

# How R, pandas, databases and people write "no value".
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})

_OTHER_HEADINGS = {
    "student_id": "student",
    "rater_id": "rater",
    "start_date": "start",
    "end_date": "end",
}

# A spreadsheet runs text that starts like this, unless an apostrophe comes first. Text that has
# the apostrophe already gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
_WHOLE_NUMBER = re.compile(r"'?(\d+)([.,]00?)?")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([,.' \u2019])\d{3}(\1\d{3})*")
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?e\+(\d{1,3})", re.IGNORECASE)
_SUMMARY_ROWS = frozenset({"total", "totals", "grand total", "mean", "average"})
_FULL_WIDTH = {0xFEE0 + code: code for code in b"0123456789.,-"}
# A double holds whole numbers of up to 15 digits exactly.
_EXACT_BELOW = 1e15


class CellError(ValueError):
    """The end of a sentence that starts with the file, the row and the column."""


def as_text(value: object) -> str:
    """A workbook's or a DataFrame's value, as it would stand in a CSV file."""
    if value is None:
        return ""
    if isinstance(value, float):
        if abs(value) >= _EXACT_BELOW:
            return f"{value:.14E}"
        return str(int(value)) if value.is_integer() else repr(float(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def tidy(text: str) -> str:
    """Without stray spaces and invisible marks, and with accents in one spelling."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def column_key(heading: str) -> str:
    """What a heading is known by: `Rater Type` and `rater_type` are one column."""
    key = re.sub(r"[ _-]+", "_", tidy(heading).casefold())
    return _OTHER_HEADINGS.get(key, key)


def guard(text: str) -> str:
    """The text as a CSV cell that no spreadsheet takes for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """The text that a CSV cell guards, in our way or as `="0042"`."""
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    quoted = _TEXT_FORMULA.fullmatch(text)
    return quoted[1] if quoted else text


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def _plain_digits(text: str) -> str:
    """East Asian keyboards type digits at full width."""
    return text.translate(_FULL_WIDTH)


def number_in(text: str) -> float | None:
    """The number, with a decimal point or comma; None for other text."""
    text = _plain_digits(text).replace("\N{MINUS SIGN}", "-").removeprefix("'")
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None


def thousands_in(text: str) -> float | None:
    """The other reading of `1,234`; None where a comma cannot be marking thousands."""
    return float(text.replace(",", "")) if _THOUSANDS.fullmatch(text) else None


def ambiguous_number(text: str) -> CellError:
    return CellError(
        f"{text} could hold a decimal comma or a thousands separator; "
        "write it with a decimal point and no separator"
    )


def identifier(text: str) -> str:
    """An ID or a rotation's name, mended where a spreadsheet made a number of it."""
    if digits := _digits_of(_plain_digits(text)):
        return digits
    if text in ("#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!") or set(text) == {"#"}:
        raise CellError(f"{text} is a spreadsheet's error; mend the cell and save again")
    return "" if is_missing(text) else text


def _digits_of(text: str) -> str:
    """The digits of a whole number in any of a spreadsheet's formats; empty for other text."""
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    if scientific := _SCIENTIFIC.fullmatch(text):
        first, decimals, power = scientific.groups("")
        if len(decimals) >= int(power) and not decimals[int(power) :].strip("0"):
            return first + decimals[: int(power)]
    elif not _GROUPED_DIGITS.fullmatch(text):
        return ""
    elif not re.fullmatch(r"\d+[.,]000", text):  # 42,000 may be 42 with three decimals.
        return re.sub(r"\D", "", text)
    raise CellError(
        f"a spreadsheet has rewritten this ID as the number {text}; "
        "format the column as text, enter the IDs again and save"
    )


def required_identifier(text: str) -> str:
    if text.casefold().rstrip(":") in _SUMMARY_ROWS:
        raise CellError(f"{text!r} marks a row that sums up the others; delete the row")
    if found := identifier(text):
        return found
    cause = f"{text!r} stands for a missing value" if text else "the cell is empty"
    raise CellError(f"{cause}; fill it in, or delete the row")


def calendar_date(text: str) -> date | None:
    """The date, however it is spelt, provided that it can mean only one day."""
    if is_missing(text):
        return None
    from dateutil.parser import parse

    remedy = "write dates as year-month-day, such as 2027-01-31"
    year = re.search(r"\d{4}", text)
    orders = [False] if year and year.start() == 0 else [False, True]
    try:
        # A missing day or month would be taken from the default, so two defaults expose it.
        days = {
            parse(text, dayfirst=dayfirst, default=default, ignoretz=True).date()
            for dayfirst in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, OverflowError):
        raise CellError(f"{text!r} is not a date; {remedy}") from None
    if len(days) > 1 or not year:
        raise CellError(f"{text} could mean more than one day; {remedy}")
    return days.pop()
