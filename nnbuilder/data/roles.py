"""Which columns are the target, the inputs or left out: the defaults, and pure edits of them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnbuilder import limits
from nnbuilder.data import cells
from nnbuilder.data.arrays import typed_column
from nnbuilder.data.dataset import Dataset, Task, image_side
from nnbuilder.data.dates import holds_dates
from nnbuilder.data.ids import name_words
from nnbuilder.data.left_out import ID_NAME, REASONS, Reason, is_index, reason_to_leave_out
from nnbuilder.data.options import OTHER_SEPARATOR, ReadOptions, for_columns
from nnbuilder.data.reader.columns import with_missing
from nnbuilder.data.reader.text_column import spelled
from nnbuilder.data.remarks import keeping_labels
from nnbuilder.data.table import Column, Kind, Notation, Table, find_name, find_names
from nnbuilder.errors import Refusal, Remedy

MOST_NUMBERED_CLASSES = 20
AS_VALUES = Remedy("Predict numbers", {"task": "regression"})
_CLASS_NAME = re.compile(r"(.* )?(class|label|category|digit)( id)?")


class UnfitTarget(Refusal):
    """The last column cannot be the target. Loading with `instead` as the target may work."""

    def __init__(self, refusal: Refusal, instead: str) -> None:
        super().__init__(
            refusal.cause, Remedy(f"Predict {cells.quoted(instead)}", {"target": instead}), *refusal.remedies
        )
        self.instead = instead


def make_dataset(
    name: str,
    table: Table,
    target: str | Sequence[str] | None,
    task: Task | None,
    ignore: Sequence[str],
    keep: Iterable[str],
) -> Dataset:
    """Give a table its default roles. The target is the last column that is not ignored."""
    chosen: dict[str, Reason] = dict.fromkeys(find_names(ignore, table.names).values(), "chosen")
    if len(table.columns) < 2:
        raise Refusal("The table has only one column, and learning needs an input and a target.", OTHER_SEPARATOR)
    if target is None or not len(target):
        table, targets, task = _default_target(table, task, chosen)
    else:
        table, targets, task = _settle_target(table, target, task)
    if both := [name for name in targets if name in chosen]:
        raise Refusal(f'"{both[0]}" cannot be both the target and left out.')
    left_out = _left_out(table, targets, chosen)
    for kept in keep:
        if _is_usable(table[kept]) and left_out.get(kept) not in ("chosen", "empty"):
            left_out.pop(kept, None)
    data = Dataset(name, table, targets, task, left_out)
    if len(left_out) + len(targets) == len(table.columns):
        reasons = "; ".join(f"{cells.quoted(name)}: {reason}" for name, reason in list(data.ignored.items())[:10])
        usable = [name for name, why in left_out.items() if why not in ("chosen", "empty", "constant")][:2]
        kinds = {name: table[name].kind if _is_usable(table[name]) else "category" for name in usable}
        raise Refusal(
            f"No column is left to learn from ({reasons or 'all are targets'}).",
            *(Remedy(f"Use {cells.quoted(name)} anyway", {"kinds": {name: kind}}) for name, kind in kinds.items()),
        )
    return data


def with_target(data: Dataset, names: str | Sequence[str], task: Task | None = None) -> Dataset:
    """Predict other columns, or the same in another way. A former target becomes an input, if it can be one."""
    table, targets, task = _settle_target(data.table, names, task)
    # Free text was made a category to serve as the target, and is free text again.
    labelled = [table[name] for name in data.targets if name not in targets and table[name].kind == "category"]
    table = table.with_columns(
        [replace(each, kind="text") for each in labelled if spelled(each).kind(table.missing) == "text"]
    )
    former = {name: reason_to_leave_out(table[name]) for name in data.targets}
    left_out = {name: reason for name, reason in {**data.left_out, **former}.items() if reason and name not in targets}
    spare = tuple(name for name in data.spare if name not in targets)
    return replace(data, table=table, targets=targets, task=task, left_out=left_out, spare=spare)


def with_role(data: Dataset, name: str, use: bool) -> Dataset:
    """Use a column as an input, or leave it out. Free text is used as a category."""
    name = find_name(name, data.table.names)
    if name in data.targets:
        raise Refusal(f'"{name}" is the target. Choose another target first.')
    if not use:
        spare = tuple(other for other in data.spare if other != name)
        return replace(data, left_out={name: "chosen", **data.left_out}, spare=spare)
    if data.table[name].is_missing.all():
        raise Refusal(f'"{name}" has no values, so there is nothing to learn from it.')
    if (column := data.table[name]).kind in ("text", "date") or data.left_out.get(name) == "dates":
        data = with_kind(
            data, name, "date" if column.kind != "text" and holds_dates(column.as_category) else "category"
        )
    return replace(data, left_out={other: reason for other, reason in data.left_out.items() if other != name})


def with_kind(data: Dataset, name: str, kind: Kind) -> Dataset:
    """Read a column as another kind. Text is left out; a target's kind decides the task."""
    name = find_name(name, data.table.names)
    ReadOptions(kinds={name: kind})
    before = data.table[name]
    column = typed_column(name, before, kind, data.table.missing, before.notation)
    if kind == "date" and not holds_dates(column):
        raise Refusal(f"{cells.quoted(name)} does not hold dates or times that can be read.")
    if kind == "category":
        limits.NEURONS.check(len(column.labels))
    data = replace(data, table=data.table.with_columns([column]))
    if data.origin:
        data = _remember(data, kinds={**data.origin.options.kinds, name: kind})
    if name in data.targets:
        return with_target(data, data.targets, "regression" if kind == "number" else "classification")
    left_out = dict(data.left_out)
    if kind == "text":
        left_out[name] = reason_to_leave_out(column) or "chosen"
    elif (before.kind in ("text", "date") or kind == "date") and left_out.get(name) != "chosen":
        left_out.pop(name, None)
    return replace(data, left_out=left_out)


