"""A neuron keeps its name, whatever happens around it."""

from contextlib import suppress
from random import Random

import pytest

from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.errors import Refusal
from nnbuilder.explain.equations import equation
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.model.names import node_name
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.gestures import Gap, NewNode, PlacedLayer, PlacedNode, Slot, drop
from nnbuilder.project.edits.settings import reset
from nnbuilder.project.edits.shape import add_neuron, move_node, remove_node


def names(project):
    model = project.model
    return {node: node_name(model, *model.network.find(node)) for node in model.network.hidden_ids}


def test_a_moved_neuron_takes_its_name_along_and_a_new_one_takes_the_first_that_is_free():
    project = start_project(make_sample("ring"))
    assert list(names(project).values()) == ["N1", "N2", "N3", "N4", "N5", "N6"]
    project = move_node(project, 1, 0, 2, 2).project
    project = add_neuron(remove_node(project, 1, 1).project, 2, 0).project
    project = add_neuron(project, 1, 0).project
    assert list(names(project).values()) == ["N7", "N2", "N4", "N3", "N5", "N6", "N1"]
    text = str(equation(project.model, 2, 3))
    assert all(name in text for name in ("N7", "N2", "N4")) and "N3" not in text


@pytest.mark.parametrize("is_learned", [False, True])
def test_names_outlast_any_drags_a_reset_and_the_file(is_learned, tmp_path):
    project, random = start_project(make_sample("ring")), Random(1)
    project = project.with_weights(project.network) if is_learned else project
    for _ in range(150):
        before, level = names(project), random.randint(1, project.network.output_level)
        placed = [*map(PlacedNode, before), PlacedLayer(random.randint(1, project.network.output_level))]
        dragged = random.choice([NewNode("hidden"), random.choice(placed)])
        place = random.choice([*[Slot(level, random.randint(0, project.model.layers[level]))] * 3, Gap(level), None])
        with suppress(Refusal):
            project = drop(project, dragged, place).project
        after = names(project)
        assert all(after[node] == before[node] for node in before.keys() & after.keys())
        assert len(set(after.values())) == len(after)
    assert list(after.values()) != [f"N{number}" for number in range(1, len(after) + 1)]
    save_project(project, tmp_path / "saved.nnb")
    assert names(load_project(tmp_path / "saved.nnb")) == names(reset(project)) == after
