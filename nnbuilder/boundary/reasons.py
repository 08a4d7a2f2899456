"""Why a drawing gives the network that it does, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from nnbuilder.boundary.deduce import Deduction
from nnbuilder.boundary.weights import Join
from nnbuilder.engine.calls import Array
from nnbuilder.model.names import counted, node_name

Place = tuple[int, int]
"""A neuron's level and index."""


@dataclass(frozen=True)
class Reason:
    """What one layer does, and each of its neurons."""

    heading: str
    text: str
    neurons: dict[Place, str]


def reasons(deduction: Deduction, smallest: bool = False) -> list[Reason]:
    model, joins = deduction.model(smallest), deduction.joins
    classes, last, lines = model.classes, model.network.output_level, len(deduction.lines)
    rest = classes[deduction.rest]
    if last == 1 and lines > 1:
        text = "Each class has a straight sum, and the highest wins. The lines are where two sums tie."
        wins = {(1, code): f"highest in {classes[code]}" for code in sorted({deduction.rest, *(j.code for j in joins)})}
        return [Reason(f"These {lines} lines need no hidden layer", text, wins)]
    if last == 1:
        [join] = joins
        line = deduction.lines[0] * (1 if join.on else -1)
        says = f"{classes[join.code]} where {inequality(deduction, line)}; otherwise {rest}"
        text = "One neuron draws one line, and the output neuron can be that one." + _numbering(deduction)
        return [Reason("1 line needs no hidden layer", text, {(1, output_of(join.code, classes)): says})]

    found = [
        Reason(
            f"These {lines} lines are {lines} first-layer neurons",
            "Each fires on one side of its line." + _sharing(deduction) + _numbering(deduction),
            {(1, index): inequality(deduction, line) for index, line in enumerate(deduction.lines)},
        )
    ]
    names = [node_name(model, 1, index) for index in range(lines)]
    if last == 2 and smallest and deduction.smallest:
        text = "The right weights make every join at once, which saves a layer."
        return [
            *found,
            Reason("The output makes the joins alone", text, _votes(model.network.matrices[1], names, classes)),
        ]
    ways = [_all_of(join, names) for join in joins]
    heading, text = "The output joins the lines", "No class needs more than one join, so no layer is spent on them."
    if len(classes) == 2:
        text = "One class is a single piece with no dents, so one join is enough."
    if last == 3:
        heading = f"These {len(joins)} joins are {len(joins)} second-layer neurons"
        neurons = {(2, index): f"when {way}" for index, way in enumerate(ways)}
        found.append(Reason(heading, "Each fires in one piece that lines fence in.", neurons))
        ways = [node_name(model, 2, index) for index in range(len(joins))]
        heading, text = "The output makes the last join", "It puts the pieces together."
    if any(deduction.unless):
        text += " An inner piece outweighs the one around it."
    inner = ways if last == 3 else [f"in {classes[join.code]}" for join in joins]
    ways = [
        way + "".join(f" {'nor' if place else 'but not'} {inner[other]}" for place, other in enumerate(others))
        for way, others in zip(ways, deduction.unless, strict=True)
    ]
    outputs, either = {}, ", or " if any(deduction.unless) else " or "
    for code in dict.fromkeys(join.code for join in joins if join.code != deduction.rest):
        any_of = either.join(way for way, join in zip(ways, joins, strict=True) if join.code == code)
        outputs[last, output_of(code, classes)] = f"{classes[code]} where {any_of}"
    if len(classes) == 2:
        outputs[last, 0] += f"; otherwise {rest}"
    else:
        outputs[last, deduction.rest] = f"{rest} everywhere else"
    return [*found, Reason(heading, text, dict(sorted(outputs.items())))]


def inequality(deduction: Deduction, line: Array) -> str:
    """The side on which a line's neuron fires, in the data's own names and units."""
    bounds, (across, up) = deduction.regions.bounds, deduction.regions.plane.columns
    # Solve for the column that the line is flatter against, so that the slope shown is never huge.
    own = int(abs(line[1]) >= 0.05 * abs(line[0]))
    slopes = line[:2] / bounds.size
    slope, constant = -slopes[1 - own] / slopes[own], (slopes @ bounds.low - line[2]) / slopes[own]
    fine = bounds.size[own] / 100
    times = _rounded(slope, fine / np.abs([bounds.low[1 - own], bounds.high[1 - own]]).max())
    terms = [(times, f"·{(up, across)[own]}"), (_rounded(constant, fine), "")]
    return f"{(across, up)[own]} {'>' if line[own] > 0 else '<'} {_sum(terms)}"


def output_of(code: int, classes: Sequence[str]) -> int:
    """The index of the output neuron that decides for a class."""
    return code if len(classes) > 2 else 0


def _sharing(deduction: Deduction) -> str:
    strokes = deduction.regions.drawing.strokes
    drawn = sum(len(stroke.corners) - (not stroke.closed) for stroke in strokes)
    shared, idle = drawn - len(deduction.regions.lines), len(deduction.regions.lines) - len(deduction.lines)
    notes = [" Segments in line share a neuron."] if shared else []
    if idle:
        notes.append(f" {counted(idle, 'more line has', 'more lines have')} one class on both sides, and no neuron.")
    return "".join(notes)


def _numbering(deduction: Deduction) -> str:
    """How a category is a number in the lines' equations."""
    axes = (axis for axis in deduction.regions.plane.axes if axis.categories)
    return "".join(f" Here {axis.column} counts from 0 ({axis.categories[0]}) along its axis." for axis in axes)


def _all_of(join: Join, names: Sequence[str]) -> str:
    return " and ".join(names[line] if line in join.on else f"not {names[line]}" for line in join.lines)


def _votes(matrix: Array, names: Sequence[str], classes: Sequence[str]) -> dict[Place, str]:
    """The output's sums, scaled so that the smallest weight is 1."""
    sizes = np.abs(matrix[:-1])
    weights = (matrix / sizes[sizes > 1e-4].min()).round(3)
    sums = [list(zip(column, [*(f"·{name}" for name in names), ""], strict=True)) for column in weights.T.tolist()]
    if len(classes) > 2:
        return {(2, code): f"{name} scores {_sum(sums[code])}" for code, name in enumerate(classes)}
    *votes, (bias, _) = sums[0]
    return {(2, 0): f"{classes[1]} where {_sum(votes)} > {_sum([(-bias, '')])}; otherwise {classes[0]}"}


def _rounded(value: float, step: float) -> float:
    return round(float(value), -floor(log10(step)))


def _sum(terms: Sequence[tuple[float, str]]) -> str:
    text = ""
    for factor, name in terms:
        if factor:
            sign = (" − " if factor < 0 else " + ") if text else "−" * (factor < 0)
            text += sign + (name[1:] if name and abs(factor) == 1 else f"{abs(factor):.12g}{name}")
    return text or "0"
