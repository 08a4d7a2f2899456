"""Whether the data needs hidden layers at all."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nnbuilder.boundary.drawing import Point
from nnbuilder.boundary.geometry import clipped
from nnbuilder.boundary.linear import good_boundary, leads, separate
from nnbuilder.data.cells import quoted
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.examples import FARTHEST, tame
from nnbuilder.model.inputs import Input, encode
from nnbuilder.model.outputs import output_for
from nnbuilder.model.scores import r_squared, rare_class

BLOCK_VALUES = 8_000_000
MOST_BLOCK_ROWS = 20_000
NEARLY_ALL = 0.85
"""From this share up, what a flat boundary misses may well be noise."""


@dataclass(frozen=True, eq=False)
class Separability:
    """Its `str` is the sentence for the user."""

    sentence: str
    separable: bool | None = None
    """None for regression, and where the question is empty or was too large to settle."""
    score: float | None = None
    """The share of the rows that the boundary gets right; for regression, the R² of a straight fit."""
    weights: Array | None = None
    """The boundary, in the inputs' own units: a column for each class among the rows, the biases last."""

    def __str__(self) -> str:
        return self.sentence

    def lines(self, low: Point, high: Point) -> list[tuple[Point, Point]]:
        """For two inputs, the straight pieces of the boundary within the rectangle from `low` to `high`."""
        if self.weights is None or len(self.weights) != 3:
            return []
        size = np.subtract(high, low)
        sums = np.column_stack([self.weights[:2].T * size, np.append(low, 1) @ self.weights])
        pieces = []
        for one, other in combinations(range(len(sums)), 2):
            limits = sums[one] - np.delete(sums, [one, other], 0)
            if (ends := clipped(sums[one] - sums[other], limits)) is not None:
                (x1, y1), (x2, y2) = (ends * size + low).tolist()
                pieces.append(((x1, y1), (x2, y2)))
        return pieces


def verdict(
    data: Dataset, inputs: Sequence[Input | None], rows: Rows, progress: Progress = no_progress
) -> Separability:
    """Whether a network with these inputs and no hidden layer can fit `rows`, which are the training rows."""
    nodes = [node for node in inputs if node]
    if not nodes or not len(rows):
        return Separability("")
    size = int(np.clip(BLOCK_VALUES // max(len(nodes), 10 * len(data.classes)), 500, MOST_BLOCK_ROWS))
    # Each block is a fair sample, however the table is sorted, and the first is the one to fit on.
    shuffled = rows if len(rows) <= size else np.random.default_rng(0).permutation(rows)
    blocks = _Blocks(data, nodes, np.array_split(shuffled, -(-len(rows) // size)), progress)
    return _for_classes(blocks, rows) if data.classes else _for_values(blocks, rows)


@dataclass(eq=False)
class _Blocks:
    data: Dataset
    nodes: list[Input]
    parts: list[Rows]
    progress: Progress
    done: float = 0.0

    def __iter__(self) -> Iterator[tuple[Array, Rows]]:
        for rows in map(np.sort, self.parts):
            self.tick(0)
            yield encode(self.nodes, self.data.table, rows).clip(-FARTHEST, FARTHEST), rows

    def tick(self, fraction: float) -> None:
        """How many passes it will take is not known, so progress only creeps toward the end."""
        self.done += (1 - self.done) / 100
        self.progress(self.done)

    @property
    def shape(self) -> str:
        """What a flat boundary is called among these inputs."""
        names = {1: "threshold", 2: "line", 3: "plane"} if all(node.is_plain for node in self.nodes) else {}
        return names.get(len(self.nodes), "flat boundary")


def _for_classes(blocks: _Blocks, rows: Rows) -> Separability:
    codes = blocks.data.class_codes
    present = np.bincount(codes[rows]) > 0
    classes, renumbered = int(present.sum()), np.cumsum(present) - 1
    if classes < 2:
        return Separability("Every training row has the same class, so there is nothing to separate.")

    def labelled() -> Iterator[tuple[Array, Array]]:
        return ((x, renumbered[codes[part]]) for x, part in blocks)

    weights = good_boundary(*next(labelled()), classes, blocks.tick)
    found = separate(labelled, weights, blocks.tick)
    missed = np.zeros(classes, np.intp)
    for x, wanted in labelled() if found.weights is None else ():
        missed += np.bincount(wanted[leads(x, wanted, weights)[0] <= 0], minlength=classes)
    weights, wrong = weights if found.weights is None else found.weights, int(missed.sum())
    means, scales = np.array([node.scaling for node in blocks.nodes]).T
    raw = np.vstack([weights[:-1] / scales[:, None], weights[-1] - (means / scales) @ weights[:-1]])
    sentence = _sentence(blocks.shape, classes, found.exists, wrong, len(rows))
    if wrong and (rare := rare_class(counts := np.bincount(renumbered[codes[rows]]))) is not None:
        name, recall = blocks.data.classes[np.flatnonzero(present)[rare]], 1 - missed[rare] / counts[rare]
        finds = f"finds {math.floor(100 * recall)}% of the rare class {quoted(name)}"
        sentence = f"With no hidden layer, the best fit found {finds}. {_advice(recall)}"
    return Separability(sentence, found.exists, 1 - wrong / len(rows), raw)


def _sentence(shape: str, classes: int, separable: bool | None, wrong: int, rows: int) -> str:
    share = 1 - wrong / rows
    gets = f"all but {wrong:,}" if share >= 0.995 else f"{share:.0%}"
    many = {"line": "straight lines", "flat boundary": "flat boundaries"}.get(shape, f"{shape}s")
    if separable:
        subject = f"One {shape} separates" if classes == 2 else f"{many.capitalize()} separate"
        return f"{subject} every training row, so no hidden layer is needed."
    if separable is None:
        best = f"One {shape} gets" if classes == 2 else f"{many.capitalize()} get"
        return f"{best} {gets} of the training rows. The table is too large to tell whether a perfect fit exists."
    if classes == 2:
        facts = f"No {shape} separates every training row; one {shape} gets {gets}."
    else:
        facts = f"No {many} separate every training row; the best found get {gets}."
    return f"{facts} {_advice(share)}"


def _advice(score: float) -> str:
    return "Hidden layers help only if the rest is not noise." if score >= NEARLY_ALL else "Hidden layers may help."


def _for_values(blocks: _Blocks, rows: Rows) -> Separability:
    data = blocks.data
    output = output_for(data, rows)
    y = np.zeros((len(data.table), len(data.targets)), np.float32)
    y[rows] = output.encode(data, rows, len(data.targets)).clip(-FARTHEST, FARTHEST)
    tame(y, y[rows])
    x, first = next(iter(blocks))
    weights = np.linalg.lstsq(x, y[first])[0]
    pairs = [(x @ weights, y[part]) for x, part in blocks]
    fitted, wanted = map(np.concatenate, zip(*pairs, strict=True))
    if not np.ptp(wanted, axis=0).any():
        return Separability("Every training row has the same target value, so there is nothing to fit.")
    score = max(float(r_squared(fitted, wanted)), 0.0)
    shape = {"threshold": "A straight line", "line": "A flat plane"}.get(blocks.shape, "A straight fit")
    if score > 1 - 1e-9:
        return Separability(f"{shape} passes through every training row, so no hidden layer is needed.", None, score)
    return Separability(
        f"{shape} reaches R² {min(score, 0.999):.3f} on the training rows. {_advice(score)}", None, score
    )
