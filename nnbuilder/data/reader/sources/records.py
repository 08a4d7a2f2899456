"""JSON records: a list of objects, an object that holds such a list, an object on each line, or one of columns."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, TextIO

from nnbuilder.data.reader.decode import BLOCK, LINE_LENGTH
from nnbuilder.data.reader.sources.converted import Converted, tabbed
from nnbuilder.errors import Progress, Refusal
from nnbuilder.limits import CELLS, Limit

START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*(?:\{\s*["}]|\]\s*$)|\{\s*"(?:[^"\\]|\\.)*"\s*:)')
# Python's objects take about ten times the room of their text.
ONE_OBJECT = Limit(100_000_000, "characters in one JSON object (a list of records may be longer)")
_START_OF_VALUE = re.compile(r"[^\s,]")


def read_records(stream: TextIO, mark: str, columns: Limit, progress: Progress) -> Converted:
    names: dict[str, None] = {}
    widths: list[int] = []

    def rows() -> Iterator[Iterator[object]]:
        for number, record in enumerate(_records(stream), 1):
            if not isinstance(record, dict):
                raise Refusal(f"Record {number} is not an object. A JSON table is a list of objects, one for each row.")
            if dict in map(type, record.values()):
                record = dict(_flattened(record, ""))
            if not record.keys() <= names.keys():
                names.update(dict.fromkeys(record))
                columns.check(len(names))
            CELLS.check(number * len(names))
            widths.append(len(names) or 1)
            yield map(record.get, names)

    try:
        text = tabbed(rows(), 0, mark, progress)
    except RecursionError as error:
        raise Refusal("The JSON is nested too deeply to be a table.") from error
    if widths and widths[0] < len(names):
        # The rows from before a name first came up lack its cell.
        text.seek(0)
        short, text = zip(text, widths, strict=True), io.BytesIO()
        text.writelines(line[:-1] + b"\t" * (len(names) - width) + b"\n" for line, width in short)
    return Converted(text, names=[name.encode(errors="replace").decode().strip() for name in names])


def _records(stream: TextIO) -> Iterator[Any]:
    start = stream.read(BLOCK).removeprefix("\ufeff")
    if start.lstrip().startswith("["):
        return _values(stream, start, start.index("[") + 1, "]")
    values = _values(stream, start, 0, "")
    first = list(islice(values, 2))
    return iter(_records_in(first[0])) if len(first) == 1 and isinstance(first[0], dict) else chain(first, values)


def _values(stream: TextIO, text: str, place: int, end: str) -> Iterator[Any]:
    """The values from `place` in `text`, and on through the stream up to `end`. `json.load` would hold them all."""
    decode, lines = json.JSONDecoder().raw_decode, 0
    while True:
        try:
            place = found.start() if (found := _START_OF_VALUE.search(text, place)) else len(text)
            value, place = decode(text, place)
        except json.JSONDecodeError as error:
            rest = text[place:]
            # Either the value is faulty, or the text so far ends in the middle of it.
            may_be_cut = error.msg.startswith("Unterminated") or len(text[error.pos :].rstrip()) < 20
            ONE_OBJECT.check(len(rest) * may_be_cut)
            if may_be_cut and (more := stream.read(BLOCK if len(rest) < BLOCK else ONE_OBJECT.most + 1 - len(rest))):
                text, place, lines = rest + more, 0, lines + text.count("\n", 0, place)
            elif rest.rstrip() == end:
                return
            else:
                raise Refusal(f"Line {lines + error.lineno} is not valid JSON: {error.msg}.") from error
        except ValueError as error:
            raise Refusal("The JSON holds a number that is too long.") from error
        else:
            yield value


def _records_in(whole: dict[str, Any]) -> Iterable[Any]:
    """Also the shapes that pandas writes: "columns" beside "data", and each column as an object."""
    parts = list(whole.values())
    if lists := [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]:
        return max(lists, key=len)
    names, rows = whole.get("columns"), whole.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return (dict(zip(map(str, names), row, strict=False)) for row in rows)
    if not all(isinstance(part, list | dict) for part in parts):
        return [whole]
    if all(isinstance(part, list) for part in parts):
        return (dict(zip(whole, row, strict=True)) for row in zip_longest(*parts))
    columns = [part if isinstance(part, dict) else dict(enumerate(part)) for part in parts]
    index = {key: None for column in columns for key in column}
    CELLS.check(len(index) * len(columns))
    return ({name: column.get(key) for name, column in zip(whole, columns, strict=True)} for key in index)


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """An object inside a record gives columns such as "engine.size"."""
    LINE_LENGTH.check(len(prefix) * len(record))
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
