"""What the columns do: which add almost nothing, how the answer responds to one, and how each pushes one answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nnbuilder.data.splits import spread_over
from nnbuilder.data.table import Column, Table
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.axis import Axis, axis_of
from nnbuilder.model.inputs import encode, encode_with, readers_of
from nnbuilder.model.model import Model
from nnbuilder.results.case import Case

IDLE_SHARE, LOSS_SHARE, LEAST_LOSS = 0.05, 0.1, 0.02
RESPONDING_ROWS = 300
MOST_PLACES, MOST_CATEGORIES = 25, 10
MOST_ORDERS, ORDERED_CELLS = 100, 400_000


def idle_columns(rises: Mapping[str, float], loss: float) -> tuple[str, ...]:
    """The least important, whose rises together are small beside the others' and beside the loss itself."""
    names = sorted(rises, key=rises.__getitem__)
    totals = np.nan_to_num([rises[name] for name in names]).clip(0).cumsum()
    limit = min(IDLE_SHARE * totals[-1], LOSS_SHARE * max(loss, LEAST_LOSS))
    return tuple(name for name, total in zip(names[:-1], totals, strict=False) if total < limit)


@dataclass(frozen=True, eq=False)
class Response:
    axis: Axis
    places: Array
    means: Array
    """For each place, the mean probability of each class, or the mean of each target."""
    liveliest: int
    """The class that responds most. Of two it is the second, and of targets the first."""


def response_to(case: Case, name: str, progress: Progress = no_progress) -> Response:
    """The mean answer for some of the rows, when all are given one value of this column, and then the next."""
    table, model = case.data.table, case.model
    rows = case.rows[spread_over(len(case.rows), RESPONDING_ROWS)]
    axis = axis_of(case.data, name, seen := case.some_rows(5_000))
    places = _places(axis, axis.places(table, seen))
    x, evaluator = encode(model.inputs, table, rows), Evaluator.of(model.network)
    means: list[Array] = []
    readers = readers_of(model.inputs)[name]
    for place in places:
        progress(len(means) / len(places))
        x[:, list(readers)] = encode_with(list(readers.values()), table, rows, axis.cells(np.full(len(rows), place)))
        with np.errstate(all="ignore"):
            means.append(model.decode(evaluator.outputs(x)).mean(0))
    by_place, classes = np.reshape(means, (len(places), len(case.output.node_names))), len(model.classes)
    liveliest = int(np.ptp(by_place, 0).argmax()) if classes > 2 and len(places) else int(classes == 2)
    return Response(axis, places, by_place, liveliest)


def _places(axis: Axis, seen: Array) -> Array:
    """Only where the table has rows: beyond them, the answer is a guess."""
    seen = seen[(seen >= axis.low) & (seen <= axis.high)]
    values, counts = np.unique(seen, return_counts=True)
    if axis.categories:
        return np.sort(values[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
    if len(values) <= MOST_PLACES:
        return values
    return np.linspace(np.quantile(seen, 0.005), np.quantile(seen, 0.995), MOST_PLACES)


@dataclass(frozen=True)
class Pushes:
    typical: float
    by_column: dict[str, float]
    """The largest first. With `typical` they add up to the answer."""


def pushes_of(model: Model, typical: Table, row: Table, index: int, progress: Progress = no_progress) -> Pushes:
    """Shapley values for the class or target at `index`: from the typical row to this one, a cell at a time.

    A column's push is the step that it makes, averaged over the orders in which the cells can be changed.
    """
    pairs = {name: _pair(typical[name], row[name]) for name in model.kinds}
    names = [name for name, pair in pairs.items() if pair.text(0) != pair.text(1)]
    count = min(max(ORDERED_CELLS // ((len(names) + 1) * len(pairs)), 1), MOST_ORDERS)
    # Each order is also taken backward, which is exact for columns that work together only in pairs.
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(len(names)), (count, 1)), axis=1)
    turns = np.vstack([turns, len(names) - 1 - turns])
    is_changed = (turns[:, None, :] < np.arange(len(names) + 1)[:, None]).reshape(2 * count * (len(names) + 1), -1)
    picks = dict(zip(names, is_changed.T.astype(np.intp), strict=True))
    same = np.zeros(len(is_changed), np.intp)
    table = Table(tuple(replace(pair, values=pair.values[picks.get(name, same)]) for name, pair in pairs.items()))
    with np.errstate(all="ignore"):
        outputs = Evaluator.of(model.network).outputs(encode(model.inputs, table, slice(None)), progress)
        answers = model.decode(outputs)[:, index].reshape(2 * count, -1)
        steps = np.take_along_axis(np.diff(answers), turns, axis=1).mean(0)
    pushes = sorted(zip(names, steps.tolist(), strict=True), key=lambda pair: -abs(pair[1]))
    return Pushes(float(answers[0, 0]), dict(pushes))


def _pair(first: Column, second: Column) -> Column:
    """The first cell of each."""
    if first.kind == "number" and second.kind == "number":
        return replace(first, values=np.array([first.values[0], second.values[0]]))
    texts = [each.text(0) for each in (first, second)]
    labels = tuple(dict.fromkeys(filter(None, texts)))
    codes = np.array([labels.index(text) if text else -1 for text in texts], np.int32)
    return Column(first.name, second.kind, codes, labels)
