"""The ways to get a Dataset: from a file, a sample, pasted cells or arrays."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from nnbuilder import limits
from nnbuilder.data import cells
from nnbuilder.data.arrays import as_array, named_columns, number_columns, typed_column
from nnbuilder.data.dataset import Dataset, Task
from nnbuilder.data.dates import holds_dates
from nnbuilder.data.options import AUTOMATIC, ReadOptions, as_texts
from nnbuilder.data.reader.read import Purpose, Reading, naming_sheet, opened, read_table
from nnbuilder.data.reader.remedies import proving
from nnbuilder.data.reader.sources import workbooks
from nnbuilder.data.reader.sources.detection import with_random_access
from nnbuilder.data.remarks import Remark, uncalculated_text
from nnbuilder.data.roles import (
    MOST_NUMBERED_CLASSES,
    UnfitTarget,
    make_dataset,
    with_kind,
    with_missing_code,
    with_missing_in,
    with_role,
    with_target,
    without_rows_lacking_target,
)
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.data.table import Column, Kind, Notations, Table, find_names, unique_names
from nnbuilder.data.writing import write_csv
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.files import PathLike, file_name

SAMPLE_PREFIX = "sample:"
Names = str | Sequence[str]
_BY_COLUMN = ("kinds", "missing_in", "label_in", "spelling")


def is_sample(source: PathLike) -> bool:
    return isinstance(source, str) and source.startswith(SAMPLE_PREFIX)


def load(
    source: PathLike,
    target: Names | None = None,
    *,
    ignore: Names = (),
    missing: str | Sequence[str | float] = (),
    task: Task | None = None,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = no_progress,
    **reading: Any,
) -> Dataset:
    """Read a table or "sample:NAME". The target is the last column unless it is named.

    The further keywords are the fields of `ReadOptions`.
    """
    options = options.changed(missing=options.missing + as_texts(missing), **reading)
    request = _Request(file_name(source), options, _several(target), _several(ignore), task)
    if is_sample(source):
        return request.adjusted(make_sample(str(source).removeprefix(SAMPLE_PREFIX)))
    with opened(source) as file:
        return request.proven(file, progress, str(Path(source).absolute()), None)


def load_text(
    text: str,
    target: Names | None = None,
    *,
    ignore: Names = (),
    missing: str | Sequence[str | float] = (),
    task: Task | None = None,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = no_progress,
    **reading: Any,
) -> Dataset:
    """Read cells pasted from a spreadsheet, or any table held as text."""
    options = options.changed(missing=options.missing + as_texts(missing), **reading | {"encoding": "utf-8-sig"})
    file = io.BytesIO(text.encode("utf-8-sig", errors="replace"))
    request = _Request("Pasted cells", options, _several(target), _several(ignore), task)
    return request.proven(file, progress, None, text)


def sheet_names(path: PathLike) -> tuple[str, ...]:
    """A workbook's sheets; none for another table."""
    with _table_file(path) as file:
        return workbooks.names_of_sheets(with_random_access(file), no_progress) if workbooks.is_workbook(file) else ()


def reread(data: Dataset, options: ReadOptions, progress: Progress = no_progress) -> Dataset:
    """Read the same source with other options, keeping the roles of the columns that are still there."""
    origin = data.origin
    if origin is None or not origin.can_be_read_again:
        raise Refusal(f"{data.name} did not come from a file, so it cannot be read again.")
    reshaping = ("sheet", "separator", "header", "encoding")
    if any(getattr(options, name) not in (None, getattr(origin.detected, name)) for name in reshaping):
        # What was chosen for single columns so far is for columns that may be gone.
        stale: dict[str, Any] = {
            name: {} for name in _BY_COLUMN if getattr(options, name) == getattr(origin.options, name)
        }
        options = replace(options, **stale)
    chosen = [name for name, reason in data.left_out.items() if reason == "chosen"]
    with opened(origin.path) if origin.path else io.BytesIO((origin.text or "").encode(errors="replace")) as file:
        request = _Request(data.name, options, data.targets, chosen, None, data)
        return request.proven(file, progress, origin.path, origin.text)