def with_missing_code(data: Dataset, code: str) -> Dataset:
    """Treat a spelling or a number as a missing cell, in every column."""
    code = cells.trim(code)
    spellings = {code} | {repr(number) for number in cells.numeric_codes([code])}
    for column in data.table.columns:
        spellings.update(label for label in column.labels if label.casefold() == code.casefold())
    missing = tuple(dict.fromkeys([*data.table.missing, *sorted(spellings)]))
    if data.origin:
        data = _remember(data, missing=(*data.origin.options.missing, code))
    columns = [_blanking(column, spellings, column.notation) for column in data.table.columns]
    return _with_gaps(replace(data, table=replace(data.table, missing=missing)), columns)


def with_missing_in(data: Dataset, codes: Mapping[str, Sequence[str]]) -> Dataset:
    """Treat spellings or numbers as missing cells, each in its own column only."""
    columns = {data.table[name]: own for name, own in for_columns(codes, data.table.names).items()}
    if data.origin:
        data = _remember(data, missing_in=data.origin.options.changed(missing_in=codes).missing_in)
    return _with_gaps(data, [_blanking(each, (), with_missing(each.notation, own)) for each, own in columns.items()])


def _blanking(column: Column, missing: Collection[str], notation: Notation) -> Column:
    blanked = typed_column(column.name, column, column.kind, missing, notation, is_settled=True)
    return blanked if blanked.notation == notation else replace(blanked, notation=notation)


def _with_gaps(data: Dataset, columns: Sequence[Column]) -> Dataset:
    emptied: dict[str, Reason] = {column.name: "empty" for column in columns if column.is_missing.all()}
    data = replace(data, table=data.table.with_columns(columns), left_out={**data.left_out, **emptied})
    return with_target(data, data.targets, data.task)


def _is_usable(column: Column) -> bool:
    return holds_dates(column) if column.kind == "date" else column.kind != "text"


def without_rows_lacking_target(data: Dataset) -> Dataset:
    columns = tuple(replace(column, values=column.values[data.has_target]) for column in data.table.columns)
    return replace(data, table=replace(data.table, columns=columns))


def _left_out(table: Table, targets: Sequence[str], chosen: Mapping[str, Reason]) -> dict[str, Reason]:
    others = [column for column in table.columns if column.name not in targets]
    reasons = {column.name: chosen.get(column.name) or reason_to_leave_out(column) for column in others}
    first, has_header = table.columns[0], any(not re.fullmatch(r"column\d+", name) for name in table.names)
    if reasons.get(first.name, "chosen") != "chosen" and is_index(first, has_header):
        reasons[first.name] = "row_numbers"
    pixels = [column for column in others if reasons[column.name] in (None, "constant")]
    # An image keeps its constant pixels, and a lone column that counts 1, 2, 3 is the x of a curve.
    kept = "constant" if image_side(pixels) else "row_numbers" if all(reasons.values()) else None
    if kept == "row_numbers":
        ids = {name for name in reasons if ID_NAME.fullmatch(name.lower()) and len(others) > 1}
        return {name: why for name, why in reasons.items() if why and (why != kept or name in ids)}
    return {name: reason for name, reason in reasons.items() if reason and reason != kept}


