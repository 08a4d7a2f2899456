"""The arithmetic behind the views of layers and dimensions, against independent answers."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

import nnbuilder
from nnbuilder.data.images import Hand, images_of
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.engine.network import Network
from nnbuilder.explain.equations import collapsed_equations, is_linear
from nnbuilder.explain.layer_spaces import spaces_of, widest_directions
from nnbuilder.explain.surfaces import box_grid, dividing_surface, flat_cut
from nnbuilder.model.inputs import NumberInput
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Target, Values
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.slices import slice_for
from tests.project.pen import DIGITS, scrawled


def area(corners):
    """Of flat polygons in space, by their corners in order."""
    return np.linalg.norm(np.cross(corners, np.roll(corners, -1, axis=-2)).sum(-2), axis=-1).sum() / 2


def test_two_linear_neurons_summed_are_5x_plus_3y_plus_2():
    network = Network.of([np.array([[2, 3], [1, 2], [1, 1]]), np.array([[1], [1], [0]])], ["linear", "linear"])
    model = Model(network, (NumberInput("x"), NumberInput("y")), Values((Target("z"),)))
    assert is_linear(model) and collapsed_equations(model)[0] == "z = 5·x + 3·y + 2"
    assert not is_linear(model.with_network(Network.of(network.matrices, ["relu", "linear"])))


def test_a_plane_through_the_middle_of_a_cube_is_a_regular_hexagon():
    corners = flat_cut(np.ones(3), -1.5)
    assert np.allclose(corners.sum(1), 1.5) and area(corners) == pytest.approx(3 * 3**0.5 / 4)


def test_upright_missing_and_weightless_lines():
    assert sorted(flat_cut(np.array([2.0, 0]), -0.5).tolist()) == [[0.25, 0], [0.25, 1]]
    assert not len(flat_cut(np.ones(3), 1)) and not len(flat_cut(np.zeros(3), 0))


def test_surfaces_have_the_place_and_area_of_a_plane_and_a_ball():
    grid = box_grid(21, 3)
    plane = dividing_surface((grid @ (0.2, 0, 1) - 0.53)[None])
    assert np.allclose(plane @ (0.2, 0, 1), 0.53) and area(plane) == pytest.approx(1.04**0.5, rel=1e-3)
    ball = dividing_surface((np.linalg.norm(grid - 0.5, axis=1) - 0.37)[None])
    assert np.allclose(np.linalg.norm(ball - 0.5, axis=2), 0.37, atol=0.005)
    assert area(ball) == pytest.approx(4 * np.pi * 0.37**2, rel=0.03)
    assert dividing_surface(np.ones((1, 27))).shape == (0, 4, 3)


def test_three_classes_are_divided_where_the_winner_changes():
    x = box_grid(11, 3)[:, 0]
    quads = dividing_surface(np.array([0.33 - x, 0 * x, x - 0.72]))
    assert set(quads[..., 0].round(9).ravel()) == {0.33, 0.72} and area(quads) == pytest.approx(2)


def test_a_wide_layer_is_shown_along_its_principal_components():
    project = start_project(make_sample("digits"))
    space = spaces_of(project.model, x := project.probe())[0]
    reference = PCA(2).fit(x)
    assert space.kept == pytest.approx(reference.explained_variance_ratio_.sum(), abs=1e-3)
    assert np.linalg.svd(reference.components_ @ np.array(list(space.directions.values())))[1].min() > 0.99


def test_the_projection_does_not_flip_when_components_change_places():
    rng = np.random.default_rng(3)
    cloud, plane = rng.standard_normal((300, 5)), np.eye(5, 2)
    cloud -= cloud.mean(0)
    plane = widest_directions(cloud * (3, 2, 1, 0.5, 0.5), plane, 40)
    for first in np.linspace(3, 1.5, 40):
        before, plane = plane, widest_directions(cloud * (first, 2, 1, 0.5, 0.5), plane, 6)
        assert np.abs(plane - before).max() < 0.05


@pytest.mark.parametrize(("name", "width"), [("moons", 2), ("moons", 3), ("moons", 9), ("iris", 7), ("wave", 8)])
def test_the_view_of_the_last_hidden_layer_holds_all_that_decides_the_prediction(name, width):
    project = with_hidden(start_project(make_sample(name)), [width], ["tanh"])
    (first, last), x = project.network.matrices, project.probe()
    sums = np.tanh(x @ first[:-1] + first[-1]) @ last[:-1] + last[-1]
    space = spaces_of(project.model, x)[1]
    seen = space.places @ space.cuts[:-1] + space.cuts[-1]
    lead = (lambda z: z - z[:, :1]) if name == "iris" else (lambda z: z)
    assert np.allclose(lead(seen), lead(sums)) and 0 <= space.places.min() <= space.places.max() <= 1


def test_an_axis_swaps_with_the_third_and_the_slice_keeps_it():
    project = start_project(make_sample("iris"))
    cut = slice_for(project)
    first, second, third = cut.solid.shown
    (held,) = cut.solid.held
    assert cut.with_axis(0, third).solid.shown == (third, second, first)
    assert slice_for(project, cut.with_axis(2, held)).solid.shown == (first, second, held)


def test_drawn_digits_are_recognised_wherever_and_however_large_they_are_drawn():
    data, rng = make_sample("digits"), np.random.default_rng(11)
    model = nnbuilder.train(data, hidden=(32, 16), activation="relu", learning_rate=0.003, epochs=40)
    hand = Hand.of(images_of(data, np.arange(0, 1797, 7)))
    images = [hand.write(scrawled(strokes, rng)).ravel() for _, strokes in DIGITS * 4]
    assert np.mean(model.predict(np.array(images)).astype(str) == [name for name, _ in DIGITS * 4]) >= 0.85


def test_writing_follows_the_size_and_shade_of_other_images():
    images = np.full((5, 28, 28), 255.0)
    images[:, 4:24, 7:21] = 0
    images[:, 7:21, 10:18] = 255
    hand = Hand.of(images)
    written = hand.write([np.array(DIGITS[0][1][0]) * 300 + 40])
    rows, columns = np.nonzero(written < 128)
    assert (written.min(), written.max(), written[14, 14]) == (0, 255, 255)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (4, 23, 7, 20)
    for strokes in [[(0.5, 0.5)]], [[(0, 0.5), (1, 0.5)]]:
        assert hand.write([np.array(stroke) for stroke in strokes])[14, 14] < 128
