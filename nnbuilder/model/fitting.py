"""From a data set to a trained model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Split
from nnbuilder.data.splitting.carrying import all_training
from nnbuilder.data.splitting.joining import rows_like, with_rows
from nnbuilder.data.splitting.plan import SplitPlan, split_rows
from nnbuilder.data.table import find_name
from nnbuilder.engine.activations import HIDDEN_ACTIVATIONS
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings, check_choice, check_count
from nnbuilder.engine.threads import threads_for
from nnbuilder.engine.training import Training
from nnbuilder.errors import Refusal
from nnbuilder.model.examples import SplitExamples
from nnbuilder.model.inputs import inputs_for, refitted, with_fence_of
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values, fitted_target, output_for, usual_head
from nnbuilder.model.scores import Report
from nnbuilder.model.units import without_scaling

EpochProgress = Callable[[float], None]
"""Called every few milliseconds with the epochs done so far."""


def plan_of(settings: Settings) -> SplitPlan:
    return SplitPlan.of(settings.held_out, settings.split_seed, settings.split)


def hold_out(data: Dataset, settings: Settings, test: Any = None) -> tuple[Dataset, Split]:
    """The data as the plan needs it, and its split. The rows of `test` are put under the others, and held out."""
    plan = plan_of(settings)
    if test is None:
        return (data := without_group_column(data, plan)), split_rows(data, plan)
    if plan.kind not in (None, "file"):
        raise Refusal("A second table is the held-out rows, so it cannot go with another way to hold rows out.")
    joined = with_rows(data, np.arange(len(data.table)), rows_like(data, test))
    return joined, split_rows(joined, replace(plan, kind="file"), np.arange(len(joined.table)) >= len(data.table))


def without_group_column(data: Dataset, plan: SplitPlan) -> Dataset:
    """New rows come from new groups, so the id could tell nothing about them."""
    name = find_name(plan.column, data.table.names) if plan.kind == "groups" and plan.column else ""
    return replace(data, left_out={**data.left_out, name: "group"}) if name in data.features else data


def new_model(
    data: Dataset, rows: Rows, hidden: Sequence[int], activations: Sequence[str], settings: Settings
) -> Model:
    """An untrained model whose inputs and outputs fit the data, with its scaling taken from `rows`."""
    for width, activation in zip(hidden, activations, strict=True):
        check_count("width of a hidden layer", width, least=1)
        check_choice("activation", activation, HIDDEN_ACTIVATIONS)
    inputs = inputs_for(data, [name for name in data.features if name not in data.spare], rows)
    output = output_for(data, rows)
    neurons, head = usual_head(output)
    network = Network.random((len(inputs), *hidden, neurons), (*activations, head), settings.seed, settings.initializer)
    model = Model.of(network, inputs, output, data.table)
    return model if settings.scales else without_scaling(model)


def encoded_for(model: Model, data: Dataset, rows: Rows, settings: Settings, learned: bool = False) -> Model:
    """With its filling and scaling taken from these rows. The weights are not changed to suit.

    Weights that have `learned` with a column held inside a fence keep it, or their predictions beyond it would change.
    """
    if isinstance(output := model.output, Values) and data.task == "regression" and {*output.names} <= {*data.targets}:
        output = Values(tuple(fitted_target(data, name, rows) for name in output.names))
    inputs = refitted(model.inputs, data, rows)
    if learned:
        inputs = tuple(with_fence_of(*pair, data.table, rows) for pair in zip(model.inputs, inputs, strict=True))
    fitted = Model.of(model.network, inputs, output, data.table)
    return fitted if settings.scales else without_scaling(fitted)


def continue_fit(
    model: Model,
    data: Dataset,
    split: Split,
    settings: Settings,
    epochs: int | None = None,
    progress: EpochProgress | None = None,
    watch: Callable[[Training, SplitExamples], None] | None = None,
) -> Model:
    """Train a model further, from the weights that it has. `watch` is called at the start and after each epoch."""
    if model.output is None or not model.inputs:
        raise Refusal("No column is left to use as an input.")
    if epochs is not None:
        check_count("number of epochs", epochs, least=0)
    examples = SplitExamples.of(data, split, model.inputs, model.output, model.layers[-1])
    training = examples.start(model.network, replace(settings, self_stop=epochs is None))
    with threads_for(model.parameters):
        if watch:
            watch(training, examples)
        for done in train_for(training, epochs):
            if progress:
                progress(done)
            if watch and done % 1 == 0:
                watch(training, examples)
        network = training.network()
        return replace(model, network=network, report=examples.report(network, model.output, training.epochs))


def with_every_row(model: Model, data: Dataset, settings: Settings, progress: EpochProgress | None = None) -> Model:
    """Go on training with the held-out rows too. The report keeps the score from before."""
    assert model.report is not None and model.report.split is not None
    split, before = all_training(model.report.split), model.report
    more = final_epochs(before.epochs)
    final = continue_fit(model, data, split, final_settings(settings, more), more, progress)
    assert final.report is not None
    epochs = before.epochs + final.report.epochs
    return replace(final, report=Report(epochs, final.report.training, before.held_out, split, before.split))


def final_epochs(done: int) -> int:
    """Enough to learn from the rows that were held out, and too few to move far from the network that was scored."""
    return min(max(done // 5, 3), 200)


def final_settings(settings: Settings, epochs: int) -> Settings:
    """A rate that has decayed rises again only a little, and falls to zero within the final epochs."""
    if not settings.decay_epochs:
        return settings
    return replace(settings, learning_rate=settings.learning_rate / 10, decay_epochs=epochs)


def train_for(training: Training, epochs: int | None = None) -> Iterator[float]:
    """Train for so many epochs, or until it stops by itself. Yields the epochs done every few milliseconds."""
    for fraction in training if epochs != 0 else ():
        yield training.epochs + fraction % 1
        if training.epochs == epochs:
            break
    if training.outcome == "diverged":
        raise divergence("Training", training.settings)


def divergence(subject: str, settings: Settings) -> Refusal:
    return Refusal(
        f"{subject} diverged: the weights grew without bound. "
        f"Try a lower learning rate, such as {settings.learning_rate / 10:g}."
    )