def apply_remedy(data: Dataset, remark: Remark, progress: Progress = no_progress) -> Dataset:
    """Do what one of `data.remarks` offers."""
    if options := options_to_reread(data, remark):
        return reread(data, options, progress)
    match remark.remedy.keywords:
        case {"missing_in": codes}:
            return with_missing_in(data, codes)
        case {"ignore": name}:
            return with_role(data, name, use=False)
    return without_rows_lacking_target(data) if remark.remedy.label else data


def options_to_reread(data: Dataset, remark: Remark) -> ReadOptions | None:
    """None if the remedy does not need the file."""
    keywords = remark.remedy.keywords
    if data.origin is None or not keywords.keys() & {"sheet", "label_in", "spelling", "skip_lines"}:
        return None
    return (AUTOMATIC if "sheet" in keywords else data.origin.options).changed(**keywords)


def read_new_rows(
    path: PathLike,
    kinds: Mapping[str, Kind],
    missing: Sequence[str],
    notations: Notations,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = no_progress,
) -> Reading:
    """A table's columns named in `kinds`, read as in training, and all of its cells as written."""
    purpose = Purpose(inputs=kinds, missing=missing, notations=notations)

    def attempt(file: BinaryIO, keywords: Mapping[str, Any]) -> int:
        return len(read_table(file, options.changed(**keywords), purpose, no_progress).table)

    with _table_file(path) as file, proving(file, options, attempt):
        return read_table(file, options, purpose, progress)


@contextmanager
def _table_file(source: PathLike) -> Iterator[BinaryIO]:
    if is_sample(source):
        write_csv(file := io.BytesIO(), load(source).table)
        yield file
    else:
        with opened(source) as inner:
            yield inner


@dataclass(frozen=True)
class _Request:
    """All that decides what becomes of a file."""

    name: str
    options: ReadOptions
    targets: Sequence[str]
    ignore: Sequence[str]
    task: Task | None
    earlier: Dataset | None = None
    """If the table was read before, the roles hold only as far as its columns are still there."""

    def proven(self, file: BinaryIO, progress: Progress, path: str | None, text: str | None) -> Dataset:
        """The data, or else a refusal whose remedies were tried."""

        def attempt(file: BinaryIO, keywords: Mapping[str, Any]) -> int:
            data = self._changed(**keywords)._read(file, no_progress)
            return int(data.has_target.sum()) * len(data.features)

        with proving(file, self.options, attempt):
            data = self._read(file, progress)
        return replace(data, origin=data.origin and replace(data.origin, path=path, text=text))

    def adjusted(self, sample: Dataset) -> Dataset:
        for code in self.options.missing:
            sample = with_missing_code(sample, code)
        if self.options.missing_in:
            sample = with_missing_in(sample, self.options.missing_in)
        for name, kind in self.options.kinds.items():
            sample = with_kind(sample, name, kind)
        if self.targets or self.task:
            sample = with_target(sample, self.targets or sample.targets, self.task)
        for name in self.ignore:
            sample = with_role(sample, name, use=False)
        return sample

    def _changed(self, target: str | None = None, task: Task | None = None, **reading: Any) -> "_Request":
        targets = self.targets if target is None else [target]
        return replace(self, options=self.options.changed(**reading), targets=targets, task=task or self.task)

    def _read(self, file: BinaryIO, progress: Progress) -> Dataset:
        purpose = Purpose(self.ignore, self.targets, self.task == "classification")
        reading = read_table(file, self.options, purpose, progress)
        table, origin, targets, ignore, task = reading.table, reading.origin, self.targets, self.ignore, self.task
        if self.earlier:
            targets = targets if all(name in table for name in targets) else ()
            is_alike = targets and all(table[name].kind == self.earlier.table[name].kind for name in targets)
            ignore, task = [name for name in ignore if name in table], self.earlier.task if is_alike else task
        # A column whose type the user chose is used, even if it looks like an id.
        forced = find_names(origin.options.kinds, table.names).values()
        targets = targets or [name for name, role in reading.roles.items() if role == "target" and name not in ignore]
        spoken_for = {*forced, *find_names(targets, table.names).values()} if reading.roles else set()
        ignore = [
            *ignore,
            *(name for name, role in reading.roles.items() if role == "unused" and name not in spoken_for),
        ]
        try:
            with naming_sheet(origin.detected.sheet, origin.sheets, self.options):
                return replace(make_dataset(self.name, table, targets, task, ignore, keep=forced), origin=origin)
        except Refusal as refusal:
            refusal.cause += f" {uncalculated_text(origin)}" if origin.uncalculated else ""
            raise


