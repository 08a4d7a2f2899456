"""Everything that the window shows and saves, as one immutable value."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nnbuilder.boundary.drawing import Drawing
from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import VALIDATION, Rows, Split, spread_over
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.examples import SplitExamples
from nnbuilder.model.inputs import encode
from nnbuilder.model.metrics import Metrics, measure
from nnbuilder.model.model import Model
from nnbuilder.model.scores import Report, Score
from nnbuilder.model.suggestion import suggest
from nnbuilder.model.units import carried_into, is_scaled, without_scaling
from nnbuilder.project.history import History
from nnbuilder.project.kept import KeptRun, KeptSearch, is_aimed_at, key_of, within_budget

PROBE_ROWS = 256

_encoded = weak_cache(2)(SplitExamples.of)


def empty_model() -> Model:
    return Model(Network.random((0, 0), ("sigmoid",)), (), None)


@dataclass(frozen=True, eq=False)
class Project:
    model: Model = field(default_factory=empty_model)
    settings: Settings = field(default_factory=Settings)
    data: Dataset | None = None
    split: Split = field(default_factory=lambda: Split(np.empty(0, np.int8)))
    history: History = field(default_factory=History)
    learned: bool = False
    """The weights were trained or set by hand. Until then they follow from the seed and the shape."""
    drawing: Drawing | None = None
    earlier: Score | None = None
    """The held-out score from before the final run on every row."""
    runs: tuple[KeptRun, ...] = ()
    search: KeptSearch | None = None

    @property
    def network(self) -> Network:
        return self.model.network

    @property
    def fits_data(self) -> bool:
        return self.data is not None and is_aimed_at(self.model, self.data)

    @property
    def has_suggested_layers(self) -> bool:
        suggestion, hidden = suggest(self.data), self.model.layers[1:-1]
        return hidden == suggestion.hidden and set(self.network.activations[:-1]) <= {suggestion.activation}

    def examples(self) -> SplitExamples:
        """The encoded rows. The first call for a large table is slow, so the window makes it on a thread."""
        if self.data is None or self.model.output is None or not self.fits_data:
            raise Refusal("The input and output layers do not fit the data.")
        return _encoded(self.data, self.split, self.model.inputs, self.model.output, self.model.layers[-1])

    def report(self, progress: Progress = no_progress) -> Report:
        """The scores of the weights as they are."""
        examples = self.examples()
        assert self.model.output is not None
        return examples.report(self.network, self.model.output, self.history.epoch, progress)

    def metrics(self, held_out: bool, progress: Progress = no_progress) -> Metrics:
        """On the held-out rows, or on the training rows."""
        examples, split = self.examples(), self.split
        rows = split.held_out if held_out else np.concatenate([split.fit, split.validation])
        if not len(rows):
            raise Refusal("No rows are held out." if held_out else "There are no training rows.")
        x = (examples.held_out if held_out else examples.training).x
        return measure(self.model, data_of(self), rows, x, progress)

    def some_rows(self, most: int = PROBE_ROWS) -> Rows:
        """Training rows from all over the table."""
        rows = self.split.training
        return rows[spread_over(len(rows), most)]

    def probe(self) -> Array:
        """Encoded rows that are typical of what the network sees."""
        if self.data is None or not len(self.split.training):
            return np.random.default_rng(0).standard_normal((PROBE_ROWS, len(self.model.inputs)))
        return encode(self.model.inputs, self.data.table, self.some_rows())[:, :-1]

    @property
    def kept_run(self) -> KeptRun | None:
        """The one among `runs` that is on the canvas."""
        return next((run for run in reversed(self.runs) if run.has_weights_of(self.model)), None)

    def keeping_run(self) -> "Project":
        """With the network on the canvas among `runs`, if it has been trained."""
        if not (self.learned and self.fits_data and len(self.split.training)):
            return self
        split, history, before = self.split, self.history, self.kept_run
        if before and before.model.output == self.model.output:
            return self
        trained = split.lasting_roles <= VALIDATION
        run = KeptRun(self.model, self.settings, history.epoch, history.so_far.curve, trained, key_of(split.held_out))
        run = replace(before, model=self.model) if before else replace(run, spares_validation=history.spares_validation)
        return replace(self, runs=within_budget([*(each for each in self.runs if each is not before), run]))

    def reshaped(self, model: Model) -> "Project":
        """Take a model of another shape. Weights that hold nothing learned are drawn again for that shape."""
        model = self.as_set(model)
        if not self.learned:
            model = model.with_network(model.network.restarted(self.settings.seed, self.settings.initializer))
        return replace(self, model=model, earlier=self.earlier if model.layers == self.model.layers else None)

    def as_set(self, model: Model) -> Model:
        """A model that predicts the same, and has no scaling if that is switched off."""
        return model if self.settings.scales or not is_scaled(model) else carried_into(without_scaling(model), model)

    def with_weights(self, network: Network) -> "Project":
        """Take weights that were set by hand or by training."""
        return replace(self, model=self.model.with_network(network), learned=True)


class Change(NamedTuple):
    """The result of an edit, with its name for the Undo menu and the timeline."""

    label: str
    project: Project


def data_of(project: Project) -> Dataset:
    if project.data is None:
        raise Refusal("There is no data yet. Choose a sample or open a table.")
    return project.data
