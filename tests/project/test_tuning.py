"""Equations, weights set by hand, and lines, all in the data's own units."""

from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.engine.network import BIAS
from nnbuilder.errors import Refusal
from nnbuilder.explain.activity import conditions, spread_of
from nnbuilder.explain.equations import equation
from nnbuilder.model.inputs import SquareInput
from nnbuilder.model.pieces import term_name
from nnbuilder.model.units import in_raw_units
from nnbuilder.project.edits.data import with_hidden
from nnbuilder.project.edits.lines import can_turn, move_line, nudge_line, pivot_for, tilt_line, turn_line
from nnbuilder.project.edits.shape import bind_input
from nnbuilder.project.edits.weights import Weights, freeze_neuron, freeze_weight, is_frozen, mute, set_weight
from nnbuilder.project.slices import slice_for
from tests.project.by_hand import EXAMPLES, FUNCTIONS, example, forward, raw_inputs, trained, work_out


def shown(project, level=1, index=0):
    return Weights.of(project.model, level, index).values


def sum_on(project, cut, *point):
    """The first neuron's sum at a point of the plot."""
    table = cut.table(*np.array(point)[:, None])
    raw = np.array([node.raw(table, slice(None))[0] for node in project.model.inputs])
    return forward(project.model, raw)[0][1][0]


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_equations_reproduce_the_prediction(name):
    project = example(name)
    model, values = project.model, raw_inputs(project, 7)
    for level, size in enumerate(model.layers[1:], 1):
        known = {term_name(model, level - 1, index): value for index, value in enumerate(values)}
        texts = [equation(model, level, index, 100).split(" = ", 1)[1] for index in range(size)]
        values = np.array([work_out(text.removeprefix("softmax"), **known) for text in texts])
    values = FUNCTIONS["softmax"](values) if model.network.activations[-1] == "softmax" else values
    table = project.data.table
    expected = model.outputs(table)[7] if model.classes else np.atleast_1d(model.predict(table)[7])
    assert values == pytest.approx(expected, rel=5e-3, abs=3e-3)


@pytest.mark.parametrize("name", ["placement+4", "plane", "two targets"])
def test_a_typed_weight_is_the_only_one_that_changes(name):
    project = example(name)
    for level in {1, project.network.output_level}:
        weights = Weights.of(project.model, level, 0)
        assert weights.values == pytest.approx(in_raw_units(project.model).matrices[level - 1][:, 0])
        for row in 0, len(weights) - 1:
            expected = np.where(np.arange(len(weights)) == row, -0.25, weights.values)
            assert shown(set_weight(project, weights.key(row), -0.25), level) == pytest.approx(expected)
    assert shown(project, 0, 1) == pytest.approx(in_raw_units(project.model).matrices[0][1])


def test_a_weight_too_large_to_compute_with_is_refused():
    project = example("ring", 0)
    with pytest.raises(Refusal, match="too large"):
        set_weight(project, Weights.of(project.model, 1, 0).key(0), 1e308)


@pytest.mark.parametrize(("name", "level"), [("placement", 1), ("placement", 2), ("plane", 1), ("churn", 1)])
@pytest.mark.parametrize("row", [0, -1])
def test_what_shows_as_frozen_keeps_its_number_through_training(name, level, row):
    project = example(name)
    weights = Weights.of(project.model, level, 0)
    project = freeze_weight(project, weights.key(row % len(weights)), True)
    frozen = np.array([is_frozen(project.model, weights.key(each)) for each in range(len(weights))])
    assert frozen[row]
    assert list(shown(trained(project, 3), level) == weights.values) == list(frozen)


def test_thawing_a_weight_thaws_the_bias_that_depends_on_it():
    project = example("placement", 0)
    neuron = project.network.ids[1][0]
    project = freeze_weight(freeze_neuron(project, neuron, True), (0, neuron), False)
    assert project.network.frozen == {(1, neuron)}


def test_a_muted_neuron_counts_for_nothing_and_an_output_cannot_be_muted():
    project = example("ring")
    muted = mute(project, project.network.ids[1][1], True)
    assert "+ 0·N2" in equation(muted.model, 2, 0)
    assert list(shown(muted, 2)) == list(shown(project, 2))
    with pytest.raises(Refusal):
        mute(project, project.network.ids[-1][0], True)


@pytest.mark.parametrize("name", ["parabola", "ring", "placement+4", "digits", "bent"])
def test_a_moved_line_passes_through_the_point(name):
    project = example(name.replace("bent", "ring"))
    if name == "bent":
        project = bind_input(project, 0, SquareInput("x1")).project
    cut = slice_for(project)
    point = np.array([axis.low + 0.3 * (axis.high - axis.low) for axis in cut.axes])
    moved = move_line(project, cut, project.network.ids[1][0], point)
    assert sum_on(moved, cut, *point) == pytest.approx(0, abs=1e-9)
    assert list(shown(moved)[:-1]) == list(shown(project)[:-1])
    assert can_turn(project.model, cut) == (name not in ("parabola", "bent"))


@pytest.mark.parametrize("name", ["placement", "placement+4"])
@pytest.mark.parametrize("arm", [(1, 20), (0, 15), (-2, 0)])
def test_a_turned_line_passes_through_the_pivot_and_the_handle(name, arm):
    project = example(name)
    cut, neuron = slice_for(project), project.network.ids[1][0]
    centre = np.array([axis.usual for axis in cut.axes])
    pivot = pivot_for(project, cut, neuron, centre, centre + 1)
    turned = turn_line(project, cut, neuron, pivot, centre + arm)
    assert [sum_on(turned, cut, *point) for point in (centre, centre + arm)] == pytest.approx([0, 0], abs=1e-9)
    before, after = (np.linalg.norm(each.network.matrices[0][:-1, 0]) for each in (project, turned))
    assert after == pytest.approx(before)


def test_nudges_go_the_way_they_say_and_keep_the_sides():
    project = example("ring", 0)
    cut, neuron = slice_for(project), project.network.ids[1][0]
    for sign in 1, -1:
        for source, value in (0, 0), (1, sign), (BIAS, 0):
            project = set_weight(project, (source, neuron), value)
        height = 0.1 * (cut.axes[1].high - cut.axes[1].low)
        assert sum_on(nudge_line(project, cut, neuron, 0.1), cut, 0, height) == pytest.approx(0, abs=1e-9)
        across, up, _ = shown(tilt_line(project, cut, neuron, 45))
        assert (-across / up, np.sign(up)) == pytest.approx((1, sign), abs=0.1)
    flat = set_weight(project, (1, neuron), 0)
    with pytest.raises(Refusal, match="no line"):
        tilt_line(flat, cut, neuron, 5)


@pytest.mark.parametrize(("activation", "word"), [("relu", "dead"), ("tanh", "saturated"), ("sigmoid", "saturated")])
def test_only_stuck_neurons_are_marked(activation, word):
    project = with_hidden(example("ring", 0), [3], [activation])
    assert conditions(project) == {}
    neuron = project.network.ids[1][2]
    project = set_weight(project, (BIAS, neuron), -40)
    assert conditions(project) == {neuron: word}
    assert spread_of(project, 1, 2).condition == word
    assert conditions(replace(project, data=None)) == {}


def test_the_spread_is_in_the_units_of_the_equation():
    project = example("parabola")
    rows, table = project.split.training, project.data.table
    assert spread_of(project, 0, 0).sums == pytest.approx(table["x"].values[rows])
    assert spread_of(project, 2, 0).sums == pytest.approx(project.model.predict(table)[rows])
