"""A walk written out as one would work it by hand. Lines are written on demand, as a layer may have millions."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array, run
from nnbuilder.engine.network import BIAS
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.passes import TrainingPass, output_and_slope
from nnbuilder.explain import update_text
from nnbuilder.explain.equations import factor, number, products_text, weight_name
from nnbuilder.explain.one_row import RUNS_AWAY, Stage, Walk
from nnbuilder.model.inputs import CategoryInput, DateInput, ThresholdInput
from nnbuilder.model.names import counted, layer_name, node_name
from nnbuilder.model.outputs import Classes, Values, winners
from nnbuilder.model.units import UNSCALED, is_scaled, units_of
from nnbuilder.project.edits.weights import Weight

LARGEST_EXPONENT = 30
CLASSES_BEFORE_LOSS = 4
"""With more, the loss comes first and the likeliest classes next, so that they are in sight."""
MOST_EDGE_TAGS = 32
MOST_INPUTS_CALLED_SCALED = 4
"""More inputs are drawn too small for the word."""


class Line(NamedTuple):
    """It reads "name  working = value  note"."""

    name: str
    working: str
    value: str
    note: str = ""
    target: int | Weight | None = None
    """The node or edge that it is about."""
    share: float | None = None
    """A probability, to be drawn as a bar."""


class Working(NamedTuple):
    caption: str
    length: int
    line: Callable[[int, int], Line]
    """Takes the line's number, and how many terms of a sum there is room for."""
    terms: int = 0
    """How many terms each line's sum has in full."""


def page(walk: Walk, stage: Stage) -> Working:
    model, level = walk.project.model, stage.level
    if stage.kind == "inputs":
        how = "is centred and scaled: (value − mean) / standard deviation" if is_scaled(model) else "enters as it is"
        return Working(f"Each number {how}. A category is 1 or 0.", model.layers[0], partial(_input, walk))
    if stage.kind == "forward":
        sources, neurons = model.layers[level - 1 : level + 1]
        return Working(_forward_caption(walk, level), neurons, partial(_neuron, walk, level), sources)
    if stage.kind == "backward":
        length = model.layers[level] * (model.layers[level - 1] + 2)
        return Working(_backward_caption(walk, level), length, partial(_gradient, walk, level))
    if stage.kind == "update":
        length, terms = model.parameters if walk.update else 0, 2 * OPTIMIZERS[walk.project.settings.optimizer].averages
        return Working(_update_caption(walk), length, partial(_change, walk), terms)
    return _class_result(walk, model.output) if isinstance(model.output, Classes) else _value_result(walk)


def tags(walk: Walk, stage: Stage, shown: Collection[int], selected: int | None = None) -> dict[int | Weight, str]:
    """Short numbers for the nodes in `shown` and the edges between them, as far as the walk has come."""
    network, passed = walk.project.network, walk.passed
    places = [[index for index, node in enumerate(ids) if node in shown] for ids in network.ids]
    found: dict[int | Weight, str] = {}
    if stage.kind != "update":
        for level in range(stage.level + 1 if stage.kind in ("inputs", "forward") else len(places)):
            is_back = stage.kind == "backward" and level >= stage.level
            values = _deltas(walk, level) if is_back else walk.outputs(level)
            found |= {network.ids[level][index]: "δ " * is_back + _short(values[index]) for index in places[level]}
        for index in places[0] if network.sizes[0] <= MOST_INPUTS_CALLED_SCALED else ():
            if (source := walk.project.model.inputs[index]) and source.scaling != UNSCALED:
                found[network.ids[0][index]] = f"scaled {_short(walk.x[index])}"
    on_edges: dict[int, Array] = {}
    if stage.kind == "backward" and isinstance(passed, TrainingPass):
        on_edges = {stage.level: passed.gradients[stage.level - 1]}
    elif stage.kind == "update" and walk.update:
        on_edges = dict(enumerate(walk.update.changes, 1))
    for level, matrix in on_edges.items():
        room = MOST_EDGE_TAGS // len(on_edges)
        sources, neurons = network.ids[level - 1], network.ids[level]
        edges = {(sources[i], neurons[j]): matrix[i, j] for i in places[level - 1] for j in places[level]}
        # The selected node's come first, then the largest. A steady order keeps the tags from jumping about.
        largest = sorted(edges, key=lambda edge: (selected not in edge, -abs(edges[edge])))[:room]
        for edge in sorted(largest, key=lambda edge: (selected not in edge, edge)):
            found[edge] = "+" * bool(stage.kind == "update" and edges[edge] > 0) + _short(edges[edge])
    return found


