"""What one cell's text means, whichever kind of file it came from.

The exported scripts carry a copy of this module, so it uses only the standard library.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from numbers import Integral, Real

MISSING = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
"""These spellings are a missing cell, unless a column keeps one as a label."""

_MISSING_AMONG_NUMBERS = {spelling.casefold() for spelling in MISSING} | {
    *(".", "..", "...", "none", "nil", "missing", "unknown", "n.a.", "n.a", "-nan"),
    *("\\n", "#na", "#nv", "not available"),
}

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|Rs\.?|USD|EUR|GBP|INR|CHF)"
_GAPS = " \u00a0\u202f\u2009'’"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:{CURRENCY}\s?)?(?P<late_sign>-)?"
    rf"(?P<digits>[0-9.,](?:[0-9.,{_GAPS}]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?:\s?(?:(?P<percent>%)|{CURRENCY}))?(?(open)\))"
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
_WIDE = str.maketrans("０１２３４５６７８９．，＋－％−", "0123456789.,+-%-")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
_DAY = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|(?:19|20)\d\d[-/][01]\d|[01]?\d/(?:19|20)\d\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{2,4}})"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{_DAY})(?:[ t,]+(?P<time>{_TIME}))?|(?P<clock>{_TIME})",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d+):(\d+):?([\d.,]*)\s?([ap]m)?\s?(?:([-+])(\d\d):?(\d\d))?")
_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)(?:([0-3]\d)(?:(\d\d)(\d\d)(\d\d)?)?)?")
_NUMBERED = re.compile(r"\+?(-?)0*([0-9]+)(?:(?:\.|,(?![0-9]{3}$))([0-9]*?)0*)?")
DAY = 86_400
_EPOCH, _SERIAL_OF_EPOCH = date(1970, 1, 1).toordinal(), 25_569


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
    match = _DRESSED.fullmatch(cell if cell.isascii() else cell.translate(_WIDE)) if len(cell) < 100 else None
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
    if "." in cell and "," in cell and not math.isnan(with_point):
        return with_point, math.nan
    return with_point, read_number(cell, ",") if "." in cell or "," in cell or not cell.isascii() else with_point


def is_worded(unit: str) -> bool:
    """`read_number` knows percent and currency signs for itself."""
    return unit not in ("", "%", *"$€£¥₹₩₽₺")


def without_unit(cell: str, unit: str) -> str:
    """A cell such as "6235 km" without its column's unit, which may be singular or plural."""
    unit = unit.lower()
    stem = unit.removesuffix("s")
    for ending in (stem + "s", stem) if len(stem) > 2 else (unit + "s", unit) if is_worded(unit) else ():
        if cell[-len(ending) :].lower() == ending:
            return cell[: -len(ending)].rstrip()
    return cell


def is_number(cell: str) -> bool:
    return not (math.isnan(read_number(cell)) and math.isnan(read_number(cell, ",")))


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.fullmatch(cell) is not None


def read_date(cell: str, day_first: bool) -> float:
    """A date's seconds since 1970, or NaN. A time alone lies on the first day, and an offset leads to UTC."""
    try:
        if is_plain_number(cell):
            return _numbered_date(cell)
        if len(cell) >= 60 or not (match := _DATE.fullmatch(cell.lower())):
            return math.nan
        day, time = match["day"], match["time"] or match["clock"]
        return (_start_of(day, day_first) if day else 0) + (_seconds_into_day(time) if time else 0)
    except ValueError:
        return math.nan


def shows_day_first(dates: Iterable[str]) -> bool | None:
    """Whether the day comes before the month, if some date, such as 25/03/2024, shows it."""
    pairs = {match.groups() for cell in dates if (match := _DAY_AND_MONTH.match(cell))}
    votes = sum((int(first) > 12) - (int(second) > 12) for first, second in pairs)
    return votes > 0 if votes else None


def _numbered_date(cell: str) -> float:
    """20240301, a spreadsheet's count of days, or seconds or milliseconds since 1970."""
    if match := _COMPACT.fullmatch(cell.removesuffix(".0")):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
        return _midnight(year, month, day if match[3] else 1) + 3600 * hour + 60 * minute + second
    number = float(cell)
    if 0 < number < 1e5:
        return round((number - _SERIAL_OF_EPOCH) * DAY)
    return number if 1e8 <= number < 1e10 else number / 1000 if 1e11 <= number < 1e13 else math.nan


