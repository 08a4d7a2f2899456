"""Edits that tie the input and output layers to the data's columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from nnbuilder.engine import edits
from nnbuilder.model.fitting import encoded_for
from nnbuilder.model.inputs import CategoryInput, Input, inputs_for, refitted
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Classes, Values, output_for, usual_head
from nnbuilder.model.units import carried_into
from nnbuilder.project.document import Project, data_of


def fit_to_data(project: Project) -> Project:
    """Make the input and output layers fit the data, keeping the hidden layers and what was learned."""
    data = data_of(project)
    project = keep_inputs(project, [index for index, node in enumerate(project.model.inputs) if node])
    if not project.model.inputs:
        columns = [name for name in data.features if name not in data.spare]
        project = insert_inputs(project, 0, inputs_for(data, columns, project.split.training))
    return fit_outputs(project)


def fit_outputs(project: Project) -> Project:
    """One output for each class or target. Those that are there already keep their weights."""
    model, level = project.model, project.network.output_level
    network, old, output = model.network, model.output, output_for(data_of(project), project.split.training)
    is_same_target = (
        old is not None and type(old) is type(output) and (isinstance(old, Values) or old.names == output.names)
    )
    had = (old.node_names if old and is_same_target else ())[: max(model.layers[-1], 2 * bool(model.classes))]
    if old and old.fits(model.layers[-1]) and set(had) == set(output.node_names) and old.names == output.names:
        return project
    if len(had) == 2 and model.layers[-1] == 1:
        network = edits.split_output(network)
    had = had[: network.sizes[-1]]
    fresh = [name for name in output.node_names if name not in had]
    network = edits.add_nodes(edits.keep_nodes(network, level, range(len(had))), level, len(had), len(fresh))
    network = edits.keep_nodes(network, level, [(*had, *fresh).index(name) for name in output.node_names])
    neurons, head = usual_head(output)
    if had and model.layers[-1] > 1:
        head = model.network.activations[-1]
    elif network.sizes[-1] > neurons:
        network = edits.merge_outputs(network)
    return project.reshaped(replace(model, network=edits.with_activation(network, level, head), output=output))


def insert_inputs(project: Project, index: int, nodes: Sequence[Input | None]) -> Project:
    model = project.model
    if not nodes:
        return project
    network = edits.add_nodes(model.network, 0, index, len(nodes))
    model = replace(model, network=network, inputs=edits.spliced(model.inputs, index, 0, *nodes), report=None)
    return project.reshaped(
        Model.of(network, model.inputs, model.output, project.data.table) if project.data else model
    )


def remove_inputs(project: Project, indexes: Sequence[int]) -> Project:
    model, gone = project.model, set(indexes)
    if not gone:
        return project
    network = edits.remove_nodes(model.network, 0, gone, project.probe())
    inputs = tuple(node for index, node in enumerate(model.inputs) if index not in gone)
    return project.reshaped(replace(model, network=network, inputs=inputs))


def keep_inputs(project: Project, order: Sequence[int]) -> Project:
    model = project.model
    network = edits.keep_nodes(model.network, 0, order)
    return project.reshaped(replace(model, network=network, inputs=tuple(model.inputs[index] for index in order)))


def bind_as_built(project: Project) -> Project:
    """Give the nodes the data's columns and classes as far as they go, without changing the shape."""
    data, rows, (inputs, *_, neurons) = data_of(project), project.split.training, project.model.layers
    nodes: list[Input | None] = []
    for name in data.features:
        if len(nodes) < inputs and len(nodes) + len(group := inputs_for(data, [name], rows)) <= inputs:
            nodes += group
    nodes += [None] * (inputs - len(nodes))
    network, output = project.network, output_for(data, rows)
    if isinstance(output, Values):
        output, head = Values(output.columns[:neurons]), "linear"
    else:
        output = Classes(output.column, output.classes[: max(neurons, 2)], output.integers)
        head = "softmax" if neurons > 1 and network.activations[-1] != "sigmoid" else "sigmoid"
    network = edits.with_activation(network, network.output_level, head)
    return project.reshaped(Model.of(network, refitted(nodes, data, rows), output, data.table))


def rescaled(project: Project) -> Project:
    """Fit the scaling to the training rows again, and let the weights make up for the difference."""
    project = project if project.learned else _with_current_categories(project)
    fitted = encoded_for(project.model, data_of(project), project.split.training, project.settings, project.learned)
    return project.reshaped(carried_into(fitted, project.model))


def _with_current_categories(project: Project) -> Project:
    """A category's nodes are the values that the training rows have, as they are for the commands."""
    data, old = data_of(project), project.model.inputs
    nodes: list[Input | None] = []
    for name, group in groupby(old, lambda node: node.column if isinstance(node, CategoryInput) else None):
        nodes += (inputs_for(data, [name], project.split.training) if name in data.features else ()) or group
    if tuple(nodes) == old:
        return project
    blank = edits.keep_nodes(edits.add_nodes(project.network, 0, 0, len(nodes)), 0, range(len(nodes)))
    return project.reshaped(replace(project.model, network=blank, inputs=tuple(nodes)))
