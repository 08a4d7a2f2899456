"""A table of another format, as comma- or tab-separated text."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from nnbuilder.data.cells import sure_number_text
from nnbuilder.data.table import Kind
from nnbuilder.errors import Progress
from nnbuilder.limits import FILE_BYTES


@dataclass(frozen=True)
class Converted:
    text: BinaryIO
    """UTF-8. Its lines are the source's lines, rows or records."""
    separator: str = "\t"
    decimal: str | None = None
    """If the format settles it, whatever the options say."""
    names: list[str] | None = None
    """If the format keeps them apart from the rows."""
    kinds: Mapping[int, Kind] = field(default_factory=dict)
    """The types that the format declares, by position."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    hidden: tuple[int, ...] = ()
    uncalculated: tuple[str, ...] = ()


def tabbed(rows: Iterable[Iterable[object]], count: int, mark: str, progress: Progress) -> BinaryIO:
    """A line for each of about `count` rows of cells."""
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", newline="")
    writer, written = csv.writer(out, delimiter="\t", lineterminator="\n"), 0
    progress(0)
    for number, row in enumerate(rows):
        written += writer.writerow([cell_text(cell, mark) for cell in row])
        if written > 50_000:
            written = 0
            progress(min(1, number / (count + 1)))
            FILE_BYTES.check(out.buffer.tell())
    return out.detach()


def cell_text(cell: object, mark: str = ".") -> str:
    if isinstance(cell, float):
        return sure_number_text(cell) if mark == "." else sure_number_text(cell).replace(".", mark)
    if isinstance(cell, str):
        return cell.replace("\r", "").replace("\n", " ").replace("\0", "")
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None else str(cell)