def from_arrays(x: Any, y: Any) -> Dataset:
    """Use every column of `x` to predict `y`: classes if it is whole numbers or text, and values if it is floats."""
    inputs = _input_columns(x)
    named = named_columns(y)
    if named is None:
        array = as_array(y)
        if array.ndim not in (1, 2) or not array.size:
            raise Refusal(f"y must be one value or one row for each row of x, not of the shape {array.shape}.")
        sources = [array] if array.ndim == 1 else list(array.T)
        lone_name = y.name if isinstance(getattr(y, "name", None), str) else "y"
        named = {lone_name if len(sources) == 1 else f"y{place}": each for place, each in enumerate(sources, 1)}
    names = unique_names([*(column.name for column in inputs), *named])[len(inputs) :]
    arrays = [as_array(source) for source in named.values()]
    # A pandas column of whole numbers turns into floats where it has gaps, but its own type still says what it is.
    own_type = getattr(getattr(y, "dtype", None), "kind", arrays[0].dtype.kind if arrays else "f")
    floats = own_type == "f" or (own_type == "O" and all(isinstance(cell, float) for cell in arrays[0].flat))
    task: Task = "regression" if floats or len(arrays) > 1 else "classification"
    targets = [
        typed_column(name, array, "number" if floats or array.dtype.kind in "iubf" else "category", cells.MISSING)
        for name, array in zip(names, arrays, strict=True)
    ]
    lengths = list(dict.fromkeys(len(column.values) for column in (*inputs, *targets)))
    if len(lengths) > 1:
        raise Refusal(f"x and y must have the same number of rows, but there are {lengths[0]:,} and {lengths[1]:,}.")
    data = Dataset("Arrays", Table((*inputs, *targets), cells.MISSING), tuple(names), task)
    return with_target(data, names, task)


def _input_columns(x: Any) -> Sequence[Column]:
    named = named_columns(x)
    if named is None:
        array = as_array(x)
        if not array.ndim or not array.size:
            raise Refusal(
                f"x must have a row for each example and a column for each input, not the shape {array.shape}."
            )
        limits.CELLS.check(array.size)
        array = array.reshape(len(array), -1)
        names = [f"x{place}" for place in range(1, array.shape[1] + 1)]
        if array.dtype.kind in "iufb":
            # A copy, so that later changes to x cannot reach the data; by columns, as they are read.
            return number_columns(names, array.astype(float, order="F"))
        named = dict(zip(names, array.T, strict=True))
    if not named:
        raise Refusal("x has no columns.")
    limits.CELLS.check(len(named) * len(as_array(next(iter(named.values()))).reshape(-1)))
    columns = []
    for name, source in named.items():
        is_category = str(getattr(source, "dtype", "")) == "category"
        column = typed_column(name, source, "category" if is_category else None, cells.MISSING)
        if column.kind == "text" or (column.kind == "date" and not holds_dates(column)):
            column = typed_column(name, column, "category", cells.MISSING, column.notation)
        columns.append(replace(column, values=column.values.copy()))
    return columns


def _several(names: Names | None) -> Sequence[str]:
    return [names] if isinstance(names, str) and names else list(() if names is None else names)


def read_any_target(path: str | None, text: str, options: ReadOptions, progress: Progress = no_progress) -> Dataset:
    """A file, or else pasted text. If the last column cannot be the target, the last one that can be is taken."""

    def read(target: str | None) -> Dataset:
        if path is None:
            return load_text(text, target, options=options, progress=progress)
        return load(path, target, options=options, progress=progress)

    try:
        data = read(None)
    except UnfitTarget as unfit:
        return read(unfit.instead)
    is_like_names = len(data.classes) > max(len(data.table) / 2, MOST_NUMBERED_CLASSES)
    return read(data.features[-1]) if is_like_names and len(data.features) > 1 else data
