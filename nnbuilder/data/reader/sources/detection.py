"""Telling a file's format from how it starts, whatever its name."""

import io
from collections.abc import Collection
from typing import BinaryIO

from nnbuilder.data.options import ReadOptions
from nnbuilder.data.reader.decode import BLOCK, lines_of, survey
from nnbuilder.data.reader.sources import arff, parquet, records, workbooks
from nnbuilder.data.reader.sources.converted import Converted
from nnbuilder.errors import Progress
from nnbuilder.limits import FILE_BYTES, Limit


def converted(
    file: BinaryIO, options: ReadOptions, expected: Collection[str], columns: Limit, progress: Progress
) -> Converted | None:
    """None for a table that is plain text already. `expected` are names that the table is likely to have."""
    file.seek(0)
    start = file.read(BLOCK // 4)
    if workbooks.is_workbook(file):
        return workbooks.read_sheet(with_random_access(file), options, expected, progress)
    if start.startswith(parquet.START) and b"\0" in start:
        return parquet.read_parquet(with_random_access(file), columns, progress)
    is_arff = arff.START.match(start)
    if not is_arff and not records.START.match(start):
        return None
    text = survey(file, options, progress)
    with text.open() as stream:
        if is_arff:
            return arff.read_arff(lines_of(stream), text.most_lines, columns, progress)
        return records.read_records(
            stream, options.decimal or ".", columns, lambda _: progress(file.tell() / text.size)
        )


def with_random_access(file: BinaryIO) -> BinaryIO:
    """A pipe or a file that is being unpacked is copied into memory."""
    if file.seekable():
        file.seek(0)
        if type(file) in (io.BufferedReader, io.BytesIO):
            return file
    copy = io.BytesIO()
    while block := file.read(BLOCK):
        FILE_BYTES.check(copy.tell() + copy.write(block))
    return copy