def _short(value: float) -> str:
    return number(value, 3 if abs(value) >= 0.1 else 2 if abs(value) >= 1e-3 else 1)


def _input(walk: Walk, index: int, _: int) -> Line:
    model, (table, row, _truth) = walk.project.model, walk.case
    node = model.inputs[index]
    line = Line(node_name(model, 0, index), "", number(walk.x[index]), "", model.network.ids[0][index])
    if node is None:
        return line._replace(note="it has no column")
    if isinstance(node, CategoryInput | DateInput | ThresholdInput):
        return line._replace(note=f"{node.column} is {table[node.column].text(row) or 'missing'}")
    missing = [name for name in node.kinds if not table[name].text(row)]
    (mean, scale), digits = node.scaling, units_of(model, 1).digits + 1
    raw = node.raw(table, np.array([row]))[0]
    working = f"({number(raw, digits)} − {factor(mean, digits)}) / {number(scale)}" * (node.scaling != UNSCALED)
    note = f"{missing[0]} is missing, so its middle value stands in" if missing else ""
    return line._replace(working=working, note=note or "held at its fence" * (raw in node.fence))


def _forward_caption(walk: Walk, level: int) -> str:
    network = walk.project.network
    name = network.activations[level - 1]
    then = {"linear": "", "softmax": " Softmax shares out exp(sum)."}.get(name, f" Then {ACTIVATIONS[name].label}.")
    if level == 1 and is_scaled(walk.project.model):
        return f"Weight × scaled input, plus the bias.{then} The Neuron tab has these weights in the data's units."
    if level == network.output_level and (stuck := network.untrainable_level()):
        return f"No gradient passes back through {layer_name(walk.project.model, stuck)}, so there is no backward pass."
    return f"Each neuron adds up weight × value over {layer_name(walk.project.model, level - 1)}, and its bias.{then}"


def _neuron(walk: Walk, level: int, index: int, most_terms: int) -> Line:
    model, network = walk.project.model, walk.project.network
    column, node = network.live_matrices[level - 1][:, index], network.ids[level][index]
    sums, name = walk.passed.sums[level - 1][:, 0], network.activations[level - 1]
    working = products_text(column[:BIAS], walk.outputs(level - 1), column[BIAS], most_terms)
    if name == "softmax":
        shift = sums.max() if abs(sums.max()) > LARGEST_EXPONENT else 0.0
        exponent = number(sums[index]) + (f" − {factor(shift)}" if shift else "")
        working += f" = {number(sums[index])}  →  exp({exponent}) / {number(np.exp(sums - shift).sum())}"
    elif name != "linear":
        working += f" = {number(sums[index])}  →  {ACTIVATIONS[name].label}({number(sums[index])})"
    value = number(walk.outputs(level)[index])
    return Line(node_name(model, level, index), working, value, "muted" * (node in network.muted), node)


