"""Edits of the network's shape. Each raises a `Refusal` that says why, if it cannot be made."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from nnbuilder import limits
from nnbuilder.boundary.soften import softened
from nnbuilder.data.painting import with_class_count
from nnbuilder.engine import edits
from nnbuilder.engine.activations import HIDDEN_ACTIVATIONS
from nnbuilder.engine.network import Network
from nnbuilder.errors import Refusal
from nnbuilder.model.inputs import CategoryInput, DateInput, Input, PieceInput, inputs_for
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, layer_name, node_name
from nnbuilder.model.outputs import Classes, Output, Values, output_for
from nnbuilder.model.pieces import column_runs, input_name
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.document import Change, Project, data_of
from nnbuilder.project.edits.data import regenerated, update_data, use_column, with_targets
from nnbuilder.project.edits.inputs_outputs import fit_outputs, insert_inputs, keep_inputs, remove_inputs


def add_neuron(project: Project, level: int, index: int) -> Change:
    network = edits.add_nodes(project.network, level, index, seed=project.settings.seed)
    return Change("Add a neuron", _with_network(project, network))


def add_layer(project: Project, level: int) -> Change:
    network = project.network
    neighbours = network.activations[:-1][max(level - 2, 0) :]
    activation = neighbours[0] if neighbours else suggest(project.data).activation
    if project.learned and network.sizes[level - 1]:
        network = edits.insert_layer(network, level, activation, project.probe())
    else:
        network = edits.insert_blank_layer(network, level, 1, activation)
    return Change("Add a layer", _with_network(project, network))


def add_input(project: Project, index: int) -> Change:
    """The next column that is not in use, or an unbound node if there is none."""
    unused = unused_columns(project)
    if unused:
        return add_column(project, unused[0], index)
    return Change("Add an unbound input", insert_inputs(project, _between_groups(project.model, index), [None]))


def add_column(project: Project, name: str, index: int) -> Change:
    project = _with_feature(project, name)
    if name not in unused_columns(project):
        raise Refusal(f"{name} is an input already.")
    nodes = inputs_for(data_of(project), [name], project.split.training)
    return Change(f"Add {name}", insert_inputs(project, _between_groups(project.model, index), nodes))


def bind_input(project: Project, index: int, source: str | Input) -> Change:
    """Let the input at `index` stand for another column, or for a value derived from columns."""
    data, rows = data_of(project), project.split.training
    nodes = inputs_for(data, [source], rows) if isinstance(source, str) else (source.fitted(data.table, rows),)
    group = input_group(project.model, index)
    label = source if isinstance(source, str) else source.label
    return Change(f"Use {label}", insert_inputs(remove_inputs(project, group), group.start, nodes))


def add_output(project: Project) -> Change:
    model, data, neurons = project.model, project.data, project.model.layers[-1]
    wanted = output_for(data, project.split.training) if data else model.output
    if isinstance(wanted, Values) or (wanted is None and model.network.activations[-1] == "linear"):
        return _add_target(project, wanted)
    classes = wanted.classes if wanted else ()
    if neurons == 0:
        first = wanted and replace_fields(wanted, classes=classes[:2])
        return Change("Add an output", _grow_outputs(project, 1, first, "sigmoid"))
    if neurons == 1:
        split = _with_network(project, edits.split_output(model.network))
        return Change("Split into one output for each class", fit_outputs(split) if classes[2:] else split)
    if wanted and (absent := [name for name in classes if name not in model.classes]):
        more = replace_fields(wanted, classes=(*model.classes, absent[0]))
        return Change(f"Add the class {absent[0]}", _grow_outputs(project, 1, more))
    if neurons == len(classes) and (grown := _with_classes(project, neurons + 1)):
        return Change("Add a class", grown)
    limits.CLASSES.check(neurons + 1)
    return Change("Add an unbound output", _grow_outputs(project, 1, model.output))


def remove_node(project: Project, level: int, index: int) -> Change:
    model = project.model
    label = f"Remove {node_name(model, level, index) if level else input_name(model, index)}"
    if level == 0:
        return Change(label, remove_inputs(project, input_group(model, index)))
    if level == model.network.output_level:
        return Change(label, _remove_output(project, index))
    return Change(label, _with_network(project, edits.remove_nodes(model.network, level, [index], project.probe())))


def remove_layer(project: Project, level: int) -> Change:
    _check_hidden(project, level, "removed")
    network = edits.remove_layer(project.network, level, project.probe())
    return Change(f"Remove {layer_name(project.model, level)}", _with_network(project, network))


def move_node(project: Project, level: int, index: int, to_level: int, to_index: int) -> Change:
    model, last = project.model, project.network.output_level
    label = f"Move {node_name(model, level, index) if level else input_name(model, index)}"
    if 0 < level < last and 0 < to_level < last:
        network = edits.move_neuron(model.network, level, index, to_level, to_index, project.probe())
        return Change(label, _with_network(project, network))
    if level != to_level:
        kind = "An input stays in the input layer" if level == 0 else "An output stays in the output layer"
        raise Refusal(f"{kind}." if level in (0, last) else "A hidden neuron goes in a hidden layer.")
    if level == 0:
        order = edits.moved(range(len(model.inputs)), input_group(model, index), _between_groups(model, to_index))
        return Change(label, keep_inputs(project, order))
    if model.output is None or not model.output.fits(model.layers[-1]):
        raise Refusal("Outputs can be reordered once each has a class or a target.")
    order = edits.moved(range(model.layers[-1]), [index], to_index)
    return Change(label, _keep_outputs(project, order) if len(order) > 1 else project)


def move_layer(project: Project, level: int, to_level: int) -> Change:
    _check_hidden(project, level, "moved")
    network = edits.move_layer(project.network, level, to_level, project.probe())
    return Change(f"Move {layer_name(project.model, level)}", _with_network(project, network))


def set_width(project: Project, level: int, width: int) -> Change:
    """Add or remove nodes at the end of a layer until it has `width`."""
    network, now = project.network, project.model.layers[level]
    limits.check_shape(edits.spliced(network.sizes, level, 1, width))
    label = f"Give {layer_name(project.model, level)} {counted(width, 'node' if level == 0 else 'neuron')}"
    if level == 0:
        return Change(label, _with_input_count(project, width))
    if level == network.output_level:
        return Change(label, _with_output_count(project, width))
    if width > now:
        network = edits.add_nodes(network, level, now, width - now, project.settings.seed)
    elif width < now:
        network = edits.remove_nodes(network, level, range(width, now), project.probe())
    return Change(label, _with_network(project, network))


def activation_choices(project: Project, level: int) -> tuple[str, ...]:
    model = project.model
    if level < model.network.output_level:
        return HIDDEN_ACTIVATIONS
    heads = ("softmax", "sigmoid") if model.layers[-1] > 1 else ("sigmoid",)
    return ("linear",) if isinstance(model.output, Values) else heads if model.output else (*heads, "linear")


def set_activation(project: Project, level: int, activation: str) -> Change:
    name = layer_name(project.model, level)
    if activation not in (choices := activation_choices(project, level)):
        raise Refusal(f"{name} can use {', '.join(choices)}; not {activation}.")
    network = edits.with_activation(project.network, level, activation)
    return Change(f"Use {activation} in {name}", _with_network(project, network))


def set_hidden_activations(project: Project, activation: str) -> Change:
    for level in range(1, project.network.output_level):
        project = set_activation(project, level, activation).project
    return Change(f"Use {activation} in every hidden layer", project)


def made_trainable(project: Project) -> Project:
    """Put a sigmoid, the smooth twin of a step, wherever no gradient passes. A drawn boundary keeps its place."""
    if project.learned and project.model.classes and len(project.model.columns) == 2:
        project = project.with_weights(softened(project.network, project.probe()))
    while level := project.network.untrainable_level():
        is_output = level == project.network.output_level
        project = set_activation(
            project, level, activation_choices(project, level)[0] if is_output else "sigmoid"
        ).project
    return project


def unused_columns(project: Project) -> list[str]:
    """The columns that could be inputs and are not, as they stand; one that is only squared, say, is unused."""
    used = {node.column for node in project.model.inputs if node and node.is_plain}
    return [name for name in project.data.features if name not in used] if project.data else []


def input_group(model: Model, index: int) -> range:
    """The nodes that come and go with the one at `index`: all those of its category or date column, or its pieces."""
    runs = (run for _, run in column_runs(model.inputs, CategoryInput, DateInput, PieceInput))
    return next((run for run in runs if index in run), range(index, index + 1))


def _between_groups(model: Model, index: int) -> int:
    return input_group(model, index - 1).stop if (index := min(index, len(model.inputs))) else 0


def _with_network(project: Project, network: Network) -> Project:
    return project.reshaped(project.model.with_network(network))


def _check_hidden(project: Project, level: int, done: str) -> None:
    if level in (0, project.network.output_level):
        raise Refusal(f"Only a hidden layer can be {done}.")


def _with_feature(project: Project, name: str) -> Project:
    data = data_of(project)
    if name in data.targets:
        raise Refusal(f"{name} is the target, so it cannot be an input too.")
    return use_column(project, name) if name in data.ignored else project


def _with_input_count(project: Project, width: int) -> Project:
    """A category's nodes come and go together, so the result may step past `width`."""
    model = project.model
    if width < len(model.inputs):
        return remove_inputs(project, range(input_group(model, width).start, len(model.inputs)))
    nodes: list[Input | None] = []
    for name in unused_columns(project):
        if len(model.inputs) + len(nodes) < width:
            nodes += inputs_for(data_of(project), [name], project.split.training)
    nodes += [None] * (width - len(model.inputs) - len(nodes))
    return insert_inputs(project, len(model.inputs), nodes)


