"""The gradient by layer and the loss surface, against finite differences and whole-project scores."""

from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.engine.network import BIAS
from nnbuilder.explain.gradient_sizes import GradientSizes, fading_text
from nnbuilder.explain.loss_surface import LossSurface, moved_to, path_of, point_of, some_weights, usual_pair
from nnbuilder.lessons.setups import trained
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.runs import replayed
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.project.edits.shape import add_layer, add_neuron
from nnbuilder.project.edits.weights import mute


def loss(project):
    return project.report().training.loss


@pytest.fixture(params=["ring", "parabola", "iris"])
def project(request):
    return trained(with_settings(start_project(make_sample(request.param)), batch_size=500), 4)


def test_each_layers_size_is_that_of_finite_differences(project):
    sizes, weights = GradientSizes().of(project), some_weights(project.network, 100)
    assert sizes[:, 0].tolist() == [0, 1, 2, 3, 4, 4]
    for shown, then in (sizes[-1], project), (sizes[1], replayed(project, 1)):
        slopes = {level: [] for level in range(1, project.network.output_level + 1)}
        for weight in weights:
            (at,) = point_of(then.network, [weight])
            up, down = (loss(moved_to(then, [weight], [at + by])) for by in (1e-3, -1e-3))
            slopes[project.network.find(weight[1])[0]].append((up - down) / 2e-3)
        assert shown[1:] == pytest.approx([np.sqrt(np.mean(np.square(each))) for each in slopes.values()], rel=0.02)


def test_the_curves_go_on_through_a_new_neuron_and_start_again_with_a_new_layer(project):
    sizes = GradientSizes()
    assert len(sizes.of(add_neuron(project, 1, 0).project)) == 6
    assert sizes.of(add_layer(project, 1).project).shape == (1, project.network.output_level + 2)


def test_the_surface_is_the_training_loss_with_those_two_weights_changed(project):
    ids = project.network.ids
    project = mute(project, ids[1][1], True)
    pairs = (
        usual_pair(project),
        ((ids[0][0], ids[1][0]), (BIAS, ids[-1][0])),
        usual_pair(project, ids[2][0]),
    )
    for pair in pairs:
        losses = LossSurface.of(project, pair, (3, 6)).losses
        across, up = np.linspace(-3, 3, len(losses)), np.linspace(-6, 6, len(losses))
        for row, column in (0, 0), (3, 20), (-1, 7):
            assert losses[row, column] == pytest.approx(loss(moved_to(project, pair, [across[column], up[row]])), 1e-3)


def test_the_path_tells_an_edit_from_training(project):
    pair = usual_pair(project)
    moved = moved_to(project, pair, [1, 2])
    assert path_of(moved, pair)[0][-1].tolist() == [1, 2]
    path, is_jump = path_of(trained(replace(moved, history=moved.history.marked("Move")), 2), pair)
    assert path[0].tolist() == point_of(replayed(project, 0).network, pair)
    assert np.flatnonzero(is_jump[:-1]).tolist() == [5]


def test_only_a_large_factor_is_remarked_on():
    texts = [fading_text(np.array(sizes)) for sizes in ([0.1, 0.3], [1e-5, 0.1, 0.0234], [0, 1], [50, 1], [1])]
    assert texts == ["", "2,300 times smaller in Hidden 1", "None reaches Hidden 1", "50 times larger in Hidden 1", ""]
