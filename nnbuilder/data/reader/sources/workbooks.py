"""One sheet of a workbook as tab-separated text, a line for each row, to be read like any other table."""

import io
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from nnbuilder.data.cells import is_number, name_key, quoted
from nnbuilder.data.options import ReadOptions
from nnbuilder.data.reader.sources.archives import DAMAGE, ZIP, is_workbook_archive
from nnbuilder.data.reader.sources.converted import Converted, cell_text, tabbed
from nnbuilder.data.reader.sources.ods_parts import examine_ods
from nnbuilder.data.reader.sources.xlsx_parts import Range, SheetFacts, examine_xlsx
from nnbuilder.errors import Progress, Refusal, Remedy
from nnbuilder.limits import CELLS, FILE_BYTES, Limit

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

EXPANSION = Limit(100, "times its own size for what a large workbook unpacks to")
SPARSE_XLS_CELLS = Limit(20_000_000, "cells in the sheets of an .xls that is nearly all empty")
ROWS_GLANCED_AT = 30

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)
"""The record in which each sheet of an .xls gives its first and last row and column."""
_DAMAGE = (*DAMAGE, LookupError, RuntimeError, ValueError, ParseError, ExpatError)
_NOTES = re.compile(
    r"readme|notes?|about|info(rmation)?|cover|contents|instructions?|legend|metadata|codebook|descriptions?"
    r"|(data)?dictionary|glossary|sources?"
)


@dataclass(frozen=True)
class _Glance:
    """What a sheet's first rows show."""

    name: str
    rows: int
    is_wide: bool
    has_numbers: bool
    has_expected: bool

    @classmethod
    def at(cls, sheet: "CalamineSheet", expected: Collection[str]) -> "_Glance":
        first = sheet.start[0] if sheet.start else 0
        rows = [list(map(cell_text, row)) for row in islice(sheet.iter_rows(), first, first + ROWS_GLANCED_AT)]
        top = [cell for row in rows for cell in row[:500]]
        wanted = set(map(name_key, expected))
        has_expected = bool(wanted) and any(wanted <= set(map(name_key, row)) for row in rows)
        has_numbers = 10 * sum(map(is_number, top)) > sum(map(bool, top))
        return cls(sheet.name, sheet.height, min(sheet.width, sheet.height) > 1, has_numbers, has_expected)

    def is_notes(self, most_rows: int) -> bool:
        is_small = 10 * self.rows <= most_rows and self.rows < 10
        is_words = not self.has_numbers and self.rows < most_rows
        return not self.is_wide or is_small or is_words or _NOTES.fullmatch(name_key(self.name)) is not None