def _with_output_count(project: Project, width: int) -> Project:
    limits.CLASSES.check(width)
    if project.model.layers[-1] > max(width, bound := max(len(_output_names(project.model)), 2)):
        project = _keep_outputs(project, range(max(width, bound)))
    for _ in range(project.model.layers[-1] - width):
        project = _remove_output(project, project.model.layers[-1] - 1)
    while (neurons := project.model.layers[-1]) < width:
        is_past_data = neurons > max(len(_output_names(project.model)), 1)
        project = (
            _grow_outputs(project, width - neurons, project.model.output)
            if is_past_data
            else add_output(project).project
        )
    return project


def _output_names(model: Model) -> tuple[str, ...]:
    return model.output.node_names if model.output else ()


def _add_target(project: Project, wanted: Values | None) -> Change:
    data, model = project.data, project.model
    had = model.output.columns[: model.layers[-1]] if isinstance(model.output, Values) else ()
    if data and wanted and len(had) == model.layers[-1]:
        names = [target.column for target in had]
        if absent := [target for target in wanted.columns if target.column not in names]:
            return Change(f"Predict {absent[0].column}", _grow_outputs(project, 1, Values((*had, absent[0])), "linear"))
        if free := [name for name in data.features if name not in model.kinds and data.table[name].kind == "number"]:
            return Change(f"Predict {free[0]} too", with_targets(project, [*names, free[0]]))
    return Change("Add an unbound output", _grow_outputs(project, 1, model.output, "linear"))


