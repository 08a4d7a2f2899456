"""What the top of a file shows: its separator, where the table starts, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice, pairwise

from nnbuilder.data import cells
from nnbuilder.data.options import SEPARATORS, Ambiguity, ReadOptions, Remedy
from nnbuilder.data.table import name_key
from nnbuilder.data.text import Record, Text, lines_of, records
from nnbuilder.errors import Refusal
from nnbuilder.limits import Limit

COLUMNS = Limit(100_000, "columns in a table")
HEAD_LINES = 200
HEAD_CHARACTERS = 100_000
SNIFFED_CHARACTERS = 8_000


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    needed: int
    """The cells that a row must have. Those after them come from trailing separators."""
    header: list[str] | None
    first_line: int
    """Where the data rows start."""
    head: list[list[str]]
    """The first data rows' trimmed cells."""


def find_layout(text: Text, expected: Collection[str], separator: str | None) -> Layout:
    """`expected` are names that the header is likely to hold."""
    options = text.options
    with text.open() as stream:
        lines = lines_of(stream)
        top = list(_top(lines, options))
        declared = re.fullmatch(r'"?sep=([,;\t|])"?\s*', top[0]) if top else None
        if declared:
            top[0] = "\n"
        separator = separator or (declared[1] if declared else _separator(top, expected))
        found = []
        for record in records(chain(top, lines), separator, 1, options):
            COLUMNS.check(len(record.cells))
            if not record.is_blank:
                found.append(replace(record, cells=[cells.trim(cell) for cell in record.cells]))
            if record.last_line >= len(top):
                break
    rows = [record for record in found if not record.is_comment]
    if not rows:
        raise Refusal("The table has no rows.")
    width = _usual_width(rows)
    header, first_line = _named_header(found, expected, options) or _header(found, rows, width, options)
    head = [record.cells for record in rows if record.line >= first_line]
    names = None if header is None else _names(header, head, width)
    if names is not None:
        width = max(len(names), width) if all(_reach(row) <= len(names) for row in head) else len(names)
        names += [""] * (width - len(names))
    head = [row[:width] + [""] * (width - len(row)) for row in head if _reach(row) <= width]
    return Layout(separator, width, max(map(_reach, [names or [], *head])), names, first_line, head)


def _top(lines: Iterator[str], options: ReadOptions) -> Iterator[str]:
    count = size = 0
    for number, line in enumerate(lines, 1):
        line = "\n" if options.skips(number, number) else line
        yield line
        if line.strip(" \t\n,;|") and not line.startswith("# "):
            count, size = count + 1, size + len(line)
        if count >= HEAD_LINES or (size > HEAD_CHARACTERS and count >= 12) or number >= 100_000:
            return


