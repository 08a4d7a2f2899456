"""Parquet, which needs the pyarrow package."""

import io
from importlib.util import find_spec
from typing import Any, BinaryIO

from nnbuilder.data.reader.sources.converted import Converted, cell_text
from nnbuilder.errors import Progress, Refusal
from nnbuilder.limits import CELLS, FILE_BYTES, Limit

START = b"PAR1"


def read_parquet(file: BinaryIO, columns: Limit, progress: Progress) -> Converted:
    if find_spec("pyarrow") is None:
        raise Refusal(
            "Reading Parquet needs the pyarrow package. Save the table as CSV, install nnbuilder with its parquet "
            "extra, or run: pip install pyarrow"
        )
    import pyarrow
    from pyarrow import csv, parquet

    def flat(column: Any) -> Any:
        if pyarrow.types.is_nested(column.type):
            return pyarrow.array(map(cell_text, column.to_pylist()), pyarrow.string())
        return column

    out, done = io.BytesIO(), 0
    try:
        source = parquet.ParquetFile(file)
        about = source.metadata
        CELLS.check(about.num_rows * about.num_columns)
        FILE_BYTES.check(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
        schema = source.schema_arrow
        columns.check(len(schema))
        places = _places(schema)
        names = [schema.field(place).name.strip() for place in places]
        # A long text may be stored once and stand in every row, so few rows are unpacked at a time.
        for batch in source.iter_batches(max(1, min(4_000, 200_000 // max(1, len(names))))):
            rows = pyarrow.table([flat(batch.column(place)) for place in places], names)
            csv.write_csv(rows, out, csv.WriteOptions(include_header=False))
            FILE_BYTES.check(out.tell())
            progress((done := done + len(batch)) / max(done, about.num_rows))
    except (Refusal, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise Refusal(
            f"The Parquet file is damaged, or holds more than a table of numbers and text: {error}"
        ) from error
    return Converted(out, ",", ".", names)


def _places(schema: Any) -> list[int]:
    """pandas saves its index last, where it would pass for the target. One with a name goes first, as in a CSV."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    named = [(place, name) for place, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    return [place for place, _ in sorted(named, key=lambda each: each[1] not in index)]