def _grow_outputs(project: Project, count: int, output: Output | None, activation: str = "") -> Project:
    """Add neurons after those that are bound."""
    model, level = project.model, project.network.output_level
    is_binding = output is not model.output
    index = min(len(_output_names(model)), model.layers[-1]) if is_binding else model.layers[-1]
    network = edits.add_nodes(model.network, level, index, count, project.settings.seed)
    network = edits.with_activation(network, level, activation or network.activations[-1])
    return project.reshaped(replace(model, network=network, output=output))


def _keep_outputs(project: Project, order: Sequence[int]) -> Project:
    """The classes or targets follow their neurons, so that none comes to stand for another."""
    model, output = project.model, project.model.output
    bound = [index for index in order if index < len(_output_names(model))]
    if isinstance(output, Values):
        output = Values(tuple(output.columns[index] for index in bound))
    elif isinstance(output, Classes):
        output = replace_fields(output, classes=tuple(output.classes[index] for index in bound))
    network = edits.keep_nodes(model.network, model.network.output_level, order)
    project = project.reshaped(replace(model, network=network, output=output))
    if isinstance(output, Values) and project.data and bound and set(output.names) <= set(project.data.targets):
        return with_targets(project, output.names)
    return project


def _remove_output(project: Project, index: int) -> Project:
    model, neurons = project.model, project.model.layers[-1]
    if neurons == 2 and model.network.activations[-1] != "linear":
        return _with_network(project, edits.merge_outputs(model.network))
    if project.fits_data and index == neurons - 1 > 1 and (fewer := _with_classes(project, neurons - 1)):
        return fewer
    return _keep_outputs(project, [other for other in range(neurons) if other != index])


def _with_classes(project: Project, count: int) -> Project | None:
    """The project with that many classes in its generated or painted data, if the data can have them."""
    data = project.data
    if data is None or data.task != "classification":
        return None
    try:
        if data.painted:
            return fit_outputs(update_data(project, with_class_count(data, count)))
        return fit_outputs(regenerated(project, classes=count))
    except Refusal:
        return None
