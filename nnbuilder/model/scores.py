"""How well a network does on some rows."""

from dataclasses import dataclass

import numpy as np

from nnbuilder.engine.calls import Array, run
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.heads import row_losses
from nnbuilder.engine.network import Network
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.outputs import Classes, Output, winners


@dataclass(frozen=True)
class Score:
    rows: int
    loss: float
    metric: str
    """Either "accuracy" or "r2"."""
    value: float

    def __str__(self) -> str:
        return f"accuracy {self.value:.1%}" if self.metric == "accuracy" else f"R² {self.value:.3f}"


@dataclass(frozen=True)
class Report:
    epochs: int
    training: Score | None
    held_out: Score | None


def score(network: Network, output: Output, examples: Examples, progress: Progress = no_progress) -> Score | None:
    """None if there are no rows."""
    if not len(examples):
        return None
    loss, outputs = 0.0, np.empty(examples.y.shape)
    with np.errstate(all="ignore"):
        for rows, forward in Evaluator.of(network).blocks(examples.x, progress):
            loss += row_losses(network.activations[-1], forward.sums[-1], examples.y[rows].T).sum()
            run(forward.finish)
            outputs[rows] = forward.outputs[-1].T
        metric, measure = ("accuracy", accuracy) if isinstance(output, Classes) else ("r2", r_squared)
        return Score(len(examples), float(loss / len(examples)), metric, float(measure(outputs, examples.y)))


def accuracy(outputs: Array, targets: Array) -> Array:
    """Leading axes are kept, so a stack of networks gets one figure each."""
    share: Array = (winners(outputs) == winners(targets)).mean(-1)
    return share


def r_squared(outputs: Array, targets: Array) -> Array:
    """The mean over the targets. A constant target has nothing to explain, and scores 0."""
    error, spread = np.square(outputs - targets).mean(-2), targets.var(-2, np.float64)
    explained: Array = np.where(spread > 0, 1 - error / np.where(spread > 0, spread, 1), 0).mean(-1)
    return explained
