"""The part of an ONNX graph that turns a table's raw columns into the values of the input nodes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from nnbuilder.data import cells
from nnbuilder.data.table import PLAIN, Column, Notations, Table
from nnbuilder.engine.calls import Array
from nnbuilder.formats.export.formulas import Operator, RawInputs
from nnbuilder.model.inputs import (
    CYCLES,
    CategoryInput,
    DateInput,
    Input,
    NumberInput,
    PieceInput,
    ProductInput,
    SineInput,
    SquareInput,
    ThresholdInput,
    kinds_of,
)

INT64, DOUBLE = 7, 11
"""ONNX's numbers for these types."""
DAYS_BEFORE_1970 = 719_468
"""From 1 March of the year 0, so that leap days end a year."""
DAYS_IN_400_YEARS = 146_097

Part = tuple[list[int], str]
"""Some nodes' places, and a matrix of their values."""


def encoded_columns(op: Operator, nodes: Sequence[Input], missing: Sequence[str], notations: Notations) -> str:
    """A double matrix with a column for each node. The graph's inputs are named as the columns are."""
    absent = {name: notations.get(name, PLAIN).absent(missing) for name in kinds_of(nodes)}
    by_column: dict[str, list[int]] = {}
    numbers = {}
    for place, node in enumerate(nodes):
        if isinstance(node, CategoryInput | DateInput):
            by_column.setdefault(node.column, []).append(place)
        else:
            numbers[place] = node
    parts = list(_numbers(op, numbers, absent)) if numbers else []
    for name, places in by_column.items():
        categories = [node for place in places if isinstance(node := nodes[place], CategoryInput)]
        dates = [node for place in places if isinstance(node := nodes[place], DateInput)]
        parts.append((places, _categories(op, categories, absent[name]) if categories else _dates(op, dates)))
    order = np.argsort([place for places, _ in parts for place in places])
    x = op("Gather", op("Concat", *(values for _, values in parts), axis=1), order, axis=1)
    raw = RawInputs.of(nodes)
    return op("Div", op("Sub", op("Min", op("Max", x, raw.low), raw.high), raw.mean), raw.scale)


def _numbers(op: Operator, nodes: Mapping[int, Input], absent: Mapping[str, Sequence[str]]) -> Iterator[Part]:
    """All the nodes of one kind are worked out together, so that 784 pixels need no more operators than two."""
    names = {name: place for place, name in enumerate(kinds_of(nodes.values()))}
    table = op("Concat", *names, axis=1)
    codes = [set(cells.numeric_codes(absent[name])) for name in names]
    for code in sorted(set().union(*codes)):
        is_code = op("And", op("Equal", table, np.array(code)), np.array([code in each for each in codes]))
        table = op("Where", is_code, np.array(np.nan), table)

    def filled(pairs: Sequence[tuple[str, float]]) -> str:
        x = op("Gather", table, np.array([names[name] for name, _ in pairs]), axis=1)
        return op("Where", op("IsNaN", x), np.array([fill for _, fill in pairs], float), x)

    for kind in NumberInput, PieceInput, SquareInput, SineInput, ProductInput, ThresholdInput:
        if not (alike := {place: node for place, node in nodes.items() if isinstance(node, kind)}):
            continue
        x = filled([(node.column, node.fill) for node in alike.values()])
        if products := [(node.other, node.other_fill) for node in alike.values() if isinstance(node, ProductInput)]:
            x = op("Mul", x, filled(products))
        elif aboves := [node.above for node in alike.values() if isinstance(node, ThresholdInput)]:
            x = op("Cast", op("Greater", x, np.array(aboves, float)), to=DOUBLE)
        yield list(alike), op("Mul", x, x) if kind is SquareInput else op("Sin", x) if kind is SineInput else x