def is_workbook(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(4) in (ZIP, _OLD_EXCEL)


def names_of_sheets(file: BinaryIO, progress: Progress) -> tuple[str, ...]:
    with _opened(file, progress) as (book, _):
        return tuple(book.sheet_names)


def read_sheet(file: BinaryIO, options: ReadOptions, expected: Collection[str], progress: Progress) -> Converted:
    """The sheet asked for, or else the first visible one that holds a table and not notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _opened(file, progress) as (book, facts_by_sheet):
        shown = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]

        def loaded(name: str) -> "CalamineSheet":
            progress(0)
            return book.get_sheet_by_name(name, load_merged_cells=facts_by_sheet[name].merged is None)

        asked = None if options.sheet is None else _named(options, book.sheet_names)
        glances, largest = [], None
        for sheet in map(loaded, [asked] if asked else shown):
            if sheet.height:
                glances.append(_Glance.at(sheet, expected))
                largest = sheet if largest is None or sheet.height > largest.height else largest
        if largest is None:
            raise Refusal(f"The sheet {quoted(asked)} has no rows." if asked else "The workbook has no rows.")
        most = largest.height
        glances.sort(key=lambda each: (not each.has_expected, each.is_notes(most), not each.is_wide))
        sheet = largest if glances[0].name == largest.name else loaded(glances[0].name)
        CELLS.check(sheet.width * sheet.height)
        facts = facts_by_sheet[sheet.name]
        rows = _filled(sheet, sheet.merged_cell_ranges if facts.merged is None else facts.merged)
        return Converted(
            tabbed(rows, sheet.total_height, options.decimal or ".", progress),
            sheet=sheet.name,
            sheets=tuple(shown) if asked else tuple(each.name for each in glances),
            hidden=tuple(facts.hidden),
            uncalculated=tuple(facts.uncalculated),
        )


def _named(options: ReadOptions, names: list[str]) -> str:
    wanted = options.sheet or ""
    by_key = {str(place): name for place, name in enumerate(names, 1)} | {name_key(name): name for name in names}
    if name_key(wanted) not in by_key:
        raise Refusal(
            f'The workbook has no sheet "{wanted}". Its sheets are: {", ".join(names)}.', *other_sheets(names, options)
        )
    return by_key[name_key(wanted)]


def other_sheets(names: Sequence[str], options: ReadOptions) -> Iterator[Remedy]:
    return (options.remedy(f"Open {quoted(name)}", sheet=name) for name in names[:3])


def _filled(sheet: "CalamineSheet", merged: Sequence[Range]) -> Iterator[list[Any]]:
    """The rows, with each merged cell written all over its range. A title across a row of its own stays one cell."""
    starting = defaultdict(list)
    left = sheet.start[1] if sheet.start else 0
    for (top, first), (bottom, last) in merged:
        if 0 <= first - left < sheet.width:
            starting[top].append((bottom, first - left, min(last - left + 1, sheet.width)))
    going: dict[int, tuple[int, int, Any]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        if going or number in starting:
            is_alone = sum(cell != "" for cell in row) == 1 and not going
            for bottom, first, stop in starting[number]:
                if not is_alone or stop - first == 1:
                    going[first] = bottom, stop, row[first]
            for first, (_, stop, cell) in going.items():
                row[first:stop] = [cell] * (stop - first)
            going = {first: each for first, each in going.items() if each[0] > number}
        yield row


@contextmanager
def _opened(file: BinaryIO, progress: Progress) -> Iterator[tuple["CalamineWorkbook", Mapping[str, SheetFacts]]]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    damaged = "The workbook is damaged, or is not an .xlsx, .xls or .ods file. Save it again as .xlsx or CSV."
    try:
        file.seek(0)
        facts = _examine(file, progress) if file.read(4) == ZIP else _examine_xls(file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            yield book, defaultdict(SheetFacts, facts)
    except Refusal:
        raise
    except PasswordError as error:
        raise Refusal("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:
        # A Rust panic arrives as a class that cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise Refusal(damaged) from error
        raise


def _examine(file: BinaryIO, progress: Progress) -> dict[str, SheetFacts]:
    """Refuse a workbook that would take far more memory than its size suggests, before calamine unpacks it."""
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        if not is_workbook_archive(archive):
            raise Refusal("This archive is not a workbook. Unpack it, or save the table as .xlsx or CSV.")
        unpacked = sum(part.file_size for part in archive.infolist())
        _check_unpacked(unpacked, size)
        if "content.xml" not in archive.namelist():
            return examine_xlsx(archive, progress)
        facts, repeated_text = examine_ods(archive, progress)
        _check_unpacked(unpacked + repeated_text, size)
        return facts


def _check_unpacked(unpacked: int, size: int) -> None:
    FILE_BYTES.check(unpacked)
    if unpacked > 20_000_000:
        EXPANSION.check(unpacked // size)


def _examine_xls(file: BinaryIO) -> dict[str, SheetFacts]:
    """calamine holds the rectangles of all its sheets at once. A filled cell takes some bytes of the file."""
    FILE_BYTES.check(size := file.seek(0, io.SEEK_END))
    file.seek(0)
    spans = (struct.unpack("<IIHH", record) for record in _DIMENSIONS.findall(file.read()))
    if (area := sum(max(0, bottom - top) * max(0, right - left) for top, bottom, left, right in spans)) > size:
        SPARSE_XLS_CELLS.check(area)
    return {}
