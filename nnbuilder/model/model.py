"""A network that knows its columns, and so predicts from raw rows."""

import codecs
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import UNSET, structs

from nnbuilder.data.arrays import as_array, as_table, has_codes, named_columns
from nnbuilder.data.options import AUTOMATIC, ReadOptions
from nnbuilder.data.remarks import about_sheet
from nnbuilder.data.splitting.joining import read_beside
from nnbuilder.data.table import Kind, Notations, Table
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator
from nnbuilder.engine.network import Network
from nnbuilder.engine.threads import threads_for
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.files import PathLike, reading, writing
from nnbuilder.model.doubts import PredictionWarning, find_doubts, usual_ranges
from nnbuilder.model.inputs import CategoryInput, Input, NumberInput, encode, kinds_of
from nnbuilder.model.labelled import Labelled, may_tie_rows
from nnbuilder.model.outputs import Classes, Output, Target, Values, winners
from nnbuilder.model.scores import Report, Score
from nnbuilder.model.weights_file import decode_weights, encode_weights

if TYPE_CHECKING:
    from nnbuilder.data.reader.read import Reading

ENCODED_AT_A_TIME = 2**17

Job = tuple[int, Callable[[slice], Array]]
"""How many rows there are, and how to get the output layer's values for some of them."""


