"""How a table is to be read, and the refusal that asks for one of these options."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from nnbuilder.data.cells import number_text, trim
from nnbuilder.data.table import Kind, find_names
from nnbuilder.errors import Refusal, Remedy

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}
"""A space stands for any run of spaces and tabs."""
DECIMAL_MARKS = {"point": ".", "comma": ","}
SPELLINGS = ("exact", "loose")
"""Whether labels that differ only in letter case, or by a final dot, are different or the same."""
KINDS: tuple[Kind, ...] = get_args(Kind)

LineRange = tuple[int, int | None]
"""First and last line, counted from 1. A last line of None is the end of the file."""


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file decides."""

    sheet: str | None = None
    """A name, or a position counted from 1."""
    separator: str | None = None
    """One character, or a name in `SEPARATORS`."""
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    """A name or a mark in `DECIMAL_MARKS`."""
    missing: tuple[str, ...] = ()
    """Spellings and codes for a missing cell, besides the usual ones."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    skip_lines: tuple[LineRange, ...] = ()
    """May be given as text, such as "2,7-9", or as line numbers."""
    pad_rows: bool = False
    """A row that is too short ends in missing cells."""
    keep_totals: bool = False
    """A row that looks like totals or a footnote is data."""
    missing_in: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, spellings and codes for a missing cell in that column alone."""
    label_in: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, spellings such as NA that are labels there."""
    spelling: Mapping[str, str] = field(default_factory=dict)
    """By column, one of `SPELLINGS`."""

    def __post_init__(self) -> None:
        if self.header not in (None, True, False):
            raise Refusal(f"header must be True or False, not {self.header!r}.")
        for name in "sheet", "separator", "encoding", "decimal":
            object.__setattr__(self, name, None if (value := getattr(self, name)) is None else str(value))
        object.__setattr__(self, "missing", as_texts(self.missing))
        object.__setattr__(self, "skip_lines", _as_ranges(self.skip_lines))
        if not isinstance(self.kinds, Mapping) or not all(isinstance(name, str) for name in self.kinds):
            raise Refusal(f"kinds must map columns to types, as in {{'zip': 'category'}}; not {self.kinds!r}.")
        for name in "missing_in", "label_in":
            object.__setattr__(self, name, _by_column(getattr(self, name)))
        spelling = {column: ways[-1] for column, ways in _by_column(self.spelling).items() if ways}
        if wrong := set(spelling.values()) - set(SPELLINGS):
            raise Refusal(f'The spelling must be {" or ".join(SPELLINGS)}, not "{min(wrong)}".')
        object.__setattr__(self, "spelling", spelling)
        if self.separator is not None:
            separator = (SEPARATORS | {"\\t": "\t"}).get(self.separator.lower(), self.separator)
            if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n\0':
                raise Refusal(f'The separator must be one sign or one of {", ".join(SEPARATORS)}, not "{separator}".')
            object.__setattr__(self, "separator", separator)
        if self.decimal is not None:
            object.__setattr__(self, "decimal", DECIMAL_MARKS.get(self.decimal, self.decimal))
            if self.decimal not in DECIMAL_MARKS.values():
                raise Refusal(f'The decimal mark must be point or comma, not "{self.decimal}".')
        for kind in self.kinds.values():
            if kind not in KINDS:
                raise Refusal(f'"{kind}" is not a column type. The types are: {", ".join(KINDS)}.')

    def skips(self, first: int, last: int) -> bool:
        """Whether any line from `first` to `last` is to be skipped."""
        return any(start <= last and (end is None or first <= end) for start, end in self.skip_lines)

    def changed(self, **keywords: Any) -> "ReadOptions":
        """The keywords are the fields. What is said of single columns adds to what was said before."""
        if unknown := keywords.keys() - vars(self).keys():
            raise Refusal(f'There is no option "{min(unknown)}". The options are: {", ".join(vars(self))}.')
        for name in keywords.keys() & {"missing_in", "label_in", "spelling"}:
            keywords[name] = _by_column(getattr(self, name), keywords[name])
        return replace(self, **keywords)

    def remedy(self, label: str, **keywords: Any) -> "Rereading":
        return Rereading(label, keywords, self.changed(**keywords))

    def skipping(self, label: str, ranges: Iterable[LineRange]) -> "Rereading":
        return self.remedy(label, skip_lines=line_ranges_text([*self.skip_lines, *ranges]))


def as_texts(values: Any) -> tuple[str, ...]:
    """One spelling or number, or several, as trimmed cells."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return tuple(number_text(each) if isinstance(each, float) else trim(str(each)) for each in several)


