"""What one cell's text means, whichever kind of file it came from."""

import math
import re
import unicodedata
from collections.abc import Iterable

MISSING = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
"""These spellings are always a missing cell."""

_MISSING_AMONG_NUMBERS = {spelling.casefold() for spelling in MISSING} | {
    *("-", "--", "---", "–", "—", ".", "..", "...", "none", "nil", "missing", "unknown", "n.a.", "n.a", "-nan"),
    *("\\n", "#na", "#nv", "not available"),
}

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|Rs\.?|USD|EUR|GBP|INR|CHF)"
_GAPS = " \u00a0\u202f\u2009'’"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:{_CURRENCY}\s?)?(?P<late_sign>-)?"
    rf"(?P<digits>[0-9.,](?:[0-9.,{_GAPS}]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?:\s?(?:(?P<percent>%)|{_CURRENCY}))?(?(open)\))"
)
_PLAIN = {mark: re.compile(rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?") for mark in ".,"}
# Groups of two before the last three are the Indian way.
_GROUPED = {
    mark: re.compile(
        rf"(?:[1-9][0-9]{{0,2}}(?:[{gap}{_GAPS}][0-9]{{3}})+|[1-9][0-9]?(?:{comma}[0-9]{{2}})+{comma}[0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, gap, comma in [(".", ",", ","), (",", ".", r"\.")]
}
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|(?:19|20)\d\d[-/][01]\d|[01]?\d/(?:19|20)\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{2,4}})"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{_DAY}(?:[ t,]+{_TIME})?|{_TIME}", re.IGNORECASE)


def trim(cell: str) -> str:
    # Also a stray byte-order mark, a zero-width space and the end-of-file mark of old programs.
    return cell.strip().strip("\ufeff\u200b\x1a").strip()


def is_plain_number(cell: str, mark: str = ".") -> bool:
    """Digits with at most a sign, a decimal mark and an exponent."""
    return _PLAIN[mark].fullmatch(cell) is not None


def read_number(cell: str, mark: str = ".") -> float:
    """A trimmed cell's value with this decimal mark, or NaN. Allows 1,234.5, $5, (5) for −5, and 5% for 0.05."""
    if _PLAIN[mark].fullmatch(cell):
        return float(cell.replace(mark, "."))
    match = _DRESSED.fullmatch(cell.replace("−", "-")) if len(cell) < 100 else None
    if not match:
        return math.inf if _INFINITY.fullmatch(cell) else math.nan
    digits = match["digits"]
    if _GROUPED[mark].fullmatch(digits):
        digits = re.sub(rf"[^0-9{mark}]", "", digits)
    if not _PLAIN[mark].fullmatch(digits):
        return math.nan
    power = int((match["power"] or "e0")[1:]) - (2 if match["percent"] else 0)
    value = float(f"{digits.replace(mark, '.')}e{power}")
    return -value if match["open"] or match["sign"] == "-" or match["late_sign"] else value


def read_both_ways(cell: str) -> tuple[float, float]:
    """The value with a decimal point, and with a decimal comma."""
    with_point = read_number(cell)
    return with_point, read_number(cell, ",") if "." in cell or "," in cell else with_point


def is_number(cell: str) -> bool:
    return not (math.isnan(read_number(cell)) and math.isnan(read_number(cell, ",")))


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.fullmatch(cell) is not None


def may_be_missing(cell: str) -> bool:
    """A word such as "None" or "-" is a label among labels, but among numbers it is a missing cell."""
    return cell.casefold() in _MISSING_AMONG_NUMBERS


def numeric_codes(missing: Iterable[str]) -> list[float]:
    """The missing-value codes that are numbers, and so match however the number is written."""
    written = (code.replace(",", ".") if not _GROUPED["."].fullmatch(code) else code for code in missing)
    return [float(code) for code in written if is_plain_number(code)]


def label_key(label: str) -> str:
    """Two labels are the same if their keys are: letter case, and how an accent is stored, do not count."""
    return unicodedata.normalize("NFKC", label).casefold()


def label_order(label: str) -> tuple[float, str]:
    """Sorts numbers by value, and then words in any letter case."""
    return float(label) if is_plain_number(label) else math.inf, label.casefold()


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return '"' + " ".join((cell if len(cell) <= 60 else cell[:59] + "…").split()) + '"'