@dataclass(frozen=True, eq=False)
class Model:
    """On the canvas, nodes may be unbound: an input is then None, and `output` is None or names too few nodes."""

    network: Network = field(repr=False)
    inputs: tuple[Input | None, ...] = field(repr=False)
    output: Output | None
    missing: tuple[str, ...] = field(default=("",), repr=False)
    notations: Notations = field(default_factory=dict, repr=False)
    """How the columns were written in training, where that is not plain."""
    report: Report | None = None
    """How it did, for a model that comes straight from `train`."""
    offered: tuple[str, ...] = field(default=(), repr=False)
    """If it does without some of the columns that it was offered: all of them. Rows without names may have these."""

    @classmethod
    def of(cls, network: Network, inputs: Sequence[Input | None], output: Output | None, table: Table) -> "Model":
        """A model that reads new rows as this table was read."""
        return cls(network, tuple(inputs), output, table.missing, table.notations)

    @property
    def layers(self) -> tuple[int, ...]:
        return self.network.sizes

    @property
    def parameters(self) -> int:
        return self.network.parameters

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return kinds_of(self.inputs)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads, in the order in which `predict` expects rows without names."""
        return tuple(self.kinds)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.output.classes if isinstance(self.output, Classes) else ()

    @property
    def is_bound(self) -> bool:
        """Every node stands for something, so the model can predict."""
        return bool(self.inputs) and all(self.inputs) and self.output is not None and self.output.fits(self.layers[-1])

    @property
    def own_notations(self) -> Notations:
        """Those of the columns that it reads or predicts."""
        names = (*self.kinds, *(self.output.names if self.output else ()))
        return {name: self.notations[name] for name in names if name in self.notations}

    def with_network(self, network: Network) -> "Model":
        return replace(self, network=network, report=None)

    def predict(self, rows: Any) -> Array:
        """Labels or values, from an array, a list of rows, a data frame, a mapping of columns or a data set."""
        outputs = self._outputs_with_warnings(rows)
        if isinstance(self.output, Classes):
            labels = [int(name) for name in self.classes] if self.output.integers else self.classes
            predictions: Array = np.array(labels)[self.output.decide(outputs)]
            return predictions
        values = self.decode(outputs)
        return values[:, 0] if values.shape[1] == 1 else values

    def predict_proba(self, rows: Any) -> Array:
        """Each class's probability, as rows × classes."""
        if not self.classes:
            raise Refusal("A regression model predicts values, not probabilities. Use predict.")
        return self.decode(self._outputs_with_warnings(rows))

    def score(self, rows: Any) -> Score:
        """On every row of a table that has the target: a path, a data set, a data frame or a mapping of columns."""
        labelled = Labelled.of_table(self, table := self.read_labelled(rows))
        self._warn(table, depth=3)
        return labelled.score

    def read_labelled(self, rows: Any, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress) -> Table:
        """The columns that it reads, its target, and those that may name groups or times."""
        self.check_bound()
        assert self.output is not None
        is_worded = isinstance(self.output, Classes) and not self.output.integers
        kind: Kind = "category" if is_worded else "number"
        kinds = {**self.kinds, **dict.fromkeys(self.output.names, kind)}
        return read_beside(rows, kinds, self.missing, self.notations, may_tie_rows, options, progress)

    def decide(self, outputs: Array) -> Array:
        """From the output layer's values, each row's index into the classes."""
        return self.output.decide(outputs) if isinstance(self.output, Classes) else winners(outputs)

    def leaning(self, sums: Array, ones: Array | float = 1.0) -> Array:
        """The output neurons' sums, moved so that the threshold lies where a lone one is zero, or where two are equal.

        For a matrix that gives those sums, pass it transposed, with `ones` marking its biases.
        """
        if not (isinstance(self.output, Classes) and self.output.has_threshold and 0 < len(sums) <= 2):
            return sums
        moved = sums.copy()
        moved[-1] -= np.log(self.output.threshold / (1 - self.output.threshold)) * ones
        if len(sums) == 2 and self.network.activations[-1] != "softmax":
            moved[0] = 0
        return moved

    def with_threshold(self, threshold: float) -> "Model":
        """Of two classes, say `classes[1]` above this probability."""
        if not isinstance(self.output, Classes) or len(self.classes) != 2:
            raise Refusal("A threshold is for a target with two classes.")
        if not (isinstance(threshold, Real) and 0 < threshold < 1):
            raise Refusal(f"The threshold must be a probability above 0 and below 1, not {threshold!r}.")
        return replace(self, output=structs.replace(self.output, threshold=float(threshold)), report=None)

    def decode(self, outputs: Array) -> Array:
        """The output layer's values as probabilities for each class, or as values in their own units."""
        return self.output.decode(outputs) if self.output else outputs

    def check_bound(self) -> None:
        if not self.is_bound:
            raise Refusal("Some input or output nodes are not bound to a column, so this network cannot predict.")

    def table_of(self, rows: Any) -> Table:
        """The columns that it reads, from rows in any form, read as its training rows were."""
        is_bare = self.offered and isinstance(rows, np.ndarray | list | tuple) and named_columns(rows) is None
        if is_bare and (cells := np.atleast_2d(as_array(rows))).shape[1:] == (len(self.offered),):
            rows = dict(zip(self.offered, cells.T, strict=True))
        return as_table(rows, self.kinds, self.missing, self.notations)

    def read(self, path: PathLike, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress) -> "Reading":
        """The same from a file or "sample:NAME"."""
        from nnbuilder.data.loading import read_new_rows  # The window starts without the reader.

        self.check_bound()
        return read_new_rows(path, self.kinds, self.missing, self.notations, options, progress)

    def doubts(self, rows: "Table | Reading") -> list[str]:
        """A sentence for each way in which rows from `table_of` or `read` are unlike the training rows."""
        if isinstance(rows, Table):
            return find_doubts(self.inputs, self.notations, rows, (), None)
        doubts = find_doubts(self.inputs, self.notations, rows.table, rows.origin.lines, rows.odd_rows)
        return doubts + [remark.message for remark in about_sheet(rows.origin)]

    def outputs(self, rows: Any, progress: Progress = no_progress) -> Array:
        """The output layer's values, as rows × neurons."""
        self.check_bound()
        return self._run(self._from_matrix(rows) or self._from_table(self.table_of(rows)), progress)

    def _outputs_with_warnings(self, rows: Any) -> Array:
        self.check_bound()
        if job := self._from_matrix(rows):
            return self._run(job, no_progress)
        outputs = self._run(self._from_table(table := self.table_of(rows)), no_progress)
        self._warn(table, depth=4)
        return outputs

    def _warn(self, table: Table, depth: int) -> None:
        for doubt in self.doubts(table):
            warnings.warn(doubt, PredictionWarning, stacklevel=depth)

    @property
    def _block(self) -> int:
        return max(ENCODED_AT_A_TIME // len(self.inputs), 2048)

    def _run(self, job: Job, progress: Progress) -> Array:
        (count, evaluate), block = job, self._block
        outputs = np.empty((count, self.layers[-1]))
        with np.errstate(all="ignore"), threads_for(self.parameters):
            for start in range(0, count, block):
                span = slice(start, start + block)
                outputs[span] = evaluate(span)
                progress(min(span.stop / count, 1))
        if not np.isfinite(outputs).all():
            row = np.flatnonzero(~np.isfinite(outputs).all(1))[0]
            raise Refusal(f"Data row {row + 1} holds a number too large for this network to compute with.")
        return outputs

    def _from_table(self, table: Table) -> Job:
        evaluator = Evaluator.of(self.network)
        return len(table), lambda span: evaluator.outputs(encode(self.inputs, table, span))

    def _from_matrix(self, rows: Any) -> Job | None:
        """A matrix of usual numbers with no gaps needs no table. It is worked on in its own precision."""
        nodes = [node for node in self.inputs if isinstance(node, NumberInput) and 1e-12 < node.scale < 1e12]
        nodes = [node for node in nodes if node.low is node.high is UNSET]
        if type(rows) is not np.ndarray or rows.dtype.kind not in "fiu" or has_codes(self.missing, self.own_notations):
            return None
        if not (rows.shape[1:] == (len(nodes),) == (len(self.inputs),) == (len(self.kinds),) and self._is_usual(rows)):
            return None
        dtype = np.float32 if rows.dtype == np.float32 else np.float64
        mean, scale = np.array([node.scaling for node in nodes]).T
        first, *later = self.network.live_matrices
        with np.errstate(all="ignore"):
            # The first layer takes over the scale, and the part of the mean that float32 cannot hold.
            centre, weights = mean.astype(dtype), first[:-1] / scale[:, None]
            first = np.vstack([weights, first[-1] - (mean - centre) @ weights])
            evaluator = Evaluator([matrix.astype(dtype) for matrix in (first, *later)], self.network.activations)
        centred = np.ones((min(self._block, len(rows)), len(nodes) + 1), dtype)

        def evaluate(span: slice) -> Array:
            x = centred[: len(rows[span])]
            np.subtract(rows[span], centre, out=x[:, :-1])
            return evaluator.outputs(x)

        return len(rows), evaluate

    @cached_property
    def _usual_ends(self) -> Array:
        ranges, most = usual_ranges(self.inputs), np.finfo(np.float64).max
        return np.clip([ranges.get(name, (-most, most)) for name in self.kinds], -most, most).T

    def _is_usual(self, matrix: Array) -> bool:
        """NaN and infinities are not."""
        (low, high), width = self._usual_ends, matrix.shape[1]
        # Many rows side by side, since NumPy is slow to reduce short ones; in blocks that stay in the cache.
        abreast = max(1, 2048 // width)
        whole = len(matrix) // abreast * abreast * matrix.flags.c_contiguous
        lined = matrix[:whole].reshape(-1, abreast * width)
        parts = (
            part for part in (*(lined[at : at + 64] for at in range(0, len(lined), 64)), matrix[whole:]) if len(part)
        )
        return all(
            (part.min(0).reshape(-1, width) >= low).all() and (part.max(0).reshape(-1, width) <= high).all()
            for part in parts
        )

    def categories(self, column: str) -> tuple[str, ...]:
        """The values of a category column that the model knows."""
        nodes = [node for node in self.inputs if isinstance(node, CategoryInput) and node.column == column]
        return tuple(value for node in nodes for value in (node.otherwise, node.value) if value is not None)

    def completed(self) -> tuple[tuple[Input, ...], Output]:
        """The inputs and the output for an export, with numbered names for the nodes that are unbound."""
        inputs, *_, neurons = self.layers
        if not inputs or not neurons:
            raise Refusal("There is nothing to export yet: the network needs an input and an output.")
        nodes = tuple(node or NumberInput(f"input{number}") for number, node in enumerate(self.inputs, 1))
        if self.output is not None and self.output.fits(neurons):
            return nodes, self.output
        if self.network.activations[-1] == "linear":
            known = self.output.columns if isinstance(self.output, Values) else ()
            return nodes, Values((*known, *(Target(f"output{n + 1}") for n in range(len(known), neurons))))
        classes = (*self.classes, *(f"class{n + 1}" for n in range(len(self.classes), max(neurons, 2))))
        return nodes, Classes(self.output.names[0] if self.classes and self.output else "class", classes)

    def weights_file(self) -> bytes:
        return encode_weights(self.network, *self.completed(), self.missing, self.own_notations)

    def save(self, path: PathLike) -> None:
        """Write the weights file."""
        content = self.weights_file()
        with writing(path) as file:
            file.write(content)


def load_model(path: PathLike) -> Model:
    """Read a weights file."""
    with reading(path) as file:
        return Model(*decode_weights(file.read().removeprefix(codecs.BOM_UTF8)))
