"""Weka's ARFF. `scipy.io.arff` refuses string attributes, sparse rows and accents, and names no lines."""

import re
from collections.abc import Iterable, Iterator

from nnbuilder.data.reader.sources.converted import Converted, tabbed
from nnbuilder.data.table import Kind
from nnbuilder.errors import Progress, Refusal
from nnbuilder.limits import CELLS, Limit

START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|[,\t])\s*((?:[0-9]+\s+)?(?:{_QUOTED})|[^,\t%]*)(?:\s*+%.*|\s++(?=,))?")


def read_arff(lines: Iterable[str], count: int, columns: Limit, progress: Progress) -> Converted:
    numbered = enumerate((line.strip() for line in lines), 1)
    names: list[str] = []
    kinds: dict[int, Kind] = {}
    defaults: list[str] = []
    for number, line in numbered:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            if match[2].lower().startswith("relational"):
                raise Refusal(f"Line {number} declares a relational attribute, which no single table can hold.")
            values = _cells(match[2][1:].rpartition("}")[0]) if match[2].startswith("{") else None
            if values:
                kinds[len(names)] = "category"
            names.append(_unquoted(match[1]))
            defaults.append(values[0] if values else "0")
    else:
        raise Refusal("The ARFF file has no @data line.")
    if not names:
        raise Refusal("The ARFF file has no @attribute lines.")
    columns.check(len(names))
    CELLS.check((count - number - 3) * len(names))

    def rows(header_lines: int) -> Iterator[list[str]]:
        yield from [[]] * header_lines
        for number, line in numbered:
            yield [] if line.startswith("%") else _sparse(line, defaults, number) if line[:1] == "{" else _cells(line)

    return Converted(tabbed(rows(number), count, ".", progress), decimal=".", names=names, kinds=kinds)


def _cells(line: str) -> list[str]:
    return [_unquoted(cell.strip()) for cell in _CELL.findall(line)]


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') and cell[-1] == cell[0] else cell


def _sparse(line: str, defaults: list[str], number: int) -> list[str]:
    """A row such as {0 1.5, 3 yes} leaves out zeros and first values."""
    row = list(defaults)
    for entry in filter(None, map(str.strip, _CELL.findall(line[1:].rpartition("}")[0]))):
        place, _, value = entry.partition(" ")
        if not re.fullmatch("[0-9]{1,9}", place) or int(place) >= len(row):
            raise Refusal(f"Line {number} names a column that the ARFF file does not declare.")
        row[int(place)] = _unquoted(value.strip())
    return row
