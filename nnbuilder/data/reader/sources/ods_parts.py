"""What calamine does not say of an .ods: whether it fits in memory, and its merged, hidden and uncalculated cells."""

import zipfile
from functools import partial
from xml.parsers import expat

from nnbuilder.data.reader.sources.xlsx_parts import SPARSE_CELLS, Range, SheetFacts
from nnbuilder.errors import Progress
from nnbuilder.limits import CELLS


def examine_ods(archive: zipfile.ZipFile, progress: Progress) -> tuple[dict[str, SheetFacts], int]:
    """Each sheet's facts, by its name; and the length of the text that is stored once but stands in many cells."""
    walk = _Walk()
    with archive.open("content.xml") as stream:
        while piece := stream.read(1 << 16):
            progress(0)
            walk.parser.Parse(piece)
    return walk.facts, walk.repeated_text


class _Walk:
    """Follows the cells in order. A row or a cell may stand for many that are alike."""

    def __init__(self) -> None:
        self.facts: dict[str, SheetFacts] = {}
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._enter
        # calamine holds all the sheets at once, so their cells add up.
        self.repeated_text = self._filled = self._area = 0
        self._start_sheet("")

    def _start_sheet(self, name: str) -> None:
        self._merged: list[Range] = []
        self._sheet = self.facts[name] = SheetFacts(merged=self._merged)
        self._row = self._next_row = self._column = self._width = 0
        self._area_before, self.parser.CharacterDataHandler = self._area, None
        self._is_hidden = False

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._start_sheet(attributes.get("table:name", ""))
        elif tag == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += _count(attributes, "table:number-rows-repeated")
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column = self._column
            self._column += _count(attributes, "table:number-columns-repeated")
            self.parser.CharacterDataHandler = None
            if "office:value-type" in attributes:
                self._take(column, attributes)
            elif "table:formula" in attributes:
                self._sheet.uncalculated.append(f"{_letters(column)}{self._row + 1}")

    def _count_text(self, repeats: int, text: str) -> None:
        self.repeated_text += 0 if text.isspace() else repeats * len(text)

    def _take(self, column: int, attributes: dict[str, str]) -> None:
        self._width, self._filled = max(self._width, self._column), self._filled + 1
        self._area = self._area_before + self._next_row * self._width
        (SPARSE_CELLS if self._area > 100 * self._filled else CELLS).check(self._area)
        if (repeats := (self._next_row - self._row) * (self._column - column) - 1) > 0:
            self.parser.CharacterDataHandler = partial(self._count_text, repeats)
            self._count_text(repeats, attributes.get("office:string-value", ""))
        down = _count(attributes, "table:number-rows-spanned")
        across = _count(attributes, "table:number-columns-spanned")
        if down * across > 1:
            self._merged.append(((self._row, column), (self._row + down - 1, column + across - 1)))
        if self._is_hidden:
            self._sheet.hidden += range(self._row + 1, self._next_row + 1)
            self._is_hidden = False


def _count(attributes: dict[str, str], name: str) -> int:
    return int(attributes[name][:18]) if name in attributes and attributes[name].isdecimal() else 1


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
