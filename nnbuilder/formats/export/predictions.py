"""A table with a model's predictions, or its rows' roles, beside its own columns."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import AUTOMATIC, Origin, ReadOptions
from nnbuilder.data.splits import HELD_OUT, NO_TARGET, Split
from nnbuilder.data.table import PLAIN, Column, name_key, unique_names
from nnbuilder.data.writing import FOR_PROGRAMS, CsvStyle, write_csv
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Progress, no_progress
from nnbuilder.files import PathLike, writing
from nnbuilder.formats.export.workbook import write_xlsx
from nnbuilder.formats.replacing import check_not_source
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values

DIGITS = 6


def predict_table(
    model: Model,
    table_path: PathLike,
    out_file: BinaryIO | PathLike,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = no_progress,
    keep: Sequence[str] | None = None,
    style_for: Callable[[Origin], CsvStyle] = lambda origin: FOR_PROGRAMS,
) -> list[str]:
    """Write the table and its predictions to an open file or a path: as CSV, or as .xlsx by name. Gives the doubts.

    `keep` names the only columns to write back. `style_for` picks the CSV's style from how the table was read.
    """
    path = out_file if isinstance(out_file, str | os.PathLike) else None
    if path is not None:
        check_not_source(path, table_path)
    reading = model.read(table_path, options, lambda done: progress(0.4 * done))
    echo = reading.echo if keep is None else reading.echo.only(keep)
    outputs = model.outputs(reading.table, lambda done: progress(0.4 + 0.1 * done))
    added = _named_after(echo.names, _predicted_columns(model, outputs))
    with writing(out_file) if isinstance(out_file, str | os.PathLike) else nullcontext(out_file) as file:
        if path is not None and is_workbook_name(path):
            read = {name_key(column.name): column for column in reading.table.columns}
            inputs = [read.get(name_key(name)) for name in echo.names]
            marks = [(each.notation if each else PLAIN).decimal or reading.origin.detected.decimal for each in inputs]
            labels = {place for place, each in enumerate(inputs) if each and each.kind == "category"}
            write_xlsx(file, echo, added, marks, labels, lambda done: progress(0.5 + 0.5 * done))
        else:
            style, digits = style_for(reading.origin), _digits_for(model)
            write_csv(file, echo, added, digits=digits, style=style, progress=lambda done: progress(0.5 + 0.5 * done))
    return model.doubts(reading)


def write_with_roles(
    path: PathLike,
    data: Dataset,
    split: Split,
    model: Model | None = None,
    progress: Progress = no_progress,
    style: CsvStyle = FOR_PROGRAMS,
) -> None:
    """The table, then `role`, and then the model's predictions if there is one."""
    check_not_source(path, data)
    codes = np.where(split.roles == NO_TARGET, -1, split.roles == HELD_OUT).astype(np.int32)
    added = [Column("role", "category", codes, ("training", "held out"))]
    added = _named_after(data.table.names, added + (_predicted_columns(model, model.outputs(data)) if model else []))
    with writing(path) as file:
        write_csv(file, data.table, added, digits=_digits_for(model) if model else None, style=style, progress=progress)


def is_workbook_name(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


def _named_after(own: Iterable[str], added: Sequence[Column]) -> list[Column]:
    """The table's own columns have the first pick of the names."""
    names = unique_names([*own, *(column.name for column in added)])[-len(added) :]
    return [replace(column, name=name) for column, name in zip(added, names, strict=True)]


def _predicted_columns(model: Model, outputs: Array) -> list[Column]:
    values = model.decode(outputs).T
    if isinstance(model.output, Values):
        names = [f"prediction_{name}" for name in model.output.names] if len(values) > 1 else ["prediction"]
        return [Column(name, "number", column) for name, column in zip(names, values, strict=True)]
    return [
        Column("prediction", "category", model.decide(outputs).astype(np.int32), model.classes),
        *(Column(f"p_{name}", "number", column) for name, column in zip(model.classes, values, strict=True)),
    ]


def _digits_for(model: Model) -> int:
    """Leading digits that all of a target's values share, as in a timestamp, do not count toward the six."""
    targets = model.output.columns if isinstance(model.output, Values) else ()
    ratio = max([1.0, *(abs(target.mean) / target.scale for target in targets)])
    return DIGITS + int(math.log10(min(ratio, 1e11)))