@lru_cache(4096)
def _start_of(day: str, day_first: bool) -> float:
    return _midnight(*_calendar_day(day, day_first))


def _calendar_day(text: str, day_first: bool) -> tuple[int, int, int]:
    parts = re.findall(r"\d+", text)
    written_year = parts.pop(0 if len(parts[0]) == 4 else -1)
    year, rest = int(written_year), [*map(int, parts), 1]
    year += 0 if year > 99 else 1900 if year > 68 else 2000
    if name := re.search(_MONTH, text):
        return year, MONTHS.index(name[0][:3]) + 1, rest[0]
    month, day = rest[:2]
    is_year_last = len(parts) == 2 and not text[:4].isdigit()
    return (year, day, month) if is_year_last and (month > 12 or (day_first and day <= 12)) else (year, month, day)


def _midnight(year: int, month: int, day: int) -> float:
    return (date(year, month, day).toordinal() - _EPOCH) * DAY


@lru_cache(4096)
def _seconds_into_day(time: str) -> float:
    hour, minute, second, half, sign, hours_off, minutes_off = _CLOCK.findall(time)[0]
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = int(sign + "60") * (60 * int(hours_off) + int(minutes_off)) if sign else 0
    return 3600 * hours + 60 * int(minute) + float(second.replace(",", ".") or 0) - offset


def is_dashes(cell: str) -> bool:
    return bool(cell) and not cell.strip("-–—")


def may_be_missing(cell: str) -> bool:
    """A word such as "None" or "-" is a label among labels, but among numbers it is a missing cell."""
    return cell.casefold() in _MISSING_AMONG_NUMBERS or not cell.strip("-–—")


def numeric_codes(missing: Iterable[str]) -> list[float]:
    """The missing-value codes that are numbers, and so match however the number is written."""
    return list(_numeric_codes(tuple(missing)))


@lru_cache(64)
def _numeric_codes(missing: tuple[str, ...]) -> list[float]:
    written = (code.replace(",", ".") if not _GROUPED["."].fullmatch(code) else code for code in missing)
    return [float(code) for code in written if is_plain_number(code)]


def exact_key(label: str) -> str:
    """How an accent is stored never counts."""
    return unicodedata.normalize("NFKC", label)


def label_key(label: str) -> str:
    """What is left of a label without its letter case."""
    return exact_key(label).casefold()


def loose_key(label: str) -> str:
    """Nor do a final dot and the way that a number is written count: 1, 01, 1.0 and TRUE are the same."""
    key = label_key(label)
    if len(key) < 100 and (match := _NUMBERED.fullmatch(key)):
        return f"{match[1]}{match[2]}.{match[3] or ''}".removesuffix(".")
    return {"true": "1", "false": "0"}.get(key, key.removesuffix(".") or key)


KEYS = {"exact": exact_key, "any_case": label_key, "loose": loose_key}
"""The ways to match labels, strictest first. Two labels are the same if their keys are."""


def name_key(name: str) -> str:
    """What is left of a name without its letter case, spaces and underscores."""
    return "".join(label_key(trim(name)).replace("_", " ").split())


def number_text(value: float) -> str:
    """The shortest text that reads back as this number; whole numbers have no decimal point."""
    return repr(float(value) + 0.0).removesuffix(".0")


def sure_number_text(value: float) -> str:
    """A fourth decimal keeps a true number from being taken for one with a thousands mark."""
    text = repr(value + 0.0)
    return text + "0" if text[-4:-3] == "." and 1 <= abs(value) < 1000 else text.removesuffix(".0")


def cell_as_text(cell: object, is_for_number: bool) -> str:
    """A cell that a program gives, as a file would hold it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return "" if math.isnan(cell) else (sure_number_text if is_for_number else number_text)(float(cell))
    text = "" if cell is None or str(cell) in ("<NA>", "NaT") else str(cell)
    return {"True": "1", "False": "0"}.get(text, text) if is_for_number else text


def label_order(label: str) -> tuple[float, str]:
    """Sorts numbers by value, and then words in any letter case."""
    return float(label) if is_plain_number(label) else math.inf, label.casefold()


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return '"' + " ".join((cell if len(cell) <= 60 else cell[:59] + "…").split()) + '"'
