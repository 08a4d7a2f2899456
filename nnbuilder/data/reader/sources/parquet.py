"""Parquet, which needs the pyarrow package."""

import io
from importlib.util import find_spec
from typing import Any, BinaryIO

from nnbuilder.data.reader.sources.converted import Converted, cell_text
from nnbuilder.errors import Progress, Refusal
from nnbuilder.limits import CELLS, FILE_BYTES

START = b"PAR1"


def read_parquet(file: BinaryIO, progress: Progress) -> Converted:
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
        names = [name for name in source.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in source.iter_batches(max(1, 200_000 // max(1, len(names))), columns=names):
            rows = pyarrow.table(list(map(flat, batch.columns)), batch.schema.names)
            csv.write_csv(rows, out, csv.WriteOptions(include_header=False))
            FILE_BYTES.check(out.tell())
            progress((done := done + len(batch)) / max(done, about.num_rows))
    except (pyarrow.ArrowException, OSError) as error:
        raise Refusal(
            f"The Parquet file is damaged, or holds more than a table of numbers and text: {error}"
        ) from error
    return Converted(out, ",", ".", names)