def _separator(top: list[str], expected: Collection[str]) -> str:
    import clevercsv

    lines = [line for line in top if line.strip() and not line.startswith("#")][:100]
    if len(expected) == 1 and {name_key(line.strip('"\n')) for line in lines[:1]} == set(map(name_key, expected)):
        return "\t"  # A lone column, whose commas and spaces belong to its cells.
    bare = re.sub(r'"[^"]*"', "q", "".join(lines)).split("\n")[: -1 if len(lines) > 1 else None]
    offered = [sign for sign in SEPARATORS.values() if 2 * sum(sign in line.strip(" ") for line in bare) >= len(bare)]
    if len(offered) > 1:
        # Beside another separator, spaces are padding, and commas that only ever stand between digits are decimals.
        loose_commas = any(re.search(r"(?<!\d),|,(?!\d)", line) for line in bare[len(bare) // 2 :])
        offered = [sign for sign in offered if sign != " " or (offered == [",", " "] and not loose_commas)]
    if len(offered) > 1:
        some = "".join(islice(lines, max(3, SNIFFED_CHARACTERS * len(lines) // sum(map(len, lines)))))
        dialect = clevercsv.Detector().detect(some[: 10 * SNIFFED_CHARACTERS], delimiters=offered)
        offered = [dialect.delimiter] if dialect and dialect.delimiter else offered[:1]
    if offered == ["\t"] and _tabs_are_padding(bare):
        return " "
    return offered[0] if offered else ","


def _tabs_are_padding(lines: list[str]) -> bool:
    """Whether the columns are lined up with any mixture of tabs and spaces."""
    tabbed = [line.strip() for line in lines if "\t" in line]
    if len({len(line.split()) for line in tabbed}) > 1:
        return False

    def runs_on(line: str) -> bool:
        pieces = (piece.strip() for piece in line.split("\t"))
        shared = [piece for piece in pieces if " " in piece and not (cells.is_number(piece) or cells.is_date(piece))]
        return any(" \t" in line or any(map(cells.is_number, piece.split())) for piece in shared)

    return len({line.count("\t") for line in lines if "\t" in line}) > 1 or _mostly(map(runs_on, tabbed))


def _reach(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(record.cells) for record in rows)
    # Title lines may outnumber the rows of a short table, but they hold few cells.
    return max(widths, key=lambda width: widths[width] * min(width, 3))


def _named_header(found: list[Record], expected: Collection[str], options: ReadOptions) -> tuple[Record, int] | None:
    wanted = set(map(name_key, expected))
    if wanted and options.header is not False:
        for record in found[:30]:
            if wanted <= set(map(name_key, record.cells)):
                return record, record.last_line + 1
    return None


def _header(found: list[Record], rows: list[Record], width: int, options: ReadOptions) -> tuple[Record | None, int]:
    """The header, if there is one, and the line where the data starts."""
    is_number = cache(cells.is_number)
    body = [record.cells for record in rows[1:] or rows if len(record.cells) == width]
    columns = list(zip(*body, strict=True))
    numeric = [index for index, column in enumerate(columns) if _mostly(map(is_number, _filled(column)))]
    used = sum(any(column) for column in columns) or width

    def is_full(record: Record) -> bool:
        filled = sum(map(bool, record.cells))
        fits = _reach(record.cells) <= width <= len(record.cells) + (not any(columns[-1]) if columns else 0)
        return fits and filled >= max(min(2, used - (not record.cells[0])), used / 2)

    def numbers_and_words(record: Record) -> tuple[list[str], list[str]]:
        filled = list(_filled(record.cells[index] for index in numeric if index < len(record.cells)))
        return [cell for cell in filled if is_number(cell)], [cell for cell in filled if not is_number(cell)]

    def is_data(record: Record) -> bool:
        numbers, words = numbers_and_words(record)
        return (
            len(record.cells) >= width and not words and (is_full(record) or (bool(numbers) and not labelled(record)))
        )

    def labelled(record: Record) -> bool:
        """A line such as "Year:,2024", above a row that has words where the numbers go."""
        return any(is_full(later) and numbers_and_words(later)[1] and not numbers_and_words(later)[0]
                   for later in rows[:20] if later.line > record.line)  # fmt: skip

    start = next((index for index, record in enumerate(rows) if is_data(record)), len(rows))
    full = [record for record in rows[:start] if is_full(record)]
    if full:
        # Of several worded rows, a blank line sets titles apart; the rest are a header and then units.
        after_gap = [lower for upper, lower in pairwise(full) if lower.line > upper.last_line + 1]
        first = after_gap[-1] if after_gap and start < len(rows) else full[0]
        numbers, words = numbers_and_words(first)
        is_header = options.header
        if is_header is None and len(numbers) > len(words) and not _rise(numbers):
            raise _header_or_data(first, options)
        return (None, first.line) if is_header is False else (first, first.last_line + 1)

    first = rows[min(start, len(rows) - 1)]
    is_header = _looks_like_names(first, rows, numeric) if options.header is None else options.header
    above = [record for record in found if record.line < first.line][-1:]
    if above and options.header is not False and not (is_header and options.header is None):
        (record,) = above
        if record.is_comment:
            if len(names := _uncommented(record.cells, width)) == width and not any(map(is_number, names)):
                return replace(record, cells=names), first.line
        elif sum(map(bool, record.cells)) > 1 or any(map(is_number, record.cells)):
            # A header or a row of the wrong length, which must not pass for a title.
            return (None, record.line) if any(map(is_number, record.cells)) else (record, first.line)
    return (first, first.last_line + 1) if is_header else (None, first.line)


def _looks_like_names(first: Record, rows: list[Record], numeric: list[int]) -> bool:
    """Judge a first row that has no words above numbers."""
    unlike = [row.cells for row in rows if len(row.cells) == len(first.cells) and row.cells != first.cells]
    columns = list(zip(*unlike, strict=True)) or [()] * len(first.cells)
    numeric = [index for index in numeric if index < len(columns)]
    others = [index for index in range(len(columns)) if index not in numeric]
    below = {index: [cell.casefold() for cell in columns[index]] for index in others if first.cells[index]}
    recurs = [first.cells[index].casefold() in column for index, column in below.items()]
    numbers = list(_filled(first.cells[index] for index in numeric))
    if not numbers:
        return not numeric and not _mostly(recurs) and not any(map(cells.is_date, first.cells))
    if any(recurs) or not all(number.isascii() and number.isdigit() and len(number) < 9 for number in numbers):
        return False
    # Columns may be named 0, 1, 2 or 2021, 2022, 2023.
    counts_up = len(numbers) > 1 and all(int(left) + 1 == int(right) for left, right in pairwise(numbers))
    has_fractions = any(not cell.isdigit() for index in numeric for cell in _filled(columns[index]))
    names_a_category = any(4 * len(set(column)) < len(column) for column in below.values())
    telling = len(numbers) > 4 or names_a_category or int(numbers[0]) > 1900 or (numbers[0] == "0" and has_fractions)
    return counts_up and telling


def _header_or_data(record: Record, options: ReadOptions) -> Ambiguity:
    return Ambiguity(
        f"Line {record.line} has both words and numbers above the number columns, so it could be a header or a row. "
        "Say which with --header yes or --header no.",
        [record.line],
        [
            Remedy("It is the header", replace(options, header=True)),
            Remedy("It is a row", replace(options, header=False)),
        ],
    )


def _names(header: Record, head: list[list[str]], width: int) -> list[str]:
    names = [re.sub(r"\s*\n\s*", " ", name) for name in header.cells]
    firsts = [row[0] for row in head]
    # R leaves out the name above its row names, and pandas does so where spaces line the columns up.
    if len(names) == width - 1 and any(_reach(row) == width for row in head) and len(set(firsts)) == len(head) > 2:
        counted = firsts[:3] in (["0", "1", "2"], ["1", "2", "3"])
        if counted or not any(map(cells.is_number, firsts)):
            return ["", *names]
    return names


def _uncommented(row: list[str], width: int) -> list[str]:
    """A header behind a comment sign, unless the sign means "number"."""
    if len(row) == width and (row[0] == "#" or row[0].startswith("# of ")):
        return row
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else row[1:]


def _filled(column: Iterable[str]) -> Iterator[str]:
    return (cell for cell in column if not cells.may_be_missing(cell))


def _mostly(tests: Iterable[bool]) -> bool:
    results = list(tests)
    return 2 * sum(results) > len(results)


def _rise(numbers: list[str]) -> bool:
    """Names such as years or wavelengths come in order."""
    values = [cells.read_number(number) for number in numbers]
    return len(values) > 1 and all(left < right for left, right in pairwise(values)) and _evenly(values)


def _evenly(values: list[float]) -> bool:
    steps = [right - left for left, right in pairwise(values)]
    return len(values) > 5 or (max(steps) == min(steps) and all(value.is_integer() for value in values))
