"""Long chains of edits with no window, which reach odd projects sooner than the mouse does."""

import os
from collections import deque
from contextlib import suppress
from functools import partial
from random import Random

import numpy as np
import pytest

from nnbuilder.data.loading import load
from nnbuilder.data.painting import blank_sheet
from nnbuilder.data.samples.catalog import regenerate
from nnbuilder.errors import Refusal
from nnbuilder.model.inputs import ProductInput, SineInput, SquareInput, ThresholdInput
from nnbuilder.project.document import Change, Project
from nnbuilder.project.edits.columns import set_kind, set_role
from nnbuilder.project.edits.data import (
    cleared,
    generate_data,
    open_data,
    set_target,
    start_project,
    suggested_network,
    update_data,
    with_targets,
)
from nnbuilder.project.edits.inputs_outputs import fit_to_data
from nnbuilder.project.edits.paint import add_class, can_paint, dab, erase, sketch
from nnbuilder.project.edits.pieces import cut_into_pieces, join_pieces
from nnbuilder.project.edits.runs import replayed, stops
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.project.edits.shape import (
    activation_choices,
    add_column,
    add_input,
    add_layer,
    add_output,
    bind_input,
    made_trainable,
    move_layer,
    move_node,
    remove_layer,
    remove_node,
    set_activation,
    set_width,
)
from nnbuilder.project.edits.weights import freeze_neuron, mute
from nnbuilder.project.run import Run, obstacle
from nnbuilder.project.slices import slice_for
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.points import points_on
from nnbuilder.ui.render.frames import make_frame
from tests.ui import faults
from tests.ui.extremes import TABLES, write_extreme
from tests.ui.files import odd_table, plants

EDITS = int(os.environ.get("NNBUILDER_EDITS", "400"))
SETTINGS = {
    "learning_rate": (0.01, 10, 1e30, 1e300),
    "held_out": (0, 0.2, 0.9),
    "optimizer": ("sgd", "adam"),
    "l2": (0, 1e300),
    "batch_size": (1, 32, 10**30),
    "decay_epochs": (0, 1, 10**9),
    "averaging": (0, 0.99),
    "weight_decay": (0, 1e30),
    "input_penalty": (0, 1e30),
    "seed": (0, 10**30),
}


def trained(project):
    if obstacle(project):
        return project
    run = Run(project)
    for _ in range(3):
        run.advance(step_by_step=True)
    return run.snapshot() or project


def possible_edits(project, random, datasets):
    pick, sizes, data = random.choice, project.model.layers, project.data
    last, level, other = len(sizes) - 1, random.randrange(len(sizes)), random.randrange(len(sizes))
    setting = pick(list(SETTINGS))
    yield from (trained, trained, trained, reset, fit_to_data, generate_data)
    yield from (add_output, made_trainable, pick([cleared, suggested_network]))
    yield partial(open_data, data=pick([None, pick(datasets), pick(datasets)]))
    yield partial(with_settings, **{setting: pick(SETTINGS[setting])})
    yield partial(add_input, index=random.randint(0, sizes[0]))
    yield partial(add_layer, level=max(level, 1))
    yield partial(remove_layer, level=level)
    yield partial(move_layer, level=level, to_level=max(other, 1))
    yield partial(set_width, level=level, width=random.randrange(6))
    if project.history.moments:
        yield partial(replayed, stop=random.randrange(len(stops(project))))
    if level:
        yield partial(set_activation, level=level, activation=pick(activation_choices(project, level)))
    if sizes[level]:
        index = random.randrange(sizes[level])
        yield partial(remove_node, level=level, index=index)
        yield partial(move_node, level=level, index=index, to_level=other, to_index=random.randint(0, sizes[other]))
        if 0 < level < last:
            yield partial(mute, neuron=project.network.ids[level][index], muted=pick([True, False]))
            yield partial(freeze_neuron, neuron=project.network.ids[level][index], frozen=pick([True, False]))
    if data is None:
        return
    name, cut = pick(data.table.names), slice_for(project)
    yield partial(set_role, name=name, role=pick(["input", "target", "left out"]))
    yield partial(add_column, name=name, index=sizes[0])
    if name in data.targets:
        yield partial(set_target, names=[name], task=pick(["classification", "regression"]))
    else:
        yield partial(set_kind, name=name, kind=pick(["number", "category", "text"]))
        if data.task == "regression" and data.table[name].kind == "number":
            yield partial(with_targets, names=[*data.targets, name])
    if sizes[0] and (numbers := [each for each in data.features if data.table[each].kind == "number"]):
        one, two = pick(numbers), pick(numbers)
        sources = SquareInput(one), SineInput(one), ProductInput(one, other=two), ThresholdInput(one, above=0.0)
        yield partial(bind_input, index=random.randrange(sizes[0]), source=pick(sources))
        yield from (partial(edit, index=random.randrange(sizes[0])) for edit in (cut_into_pieces, join_pieces))
    if data.recipe:
        yield lambda project: update_data(project, regenerate(data, rows=pick([20, 50])))
    if can_paint(project, cut):
        place = np.array([[random.uniform(axis.low, axis.high) for axis in cut.axes]])
        yield partial(erase, rows=np.arange(pick([len(data.table), len(data.table) // 2])))
        if data.classes:
            yield add_class
            yield partial(dab, cut=cut, places=place, code=random.randrange(len(data.classes)))
        else:
            yield partial(sketch, cut=cut, start=np.array([cut.axes[0].low, 0]), end=np.append(place, 1))


def check(project, path):
    cut = slice_for(project)
    make_frame(project, cut, frozenset(ids[0] for ids in project.network.ids if ids), THEME.colors, True)
    if project.data and cut.shown:
        points_on(cut, project.data, project.split)
    assert len(project.model.inputs) == project.model.layers[0]
    assert not project.data or not set(project.model.columns) & set(project.data.targets)
    faults.check_saves_whole(project, path)


@pytest.mark.parametrize("seed", [int(os.environ.get("NNBUILDER_SEED", "0"))])
def test_each_edit_is_refused_or_leaves_a_project_that_draws_and_saves(themed_app, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    paths = [plants(tmp_path / "plants.csv"), odd_table(tmp_path / "odd.csv")] * 3
    paths += [write_extreme(name, tmp_path) for name in TABLES if name != "infinite"]
    datasets = [load(each) for each in (*paths, "sample:ring", "sample:wave", "sample:xor")]
    datasets += [blank_sheet("classification"), blank_sheet("regression")] * 2
    random, project, done = Random(seed), Project(), deque(maxlen=5)
    with faults.no_faults(lambda: f"with {project.model.layers} on {project.data and project.data.name}: {[*done]}"):
        for _ in range(EDITS):
            edit = random.choice(list(possible_edits(project, random, datasets)))
            plain = {key: value for key, value in getattr(edit, "keywords", {}).items() if np.isscalar(value)}
            done.append(f"{getattr(edit, 'func', edit).__name__} {plain or ''}"[:80])
            with faults.carrying_on():
                edited = project
                with suppress(Refusal):
                    edited = edit(project)
                edited = edited.project if isinstance(edited, Change) else edited
                if edited is not project:
                    check(edited, tmp_path / "saved.nnb")
                    project = edited


def test_a_category_with_no_values_cannot_be_painted_on():
    sheet = set_kind(start_project(blank_sheet("regression")), "x", "category")
    assert not can_paint(sheet, slice_for(sheet))