def _class_result(walk: Walk, output: Classes) -> Working:
    network, y = walk.project.network, walk.y
    assert y is not None and walk.loss is not None
    outputs = walk.outputs(network.output_level)
    shares, winner, truth = output.decode(outputs), int(output.decide(outputs)), int(winners(y))
    if network.activations[-1] == "softmax" or (network.activations[-1] == "sigmoid" and len(y) == 1):
        # Near 1, the loss is all in the digits after the nines.
        digits = 4 + int(np.nan_to_num(-np.log10(np.clip(walk.loss, 1e-11, 1))))
        name, working = "cross-entropy", f"−ln P({output.classes[truth]}) = −ln({number(shares[truth], digits)})"
    elif network.activations[-1] == "sigmoid":
        name = "cross-entropy"
        working = "−ln(" + " × ".join(map(number, np.where(y, outputs, 1 - outputs))) + ")" if len(y) <= 8 else ""
    else:
        name, working = "mean squared error", ""
    loss = Line("loss", working, number(walk.loss), name)
    order = np.argsort(-shares, kind="stable").tolist() if len(shares) > CLASSES_BEFORE_LOSS else range(len(shares))
    loss_place = len(shares) if len(shares) <= CLASSES_BEFORE_LOSS else 0

    def line(place: int, _: int) -> Line:
        if place == loss_place:
            return loss
        index = order[place - (place > loss_place)]
        note = ", ".join(["the winner"] * (index == winner) + ["the true class"] * (index == truth))
        node = network.ids[-1][index if len(y) > 1 else 0]
        return Line(f"P({output.classes[index]})", "", number(shares[index]), note, node, float(shares[index]))

    verdict = "which is right" if winner == truth else f"but the true class is {output.classes[truth]}"
    how = f"Above the threshold of {output.threshold:g}, {output.classes[1]} wins. Here" if output.has_threshold else ""
    caption = f"{how or 'The highest probability wins'}: {output.classes[winner]}, {verdict}."
    if len(y) > 1 and network.activations[-1] != "softmax":
        caption += f" Each answers alone, so they add up to {number(outputs.sum(), 3)}."
    return Working(caption, len(shares) + 1, line)


def _value_result(walk: Walk) -> Working:
    model, y = walk.project.model, walk.y
    assert y is not None and walk.loss is not None and isinstance(model.output, Values)
    outputs, targets, loss = walk.outputs(model.network.output_level), model.output.columns, number(walk.loss)

    def line(index: int, most_terms: int) -> Line:
        if index == len(targets):
            squares = " + ".join(f"({number(a)} − {factor(b)})²" for a, b in zip(outputs, y, strict=True))
            working = squares if len(y) == 1 else f"({squares}) / {len(y)}" if len(y) <= most_terms else ""
            return Line("loss", working, loss, "mean squared error" + ", in scaled units" * is_scaled(model))
        target, node = targets[index], model.network.ids[-1][index]
        working = f"{number(outputs[index])} × {number(target.scale)} + {factor(target.mean, 6)}" * is_scaled(model)
        predicted, true = (number(each[index] * target.scale + target.mean, 6) for each in (outputs, y))
        return Line(target.column, working, predicted, f"the true value is {true}", node)

    how = "is turned back into the data's units: output × scale + mean" if is_scaled(model) else "is the prediction"
    return Working(f"The output {how}.", len(targets) + 1, line)


def _deltas(walk: Walk, level: int) -> Array:
    assert isinstance(walk.passed, TrainingPass)
    deltas: Array = walk.passed.deltas[level - 1][:, 0]
    return deltas


def _backward_caption(walk: Walk, level: int) -> str:
    is_output = level == walk.project.network.output_level
    delta = "output − truth" if is_output else "Σ(weight × next δ) × slope"
    if is_output and walk.project.network.activations[-1] == "linear":
        delta = f"2 × ({delta})" + " / outputs" * (walk.project.model.layers[-1] > 1)
    return f"δ, how the loss changes with a neuron's sum, is {delta}. An edge's gradient is its input × δ."


