"""From a step's set-up to its project."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nnbuilder.boundary.drawing import Drawing, Stroke
from nnbuilder.boundary.plane import check_classes, usual_columns
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import SETTINGS
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.lessons.lesson import Lesson, Setup
from nnbuilder.model.names import counted, layer_name, shape_text
from nnbuilder.model.suggestion import suggest
from nnbuilder.model.units import converted
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.edits.inputs_outputs import insert_inputs, keep_inputs
from nnbuilder.project.edits.shape import add_column, add_output, set_activation
from nnbuilder.project.run import Run, obstacle


class Setups:
    """Builds the set-ups of a lesson whose tables lie in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._last_table: tuple[object, Dataset] | None = None

    def of(self, lesson: Lesson, progress: Progress = no_progress) -> dict[int, Project]:
        """By step, before any training. One that cannot be built is refused now, and not halfway through a class."""
        projects = {}
        for index, step in enumerate(lesson.steps):
            progress(index / len(lesson.steps))
            try:
                if step.setup:
                    projects[index] = self.untrained(step.setup, progress)
                    if step.setup.trained and (found := obstacle(projects[index])):
                        raise Refusal(found[1])
            except Refusal as refusal:
                raise Refusal(f"In the set-up of step {index + 1}: {refusal.cause}") from None
        return projects

    def untrained(self, setup: Setup, progress: Progress = no_progress) -> Project:
        data = self._data(setup, progress)
        suggestion = suggest(data, plain=True)
        chosen = {name: getattr(setup, name) for name in SETTINGS}
        settings = suggestion.settings(**chosen | ({"split_seed": setup.seed} if setup.split_seed is None else {}))
        hidden = suggestion.hidden if setup.hidden is None else setup.hidden
        project = start_project(data, settings)
        project = _with_inputs(project, setup.inputs) if setup.inputs else project
        inputs = project.model.inputs
        project = with_hidden(project, hidden, [setup.activation or suggestion.activation] * len(hidden))
        if project.model.inputs != inputs:
            project = insert_inputs(keep_inputs(project, []), 0, inputs)
        if setup.output_per_class and len(data.classes) == 2:
            project = add_output(project).project
        if setup.output_activation:
            project = set_activation(project, project.network.output_level, setup.output_activation).project
        project = _with_weights(project, setup.weights) if setup.weights is not None else project
        return _with_strokes(project, setup) if setup.strokes else project

    def _data(self, setup: Setup, progress: Progress) -> Dataset:
        if (setup.sample is None) == (setup.table is None):
            raise Refusal("Give either a sample or a table.")
        if setup.sample:
            if setup.target:
                raise Refusal("A sample has its own target. Leave target out, or give a table.")
            return make_sample(setup.sample, rows=setup.rows, noise=setup.noise, classes=setup.classes)
        if (setup.rows, setup.noise, setup.classes) != (None, None, None):
            raise Refusal("Only a sample takes rows, noise and classes.")
        # A lesson is passed around, and is not to reach for other files on the learner's computer.
        name = str(setup.table)
        if set(name) & set("/\\:\0") or name.startswith("."):
            raise Refusal(f'The table "{name}" must lie beside the lesson. Give its file name alone.')
        if self._last_table is None or self._last_table[0] != (name, setup.target):
            from nnbuilder.data.loading import load

            self._last_table = (name, setup.target), load(self._folder / name, setup.target, progress=progress)
        return self._last_table[1]


def _with_inputs(project: Project, columns: tuple[str, ...]) -> Project:
    project, table = keep_inputs(project, []), data_of(project).table
    for name in columns:
        if name not in table:
            raise Refusal(f'There is no column "{name}". The columns are: {", ".join(table.names[:30])}.')
        project = add_column(project, name, len(project.model.inputs)).project
    return project


def _with_weights(project: Project, layers: tuple[tuple[tuple[float, ...], ...], ...]) -> Project:
    model = project.model
    if len(layers) != model.network.output_level:
        raise Refusal(f"{shape_text(model)} needs weights for {counted(model.network.output_level, 'layer')}.")
    for level, neurons in enumerate(layers, 1):
        inputs, width = model.layers[level - 1 : level + 1]
        if [len(neuron) for neuron in neurons] != [inputs + 1] * width:
            wanted = f"{counted(width, 'neuron')}, each with {counted(inputs, 'weight')} and a bias"
            raise Refusal(f"The weights of {layer_name(model, level)} must list {wanted}.")
    network = Network.of([np.transpose(neurons) for neurons in layers], model.network.activations)
    return project.with_weights(converted(network, None, model))


def _with_strokes(project: Project, setup: Setup) -> Project:
    data = data_of(project)
    check_classes(data)
    if not all(np.isfinite(corners).all() for corners in setup.strokes):
        raise Refusal("A stroke's corners must be finite numbers.")
    strokes = tuple(map(Stroke.through, setup.strokes))
    return replace(project, drawing=Drawing(usual_columns(data, project.model.columns), strokes))


def trained(project: Project, epochs: int, progress: Progress = no_progress) -> Project:
    if not epochs:
        return project
    run = Run(project, progress)
    run.advance_by(epochs, progress, step_by_step=True)
    return run.snapshot() or project