def _default_target(table: Table, task: Task | None, unused: Collection[str]) -> tuple[Table, tuple[str, ...], Task]:
    last, *others = [column for column in reversed(table.columns) if column.name not in unused] or table.columns
    try:
        reason = reason_to_leave_out(last)
        # Row numbers under an ordinary name may well be the y of a straight line.
        if reason and (reason in ("dates", "all_different") or (reason == "row_numbers" and len(others) > 1)):
            raise Refusal(f'The last column, "{last.name}", holds {REASONS[reason]}.')
        return _settle_target(table, last.name, task)
    except Refusal as refusal:
        if instead := next((column.name for column in others if not reason_to_leave_out(column)), None):
            raise UnfitTarget(refusal, instead) from refusal
        raise


def _settle_target(table: Table, names: str | Sequence[str], task: Task | None) -> tuple[Table, tuple[str, ...], Task]:
    targets = tuple(dict.fromkeys(find_names([names] if isinstance(names, str) else names, table.names).values()))
    if not targets:
        raise Refusal("Choose at least one target column.")
    if task not in (None, "classification", "regression"):
        raise Refusal(f'The task must be classification or regression, not "{task}".')
    columns = [_undated(table[name], table.missing) for name in targets]
    if np.any([column.is_missing for column in columns], axis=0).all():
        raise Refusal(f"No row has a value for the target {', '.join(map(cells.quoted, targets))}.")
    task = task or ("classification" if len(columns) == 1 and _holds_classes(columns[0]) else "regression")
    if task == "regression":
        columns = [_regression_target(column, table.missing) for column in columns]
    elif len(columns) > 1:
        raise Refusal("Classification takes one target column.", AS_VALUES)
    else:
        columns = [_class_target(columns[0], table.missing)]
    return table.with_columns(columns), targets, task


def _undated(column: Column, missing: Sequence[str]) -> Column:
    """As a target, a date that is written as a number is that number."""
    is_numbered = column.kind == "date" and all(map(cells.is_plain_number, column.labels))
    return typed_column(column.name, column, "number", missing, column.notation) if is_numbered else column


def _holds_classes(column: Column) -> bool:
    if column.kind != "number" or column.notation.unit:
        return column.kind != "number"
    values = column.values[~column.is_missing]
    if len(np.unique(values[:5000])) > limits.CLASSES.most:
        return False
    levels = np.unique(values)
    if len(levels) <= 2:
        return True
    if np.any(levels != np.round(levels)):
        return False
    if _CLASS_NAME.fullmatch(name_words(column.name)) and len(levels) <= len(values) / 2:
        return True
    close = len(levels) <= 5 or float(levels[-1]) - float(levels[0]) < 2 * len(levels)
    return close and len(levels) <= min(MOST_NUMBERED_CLASSES, len(values) / 3)


def _regression_target(column: Column, missing: Sequence[str]) -> Column:
    text = spelled(column).with_unit(missing).bare if column.labels else ()
    if word := next((label for label in text if not cells.is_number(label)), None):
        raise Refusal(
            f'Regression needs numbers, but the target "{column.name}" holds {cells.quoted(word)}.',
            Remedy("Predict it as classes", {"task": "classification"}),
        )
    column = (
        column if column.kind == "number" else typed_column(column.name, column, "number", missing, column.notation)
    )
    if np.nanmin(column.values) == np.nanmax(column.values):
        raise Refusal(f'The target "{column.name}" has {REASONS["constant"]}.')
    return column


def _class_target(column: Column, missing: Sequence[str]) -> Column:
    remedies = [AS_VALUES] if column.kind == "number" else []
    present = column.values[~column.is_missing]
    count = len(np.unique(present)) if column.kind == "number" else len(column.labels)
    if column.kind in ("text", "date") and count <= 10 * limits.CLASSES.most:
        column = typed_column(column.name, column, "category", missing, column.notation)
        count = len(column.labels)
    if count > limits.CLASSES.most:
        raise Refusal(
            f'The limit is {limits.CLASSES.most:,} classes, and the target "{column.name}" has {count:,}.', *remedies
        )
    if count == 1:
        only = cells.quoted(column.as_category.labels[0])
        raise Refusal(
            f'The target "{column.name}" has only one class, {only}, so there is nothing to tell apart. '
            "It needs rows of another class.",
            *keeping_labels(column),
        )
    if count == len(present) > 10:
        raise Refusal(
            f'The target "{column.name}" has {REASONS["all_different"]}, so no class can be learned.', *remedies
        )
    return column.as_written() if column.kind == "number" and column.respelled else column


def _remember(data: Dataset, **changes: Any) -> Dataset:
    """Note a correction among the options, so that it survives reading the file again."""
    if data.origin is None:
        return data
    options, detected = replace(data.origin.options, **changes), replace(data.origin.detected, **changes)
    return replace(data, origin=replace(data.origin, options=options, detected=detected))
