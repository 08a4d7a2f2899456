"""Switching scaling off and on, which changes no prediction; and where it is off without being asked."""

from dataclasses import replace

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import LEAST_ROWS, Rows
from nnbuilder.model.fitting import encoded_for
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values
from nnbuilder.model.units import carried_into
from nnbuilder.project.document import Project
from nnbuilder.project.history import Moment

TINY_ROWS = LEAST_ROWS - 1
LARGEST_VALUE = 12
LEAST_SPREAD = 0.2
MOST_OFFSET = 2
"""In deviations. Further from zero, a column's weight and the bias pull against each other, and training crawls."""


def with_scaling(project: Project, scaling: str) -> Project:
    """The history is converted too, so that a replay and the loss curves are in the new units."""
    if scaling == project.settings.scaling:
        return project
    project = replace(project, settings=replace(project.settings, scaling=scaling))
    encodings: dict[object, Model] = {}

    def converted(model: Model) -> Model:
        if project.data is None or not project.settings.scales:
            return project.as_set(model)
        if (key := (model.inputs, model.output)) not in encodings:
            encodings[key] = encoded_for(model, project.data, project.split.training, project.settings, project.learned)
        return carried_into(replace(encodings[key], network=model.network), model)

    history, model = project.history, converted(project.model)
    moments = tuple(Moment(epoch, converted(earlier)) for epoch, earlier in history.moments)
    growth = min(_target_scale(project.model) / _target_scale(model), 1e100) ** 2
    history = replace(history, losses=history.losses * (1, growth, growth), moments=moments, memory=None)
    return replace(project, model=model, history=history)


def for_hand_work(project: Project) -> Project:
    """Someone is about to build an untrained network by hand, and will want to see their own numbers in it."""
    is_harmless = not project.learned and needs_no_scaling(project.data, project.split.training)
    return with_scaling(project, "off") if is_harmless else project


def starting_scaling(data: Dataset, rows: Rows, before: str = "on") -> str:
    """Off is for a tiny table, and stays for a larger one; but only where it does no harm."""
    is_wanted = before == "off" or 0 < len(data.table) <= TINY_ROWS
    return "off" if is_wanted and needs_no_scaling(data, rows) else "on"


def needs_no_scaling(data: Dataset | None, rows: Rows) -> bool:
    """The numbers have about one digit. Beyond a tiny table, they must also lie around zero."""
    if data is None:
        return False
    for name in data.features if data.classes else (*data.features, *data.targets):
        if data.table[name].kind != "number":
            continue
        values = data.table[name].values[rows]
        values = values[~np.isnan(values)]
        largest = np.abs(values).max(initial=0)
        if largest > LARGEST_VALUE or (len(values) > 2 and 0 < largest < LEAST_SPREAD):
            return False
        if len(values) > TINY_ROWS and not values.std() >= max(LEAST_SPREAD, abs(values.mean()) / MOST_OFFSET):
            return False
    return True


def _target_scale(model: Model) -> float:
    """Several targets have no one factor on their loss, so their curve stays as it was recorded."""
    output = model.output
    return output.columns[0].scale if isinstance(output, Values) and len(output.columns) == 1 else 1.0
