"""Splitting the rows into columns, a block at a time, so that memory stays low and the work can be cancelled."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data import cells
from nnbuilder.data.layout import Layout
from nnbuilder.data.spelled import Spelled
from nnbuilder.data.text import BLOCK, Record, Text, lines_of, not_a_table, records
from nnbuilder.errors import Progress, Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_RAGGED_ROWS = 1_000


@dataclass(frozen=True)
class Block:
    """Whole rows, each with exactly the table's number of cells."""

    text: str
    separator: str
    lines: Sequence[int]
    """The line on which each row starts."""


@dataclass
class Body:
    """The rows below the header. Columns go by their position in the file."""

    numbers: dict[int, NDArray[np.float64]] = field(default_factory=dict)
    spelled: dict[int, Spelled] = field(default_factory=dict)
    not_numbers: set[int] = field(default_factory=set)
    """The columns that were taken for plain numbers but are not, and so must be read again as text."""
    ragged: list[Record] = field(default_factory=list)
    code_spellings: set[str] = field(default_factory=set)
    """The ways in which numeric missing-value codes are written, such as -200.0."""
    lines: list[Sequence[int]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    rows: int = 0


@dataclass(frozen=True)
class Splitter:
    text: Text
    layout: Layout
    mark: str
    as_text: Collection[int]
    missing: Collection[str]

    def read(self, progress: Progress, keep_blocks: bool = False) -> Body:
        body = Body()
        plain = [index for index in range(self.layout.width) if index not in self.as_text]
        numbers = np.empty((len(plain), self.text.most_lines))
        codes = {index: np.empty(self.text.most_lines, np.int32) for index in self.as_text}
        spellings: dict[int, dict[Any, int]] = {index: {} for index in self.as_text}
        with self.text.open() as stream:
            for block, frame in self._blocks(stream, body.ragged):
                progress(min(1, self.text.file.tell() / self.text.size))
                here = slice(body.rows, body.rows + len(frame))
                if here.stop > self.text.most_lines:
                    raise Refusal("The file grew while it was being read. Open it again once it is complete.")
                numbers[:, here] = _numbers(frame, plain, body.not_numbers)
                for index, seen in spellings.items():
                    local, distinct = frame[index].factorize()
                    known = [seen.setdefault(cell, len(seen)) for cell in distinct.tolist()]
                    codes[index][here] = np.array([*known, -1], np.int32)[local]
                for code in cells.numeric_codes(self.missing):
                    body.code_spellings.update(_spellings_of(code, block.text, self.mark))
                body.rows = here.stop
                body.lines.append(block.lines)
                body.blocks += [block] * keep_blocks
        body.numbers = {index: row[: body.rows] for index, row in zip(plain, numbers, strict=True)}
        for index, seen in spellings.items():
            trimmed = [cells.trim(cell) for cell in seen]
            body.spelled[index] = Spelled("", codes[index][: body.rows], trimmed, lambda: progress(1))
        return body

    def _blocks(self, stream: TextIO, ragged: list[Record]) -> Iterator[tuple[Block, "DataFrame"]]:
        layout, lines = self.layout, lines_of(stream)
        line = 1 + sum(1 for _ in islice(lines, layout.first_line - 1))
        # Each block costs a little for every column, so a wide table has larger ones.
        size = min(max(BLOCK, 6_000 * layout.width), 8 * BLOCK)
        while len(ragged) < MOST_RAGGED_ROWS and (text := stream.read(size) + next(lines, "")):
            if "\0" in text:
                raise not_a_table()
            text = text.removesuffix("\n")
            encoded = text.encode()
            count = 1 + int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == 10))
            block = Block(text, layout.separator, range(line, line + count))
            frame = self._if_tidy(block, encoded)
            if frame is None:
                block, count = self._tidied(block, lines, ragged)
                frame = self._parse(block.text.encode(), block.separator) if block.lines else None
            if frame is not None:
                yield block, frame
            line += count

    def _if_tidy(self, block: Block, encoded: bytes) -> "DataFrame | None":
        """Parse a block as it stands, provided that each of its lines is one whole row."""
        width, count = self.layout.width, len(block.lines)
        has_comments = "#" in block.text and re.search(r"(?m)^#(?![A-Z/0]+[!?]?\b)", block.text)
        if has_comments or self.text.options.skips(block.lines[0], block.lines[-1]):
            return None
        try:
            frame = self._parse(encoded, block.separator)
        except ValueError:
            return None
        if frame.shape != (count, width):
            return None
        # pandas pads a short row without a word, which leaves its last cell empty.
        if frame[width - 1].hasnans:
            unquoted = re.sub(rb'"[^"\n]*"', b"", encoded) if b'"' in encoded else encoded
            if block.separator == " " or unquoted.count(block.separator.encode()) != count * (width - 1):
                return None
            if frame.isna().all(axis=1).any():
                return None
        return frame

    def _tidied(self, block: Block, more: Iterator[str], ragged: list[Record]) -> tuple[Block, int]:
        """Drop blank, comment and ragged rows. Also gives the lines used: a quoted cell may run past the block."""
        layout, options = self.layout, self.text.options
        out, lines = io.StringIO(), []
        writer = csv.writer(out, lineterminator="\n")
        for record in records(chain(io.StringIO(block.text + "\n"), more), block.separator, block.lines[0], options):
            row = record.cells
            too_short = len(row) < layout.needed and not options.pad_rows
            misfit = too_short or any(map(cells.trim, row[layout.width :]))
            if record.is_blank or record.is_comment or (misfit and row[0].startswith("# ")):
                pass
            elif misfit:
                ragged.append(record)
            else:
                writer.writerow(row[: layout.width] + [""] * (layout.width - len(row)))
                lines.append(record.line)
            if record.last_line >= block.lines[-1]:
                break
        return Block(out.getvalue().removesuffix("\n"), ",", lines), record.last_line - block.lines[0] + 1

    def _parse(self, encoded: bytes, separator: str) -> "DataFrame":
        import pandas as pd

        return pd.read_csv(
            io.BytesIO(encoded),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=dict.fromkeys(self.as_text, object) or None,
            decimal=self.mark,
            na_values=[spelling for spelling in self.missing if not cells.is_number(spelling)],
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            engine="c",
        )


def _numbers(frame: "DataFrame", plain: list[int], not_numbers: set[int]) -> NDArray[np.float64]:
    """The plain columns as rows of an array. Those that hold anything else are added to `not_numbers`."""
    types = frame.dtypes.tolist()
    worded = [index for index in plain if types[index].kind not in "iuf"]
    chosen = frame if len(plain) == frame.shape[1] else frame[plain]
    if worded:
        chosen = frame[sorted(set(plain) - set(worded))].reindex(columns=plain)
    values = chosen.to_numpy(np.float64).T
    not_numbers.update(worded)
    if any(types[index].kind == "f" for index in plain):
        not_numbers.update(plain[row] for row in np.flatnonzero(np.isinf(values).any(axis=1)))
    return values


def _spellings_of(code: float, text: str, mark: str) -> set[str]:
    digits = re.escape(repr(code).removesuffix(".0").replace(".", mark))
    zeros = f"[{mark}]0*" if code.is_integer() else "0*"
    return set(re.findall(rf"{digits}{zeros}(?![0-9])", text))