def _by_column(*given: Any) -> dict[str, tuple[str, ...]]:
    """From mappings, or from texts such as "height=99"."""
    found: dict[str, tuple[str, ...]] = {}
    for each in given:
        pairs = each.items() if isinstance(each, Mapping) else map(_column_and_value, as_texts(each))
        for column, values in pairs:
            found[str(column)] = tuple(dict.fromkeys([*found.get(str(column), ()), *as_texts(values)]))
    return found


def _column_and_value(text: str) -> tuple[str, str]:
    match = re.fullmatch(f"(.+)=({'|'.join(SPELLINGS)})", text) or re.fullmatch("(.+?)=(.*)", text, re.DOTALL)
    if not match:
        raise Refusal(f'Give a column and a value, as in height=99; not "{text}".')
    return match[1], match[2]


def for_columns(by_column: Mapping[str, Sequence[str]], names: Collection[str]) -> dict[str, tuple[str, ...]]:
    """By the table's own names. Only they can tell that "sex=male=0" is about the column "sex=male"."""
    if not by_column:
        return {}
    pairs, odd = [], [name for name in names if "=" in name]
    for column, values in by_column.items():
        for value in values:
            whole = f"{column}={value}"
            name = max((name for name in odd if whole.startswith(f"{name}=")), key=len, default=column)
            pairs.append((name, whole[len(name) + 1 :]))
    found = find_names(dict(pairs), names)
    return _by_column(*({found[name]: value} for name, value in pairs))


@dataclass(frozen=True)
class Origin:
    """Where a table came from, so that it can be read again in another way."""

    path: str | None
    options: ReadOptions
    """What was asked for."""
    detected: ReadOptions
    """The same, with the sheet, separator, encoding, header and decimal mark that were used."""
    sheets: tuple[str, ...] = ()
    """A workbook's sheets to choose from."""
    text: str | None = None
    """The pasted cells, if there is no path."""
    lines: Sequence[Sequence[int]] = field(default=(), repr=False, compare=False)
    """The line that each row was read from, block by block."""
    described: tuple[int, ...] = ()
    """The lines under the header that describe the columns, and were passed over."""
    hidden: tuple[int, ...] = ()
    """The sheet's hidden rows."""
    uncalculated: tuple[str, ...] = ()
    """The sheet's cells, such as C2, that hold a formula with no saved value."""

    @property
    def can_be_read_again(self) -> bool:
        return self.path is not None or self.text is not None


def line_of(row: int, lines: Sequence[Sequence[int]]) -> int:
    for block in lines:
        if row < len(block):
            break
        row -= len(block)
    return block[row]


@dataclass(frozen=True)
class Rereading(Remedy):
    options: ReadOptions
    """The whole set of options to read again with."""


OTHER_SEPARATOR = Remedy("Name another separator", {"separator": ...})
OTHER_ENCODING = Remedy("Name the file's encoding", {"encoding": ...})


class Ambiguity(Refusal):
    """A table can be read in more than one way. The remedy that loses least comes first."""

    def __init__(self, cause: str, lines: Iterable[int], *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.lines = tuple(lines)


def parse_line_ranges(text: str) -> tuple[LineRange, ...]:
    """Read "2,7-9,125-": line 2, lines 7 to 9, and everything from line 125."""
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"([1-9]\d{0,11})(-(\d{1,12})?)?", part.strip())
        if not match or (match[3] and int(match[3]) < int(match[1])):
            raise Refusal(f'"{text}" does not name lines. Count from 1, and write them like 2,7-9,125-')
        ranges.append((int(match[1]), int(match[3]) if match[3] else None if match[2] else int(match[1])))
    return tuple(ranges)


def _as_ranges(lines: Any) -> tuple[LineRange, ...]:
    parts = lines if isinstance(lines, Iterable) and not isinstance(lines, str) else [lines]
    texts = [
        f"{part[0]}-{part[1] or ''}" if isinstance(part, tuple | list) and len(part) == 2 else str(part)
        for part in parts
    ]
    return parse_line_ranges(",".join(texts)) if texts else ()


def line_ranges_text(ranges: Iterable[LineRange]) -> str:
    return ",".join(str(first) if first == last else f"{first}-{last or ''}" for first, last in ranges)


def line_ranges(lines: Iterable[int]) -> list[LineRange]:
    """The fewest ranges that cover just these lines."""
    ranges: list[LineRange] = []
    for line in sorted(set(lines)):
        follows = bool(ranges) and ranges[-1][1] == line - 1
        ranges.append((ranges.pop()[0] if follows else line, line))
    return ranges


AUTOMATIC = ReadOptions()
