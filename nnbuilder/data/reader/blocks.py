"""Splitting the rows into columns, a block at a time, so that memory stays low and the work can be cancelled.

pandas parses every block. One that is more than a whole row on each line is tidied first, record by record,
which is also how a faulty row gets its line number.
"""

import csv
import io
import os
import re
from collections import deque
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress, islice
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data import cells
from nnbuilder.data.reader.decode import BLOCK, Block, Record, Text, lines_of, not_a_table, records
from nnbuilder.data.reader.layout import FileLayout
from nnbuilder.data.reader.text_column import TextColumn
from nnbuilder.errors import Progress, Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_RAGGED_ROWS = 1_000
THREADS = min(4, os.cpu_count() or 1)
_COMMENT = re.compile(r"\n#(?![A-Z/0]+[!?]?\b)")


@dataclass
class Body:
    """The rows below the header. Columns go by their position in the file."""

    numbers: dict[int, NDArray[np.float64]] = field(default_factory=dict)
    spelled: dict[int, TextColumn] = field(default_factory=dict)
    not_numbers: set[int] = field(default_factory=set)
    """The columns that were taken for plain numbers but are not, and so must be read again as text."""
    ragged: list[Record] = field(default_factory=list)
    code_spellings: set[str] = field(default_factory=set)
    """The ways in which numeric missing-value codes are written, such as -200.0."""
    blanked: dict[int, set[str]] = field(default_factory=dict)
    """How missing cells are written in the number columns that are watched."""
    lines: list[Sequence[int]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    rows: int = 0


@dataclass(frozen=True)
class _Parsed:
    """One block's columns."""

    rows: int
    numbers: NDArray[np.float64]
    not_numbers: list[int]
    texts: dict[int, tuple[NDArray[Any], list[Any]]]
    """Each text column's codes, and the spellings that they index."""


@dataclass(frozen=True)
class Splitter:
    text: Text
    layout: FileLayout
    mark: str
    as_text: Collection[int]
    missing: Collection[str]
    watched: Collection[int] = ()

    def _gaps(self, encoded: bytes) -> Any:
        """What pandas is to read as missing. A text column keeps its spellings, since NA may be a label."""
        # A list for each column is slow in a wide table, and needless if the block lacks the letters of every word.
        has = cache(encoded.__contains__)
        words = [word for word in self.missing if not cells.is_number(word) and all(map(has, word.encode()))]
        if not (self.as_text and any(words)):
            return words
        return {index: [""] if index in self.as_text else words for index in range(self.layout.width)}

    @cached_property
    def _plain(self) -> list[int]:
        return [index for index in range(self.layout.width) if index not in self.as_text]

    @cached_property
    def _few_words(self) -> set[int]:
        """The columns that pandas can read as categories, which saves making a string for each cell."""
        heads = {index: {row[index] for row in self.layout.head} for index in self.as_text}
        few = {index: head for index, head in heads.items() if 4 * len(head) < len(self.layout.head)}
        return {index for index, head in few.items() if any(map(_is_word, head - set(self.missing)))}

    def read(self, progress: Progress, keep_blocks: bool) -> Body:
        body = Body()
        numbers = np.empty((len(self._plain), self.text.most_lines))
        codes = {index: np.empty(self.text.most_lines, np.int32) for index in self.as_text}
        spellings: dict[int, dict[str, int]] = {index: {} for index in self.as_text}
        with self.text.open() as stream, closing(_ReadAhead(self, stream)) as ahead:
            for block, parsed in self._blocks(ahead, body.ragged):
                progress(min(1, self.text.file.tell() / self.text.size))
                here = slice(body.rows, body.rows + parsed.rows)
                if here.stop > self.text.most_lines:
                    raise Refusal("The file grew while it was being read. Open it again once it is complete.")
                numbers[:, here] = parsed.numbers
                body.not_numbers.update(parsed.not_numbers)
                for index, (local, distinct) in parsed.texts.items():
                    seen = spellings[index]
                    known = [seen.setdefault(cell, len(seen)) for cell in distinct]
                    codes[index][here] = np.array([*known, -1], np.int32)[local]
                for code in set(cells.numeric_codes(self.missing)):
                    body.code_spellings.update(_spellings_of(code, block.text, self.mark))
                for index in set(self.watched) - set(self.as_text) - body.blanked.keys():
                    if (gaps := np.isnan(parsed.numbers[self._plain.index(index)])).any():
                        rows = compress(islice(block.rows(), gaps.argmax() + 2_000), gaps)
                        body.blanked[index] = {cells.trim(cell) for row in rows for cell in row[index : index + 1]}
                body.rows = here.stop
                body.lines.append(block.lines)
                if keep_blocks:
                    body.blocks.append(block)
        body.numbers = {index: row[: body.rows] for index, row in zip(self._plain, numbers, strict=True)}
        for index, seen in spellings.items():
            progress(1)
            trimmed = [cells.trim(cell) for cell in seen]
            body.spelled[index] = TextColumn("", codes[index][: body.rows], trimmed, lambda: progress(1))
        return body

    def _blocks(self, ahead: "_ReadAhead", ragged: list[Record]) -> Iterator[tuple[Block, _Parsed]]:
        line = self.layout.first_line
        while len(ragged) < MOST_RAGGED_ROWS and (taken := ahead.take()):
            text, parsed = taken
            count = parsed.rows if parsed else text.count("\n") + 1
            block = Block(text, self.layout.separator, range(line, line + count))
            if parsed is None or self.text.options.skips(line, line + count - 1):
                with closing(ahead.further_lines()) as more:
                    block, count = self._tidied(block, more, ragged)
                parsed = self._columns(self._frame(block.text.encode(), ",")) if block.lines else None
            if parsed:
                yield block, parsed
            line += count

    def parse_if_tidy(self, text: str) -> _Parsed | None:
        """Parse a block as it stands, provided that each of its lines is one whole row."""
        width, separator, encoded = self.layout.width, self.layout.separator, text.encode()
        if "#" in text and _COMMENT.search("\n" + text):
            return None
        try:
            frame = self._frame(encoded, separator)
        except ValueError:
            return None
        signs = np.frombuffer(encoded, np.uint8)
        if frame.shape != (1 + int(np.count_nonzero(signs == 10)), width):
            return None
        # pandas pads a short row without a word, which leaves its last cell empty.
        if (open_ended := frame[width - 1].isna()).any():
            if '"' in text:
                signs = signs[~np.logical_xor.accumulate(signs == ord('"'))]
            whole = separator != " " and np.count_nonzero(signs == ord(separator)) == len(frame) * (width - 1)
            if not whole or frame[open_ended].isna().all(axis=1).any():
                return None
        return self._columns(frame)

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

    def _frame(self, encoded: bytes, separator: str, categories: bool = True) -> "DataFrame":
        import pandas as pd

        few = self._few_words if categories else set()
        types: dict[Any, Any] = {index: "category" if index in few else object for index in self.as_text}
        frame = pd.read_csv(
            io.BytesIO(encoded),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=types or None,
            decimal=self.mark,
            na_values=self._gaps(encoded),
            keep_default_na=False,
            skipinitialspace=b" " in encoded,
            skip_blank_lines=False,
            low_memory=False,
            engine="c",
        )
        # Where a block's categories all look like numbers, pandas forgets how they were written.
        found = (frame[index].cat.categories[:1] for index in few if index < frame.shape[1])
        as_written = all(isinstance(label, str) for labels in found for label in labels)
        return frame if as_written else self._frame(encoded, separator, categories=False)

    def _columns(self, frame: "DataFrame") -> _Parsed:
        plain, types = self._plain, frame.dtypes.tolist()
        others = [index for index in plain if types[index].kind not in "iuf"]
        chosen = frame[sorted(set(plain) - set(others))] if others or self.as_text else frame
        numbers = (chosen.reindex(columns=plain) if others else chosen).to_numpy(np.float64).T
        if any(types[index].kind == "f" for index in plain):
            others += [plain[row] for row in np.flatnonzero(np.isinf(numbers).any(axis=1))]
        factorized = {index: frame[index].factorize() for index in self.as_text}
        texts = {index: (local, distinct.tolist()) for index, (local, distinct) in factorized.items()}
        return _Parsed(len(frame), numbers, others, texts)


class _ReadAhead:
    """The next few blocks, parsed side by side: pandas lets go of the GIL."""

    def __init__(self, splitter: Splitter, stream: TextIO) -> None:
        self._parse, self._stream, self._lines = splitter.parse_if_tidy, stream, lines_of(stream)
        # Each block costs a little for every column, so a wide table has larger ones.
        self._size = BLOCK * min(max(1, splitter.layout.width // 128), 8)
        self._pool = ThreadPoolExecutor(THREADS, "reading")
        self._waiting: deque[tuple[str, Future[_Parsed | None]]] = deque()
        deque(islice(self._lines, splitter.layout.first_line - 1), maxlen=0)

    def take(self) -> tuple[str, _Parsed | None] | None:
        """The next block's text, and its columns if it is tidy."""
        while len(self._waiting) <= THREADS and (text := self._stream.read(self._size) + next(self._lines, "")):
            if "\0" in text:
                raise not_a_table()
            self._waiting.append(self._started(text))
        if not self._waiting:
            return None
        text, parsing = self._waiting.popleft()
        return text, parsing.result()

    def further_lines(self) -> Generator[str, None, None]:
        """Lines from the blocks to come. Closing this puts back those that were not taken."""
        while taken := self.take():
            rest = io.StringIO(taken[0] + "\n")
            try:
                yield from iter(rest.readline, "")
            finally:
                if unread := rest.read():
                    self._waiting.appendleft(self._started(unread))

    def _started(self, text: str) -> tuple[str, Future[_Parsed | None]]:
        text = text.removesuffix("\n")
        return text, self._pool.submit(self._parse, text)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _is_word(cell: str) -> bool:
    return not cells.is_number(cell) and cell.lower() not in ("true", "false")


def _spellings_of(code: float, text: str, mark: str) -> set[str]:
    digits = re.escape(repr(code).removesuffix(".0").replace(".", mark))
    zeros = f"[{mark}]0*" if code.is_integer() else "0*"
    return set(re.findall(rf"{digits}{zeros}(?![0-9])", text))
