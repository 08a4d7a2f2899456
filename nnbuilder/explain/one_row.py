"""One row's way through the network and its gradient's way back, ending in the step that the optimizer takes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Examples, trace, trace_gradients, with_ones
from nnbuilder.engine.heads import row_losses
from nnbuilder.engine.network import Network
from nnbuilder.engine.passes import Pass
from nnbuilder.engine.training import OptimizerState, Training
from nnbuilder.errors import Refusal
from nnbuilder.explain.activity import encoded_rows
from nnbuilder.model.model import Model
from nnbuilder.model.names import layer_name
from nnbuilder.model.outputs import Classes
from nnbuilder.project.document import Project
from nnbuilder.project.slices import Slice

STEP_LABEL = "Step on one row"
RUNS_AWAY = "This step would make the weights run away. Lower the learning rate."


class Stage(NamedTuple):
    kind: Literal["inputs", "forward", "result", "backward", "update"]
    level: int = 0


class FollowedRow(NamedTuple):
    """The row to follow."""

    table: Table
    row: int = 0
    truth: float | None = None
    """Where the table has no target: the index of a class, or the value of the first target."""


@dataclass(frozen=True, eq=False)
class Update:
    network: Network
    changes: list[Array]
    memory: OptimizerState | None
    loss: float
    gradients: list[Array]
    """With those of the penalties."""
    earlier: OptimizerState
    """What the optimizer remembered before the step."""


@dataclass(frozen=True, eq=False)
class Walk:
    """Its numbers are those that the network itself works with, after scaling."""

    project: Project
    case: FollowedRow
    x: Array
    y: Array | None
    """None if the outputs are unbound."""
    passed: Pass
    loss: float | None
    update: Update | None = None

    def outputs(self, level: int) -> Array:
        values: Array = self.passed.outputs[level - 1][:, 0] if level else self.x
        return values


def stages(model: Model) -> dict[Stage, str]:
    """The stages that this model has, in order, with their titles."""
    levels = range(1, model.network.output_level + 1)
    titles = {Stage("inputs"): "Inputs"} | {Stage("forward", level): layer_name(model, level) for level in levels}
    if model.is_bound:
        titles[Stage("result")] = "Prediction and loss"
    if can_go_back(model):
        titles |= {Stage("backward", level): f"Back through {layer_name(model, level)}" for level in reversed(levels)}
        titles[Stage("update")] = "Update"
    return titles


def can_go_back(model: Model) -> bool:
    return model.is_bound and model.network.untrainable_level() is None


@lru_cache(maxsize=1)
def point_table(cut: Slice, places: tuple[float, ...]) -> Table:
    """The one raw row at a point of the plot."""
    return cut.table(*(np.array([place]) for place in places))


def has_truth(project: Project, case: FollowedRow) -> bool:
    data = project.data
    return bool(data and case.table is data.table and project.fits_data and data.has_target[case.row])


def walk(project: Project, case: FollowedRow, with_update: bool = False) -> Walk:
    model, network = project.model, project.network
    x, y = encoded_rows(case.table, model.inputs, (case.row,)), _targets(project, case)
    with np.errstate(all="ignore"):
        if y is None:
            return Walk(project, case, x[0], None, trace(network, x), None)
        passed = trace_gradients(network, x, y) if can_go_back(model) else trace(network, x)
        update = _update(project, x, y) if with_update and can_go_back(model) else None
        return Walk(project, case, x[0], y[0], passed, _loss(network, passed, y), update)


def take_step(project: Project, case: FollowedRow) -> Project:
    """Make the update that `walk` shows. The optimizer remembers it, as it would in training."""
    update = walk(project, case, with_update=True).update
    if update is None:
        raise Refusal(RUNS_AWAY)
    history = replace(project.history.marked(STEP_LABEL), memory=update.memory)
    return replace(project.with_weights(update.network), history=history)


def _targets(project: Project, case: FollowedRow) -> Array | None:
    output, neurons = project.model.output, project.model.layers[-1]
    if output is None or not project.model.is_bound:
        return None
    if project.data and has_truth(project, case):
        if isinstance(output, Classes):
            return output.encode(project.data, np.array([case.row]), neurons).astype(np.float64)
        values = [case.table[target.column].values[case.row] for target in output.columns]
    elif isinstance(output, Classes):
        return np.eye(len(output.classes))[[int(case.truth or 0)], -neurons:]
    else:
        values = [target.mean for target in output.columns]
        values[0] = values[0] if case.truth is None else case.truth
    return np.array([[(value - each.mean) / each.scale for value, each in zip(values, output.columns, strict=True)]])


def _loss(network: Network, passed: Pass, y: Array) -> float:
    return float(row_losses(network.activations[-1], passed.sums[-1], y.T)[0])


def _update(project: Project, x: Array, y: Array) -> Update | None:
    """One step of real training on a batch of this row alone.

    Dropout is left out, as it is random; and so are averaging and the rate's decay, which take many steps to show.
    """
    before, settings = project.network, replace(project.settings, dropout=0.0, averaging=0.0, decay_epochs=0)
    row = Examples(with_ones(x), y)
    training = Training(before, row, settings, memory=project.history.memory)
    # After its first step, momentum's velocity is the whole gradient.
    measuring = Training(before, row, replace(settings, optimizer="momentum", learning_rate=1e-30))
    earlier, steps = training.memory(), [next(iter(each), None) for each in (training, measuring)]
    if None in steps or earlier is None or (measured := measuring.memory()) is None:
        return None
    # Training rounds the weights to float32, which is no part of the step.
    changes = [
        np.where(new == old, 0.0, new - old.astype(np.float32))
        for old, new in zip(before.matrices, training.network().matrices, strict=True)
    ]
    after = replace(before, matrices=tuple(map(np.add, before.matrices, changes)))
    return Update(after, changes, training.memory(), _loss(after, trace(after, x), y), measured.averages[0], earlier)