def _categories(op: Operator, nodes: Sequence[CategoryInput], absent: Sequence[str]) -> str:
    """ONNX cannot fold letter case without a locale, so the graph lists the spellings of each label."""
    name = nodes[0].column
    labels = [label for node in nodes for label in (node.value, node.otherwise) if label is not None]
    written = dict.fromkeys(each for label in labels for each in _spellings(label))
    spellings = [each for each in written if each not in absent]
    # The rows that the nodes are tried on: each spelling, a missing cell, and a label that is like no other.
    codes = np.array([*range(len(spellings)), -1, len(spellings)], np.int32)
    table = Table((Column(name, "category", codes, (*spellings, "?" * (2 + max(map(len, labels), default=0)))),))
    # A node gives what it gives for an unknown label, except on the few spellings that it knows.
    unknown, meanings = [], [list[tuple[int, float]]() for _ in codes]
    for place, node in enumerate(nodes):
        values = node.raw(table, slice(None))
        unknown.append(values[-1])
        for row in np.flatnonzero(values != values[-1]).tolist():
            meanings[row].append((place, values[row] - values[-1]))
    keys = {cell: row for row, each in enumerate(spellings) if meanings[row] for cell in _padded(each)}
    keys |= {cell: len(spellings) for each in absent for cell in _padded(each)}
    found = op(
        "LabelEncoder", name, keys_strings=list(keys), values_int64s=list(keys.values()), default_int64=len(codes) - 1
    )
    x: str | Array = np.array(unknown)
    for turn in range(max(1, *map(len, meanings))):
        places, steps = np.array([each[turn] if turn < len(each) else (-1, 0) for each in meanings], float).T
        is_own = op("Equal", op("Gather", places.astype(np.int64), found), np.arange(len(nodes)))
        x = op("Add", x, op("Mul", op("Cast", is_own, to=DOUBLE), op("Gather", steps, found)))
    return str(x)


def _spellings(label: str) -> Iterator[str]:
    key = cells.loose_key(label)
    forms = [label, cells.exact_key(label), label.removesuffix("."), f"{label}."]
    if cells.is_plain_number(key):
        forms += [key, *(key.zfill(width) for width in range(2, 6)), *(key + end for end in ("0", ".0", ".00"))]
        forms += {"1": ["true"], "0": ["false"]}.get(key, [])
    for form in forms:
        yield from (form, form.lower(), form.upper(), form.title(), form.capitalize())
    if len(label) <= 4:
        yield from map("".join, product(*((letter.lower(), letter.upper()) for letter in label)))


def _padded(cell: str) -> tuple[str, ...]:
    return cell, f" {cell}", f"{cell} ", f" {cell} "


def _dates(op: Operator, nodes: Sequence[DateInput]) -> str:
    """Each node's value is looked up by the hour, the weekday or the day of the calendar's 400-year cycle."""
    is_missing = op("IsNaN", nodes[0].column)
    since_0 = op("Add", op("Where", is_missing, np.array(0.0), nodes[0].column), np.array(DAYS_BEFORE_1970 * 86_400.0))
    hours = op("Div", op("Cast", since_0, to=INT64), np.array(3600))
    days = op("Div", hours, np.array(24))

    def over(dividend: str, divisor: int) -> str:
        return op("Div", dividend, np.array(divisor))

    # Howard Hinnant's civil_from_days.
    day = op("Mod", days, np.array(DAYS_IN_400_YEARS))
    years = over(op("Sub", op("Add", op("Sub", day, over(day, 1460)), over(day, 36_524)), over(day, 146_096)), 365)
    day = op("Sub", day, op("Sub", op("Add", op("Mul", years, np.array(365)), over(years, 4)), over(years, 100)))
    since_march = over(op("Add", op("Mul", day, np.array(5)), np.array(2)), 153)
    # Day 0 is a Wednesday, and March is month 2.
    counts = {"hour": hours, "weekday": op("Add", days, np.array(2)), "month": op("Add", since_march, np.array(2))}
    waves = [
        op("Gather", node.at(np.arange(CYCLES[node.part])), op("Mod", counts[node.part], np.array(CYCLES[node.part])))
        for node in nodes
    ]
    return op("Where", is_missing, np.array(0.0), op("Concat", *waves, axis=1))