def _gradient(walk: Walk, level: int, place: int, most_terms: int) -> Line:
    """For each neuron, its δ and then the gradient of each of its weights."""
    model = walk.project.model
    assert isinstance(walk.passed, TrainingPass)
    index, row = divmod(place, model.layers[level - 1] + 2)
    delta = _deltas(walk, level)[index]
    if row == 0:
        name, node = f"δ {node_name(model, level, index)}", model.network.ids[level][index]
        return Line(name, _delta_working(walk, level, index, most_terms), number(delta), "", node)
    name, weight = _weight(walk, level, row - 1, index)
    incoming = 1.0 if weight[0] == BIAS else walk.outputs(level - 1)[row - 1]
    gradient = walk.passed.gradients[level - 1][row - 1, index]
    note = _why_still(walk, weight)
    return Line(f"    {name}", f"{number(incoming)} × {factor(delta)}", number(gradient), note, weight)


def _delta_working(walk: Walk, level: int, index: int, most_terms: int) -> str:
    network, outputs = walk.project.network, walk.outputs(level)
    if level == network.output_level:
        assert walk.y is not None
        error = f"{number(outputs[index])} − {factor(walk.y[index])}"
        if network.activations[-1] != "linear":
            return error
        return f"2 × ({error})" + f" / {len(outputs)}" * (len(outputs) > 1)
    slope = np.empty(1)
    run(output_and_slope(network.activations[level - 1], walk.passed.sums[level - 1][index], outputs[[index]], slope))
    passed_back = products_text(network.live_matrices[level][index], _deltas(walk, level + 1), None, most_terms)
    return f"({passed_back}) × {factor(slope[0])}"


def _update_caption(walk: Walk) -> str:
    settings = walk.project.settings
    if walk.update is None or walk.loss is None:
        return RUNS_AWAY
    optimizer, steps = OPTIMIZERS[settings.optimizer], walk.update.earlier.steps
    assumed = ["on this row alone"]
    if optimizer.averages:
        assumed.append(f"remembering {counted(steps, 'step')}" if steps else "with no earlier steps")
    assumed += ["with the penalty"] * bool(settings.l1 or settings.l2 or settings.input_penalty)
    assumed += ["without dropout"] * bool(settings.dropout) + ["without averaging"] * bool(settings.averaging)
    losses = f"Loss {number(walk.loss)} → {number(walk.update.loss)}"
    return f"{optimizer.label}: {update_text.rule(settings)}. {losses} {', '.join(assumed)}."


def _change(walk: Walk, place: int, _: int) -> Line:
    network, update = walk.project.network, walk.update
    assert update is not None and isinstance(walk.passed, TrainingPass)
    starts = list(accumulate((matrix.size for matrix in network.matrices), initial=0))
    level = bisect_right(starts, place)
    index, row = divmod(place - starts[level - 1], len(network.matrices[level - 1]))
    name, weight = _weight(walk, level, row, index)
    parts = network.matrices, update.changes, walk.passed.gradients, update.gradients, *update.earlier.averages
    old, change, own, gradient, *averages = (float(each[level - 1][row, index]) for each in parts)
    if still := _why_still(walk, weight):
        return Line(name, "", number(old, 5), still, weight)
    working = update_text.working(walk.project.settings, old, gradient, averages, update.earlier.steps + 1)
    is_penalised = abs(gradient - own) > 1e-4 * abs(own) + 1e-6
    note = f"{number(gradient - own, 2)} of the gradient is penalty" * is_penalised
    return Line(name, working, number(old + change, 5), note, weight)


def _weight(walk: Walk, level: int, row: int, index: int) -> tuple[str, Weight]:
    model, ids = walk.project.model, walk.project.network.ids
    row = BIAS if row == len(ids[level - 1]) else row
    return weight_name(model, level, row, index), (BIAS if row == BIAS else ids[level - 1][row], ids[level][index])


def _why_still(walk: Walk, weight: Weight) -> str:
    network = walk.project.network
    return "frozen" if weight in network.frozen else "" if network.muted.isdisjoint(weight) else "muted, so not used"
