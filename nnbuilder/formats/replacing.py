"""Which files a result may be written over."""

import os
from contextlib import suppress
from pathlib import Path

from nnbuilder.data.dataset import Dataset
from nnbuilder.errors import Refusal
from nnbuilder.files import PathLike, reading
from nnbuilder.formats.opening import kind_of
from nnbuilder.model.weights_file import FORMAT

TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt", ".out", ".dat", ".data", "")


def check_not_source(out: PathLike, *sources: object) -> None:
    """Refuse to write a result over a file that it is made from. A source may also be a data set, or rows in memory."""
    for source in sources:
        path = source.origin.path if isinstance(source, Dataset) and source.origin else source
        with suppress(OSError):
            if isinstance(path, str | os.PathLike) and Path(out).is_file() and Path(out).samefile(path):
                raise Refusal(f"Writing to {out} would replace a file that is being read. Choose another name.")


def check_same_kind(out: PathLike, suffix: str) -> None:
    """Refuse to write a file of the kind that `suffix` names over one of another kind."""
    if not os.path.isfile(out) or not Path(out).stat().st_size:  # noqa: PTH113  `Path.is_file` raises on odd names.
        return
    if suffix == ".json":
        with reading(out) as file:
            is_same = kind_of(out) == "weights" and FORMAT.encode() in file.read()
    elif suffix == ".html":
        with reading(out) as file:
            is_same = b'<meta name="generator" content="nnbuilder">' in file.read(1_000)
    else:
        is_same = kind_of(out) == "table" and Path(out).suffix.lower() in (
            TEXT_TABLES if suffix == ".csv" else [suffix]
        )
    if not is_same:
        raise Refusal(f"{out} is a file of another kind, so it was not replaced. Choose a name that ends in {suffix}.")
