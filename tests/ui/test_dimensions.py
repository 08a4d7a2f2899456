"""The views of layers and dimensions on the real window. Every line and number is worked out again by hand."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt

from nnbuilder.data.samples.catalog import generate_for_shape, make_sample
from nnbuilder.data.splits import HELD_OUT
from nnbuilder.model.inputs import SquareInput
from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import cleared, start_project, with_hidden
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.project.edits.shape import add_input, add_layer, bind_input, set_width
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.box import Camera
from nnbuilder.ui.state.feed import Feed
from tests.project.by_hand import example
from tests.project.pen import DIGITS
from tests.ui.driving import Driver, stroke
from tests.ui.files import open_file

BENDS = {"tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "linear": lambda z: z}


def sums(model, raw, level):
    """A layer's sums, for rows in the data's own units."""
    values = (np.asarray(raw) - [node.mean for node in model.inputs]) / [node.scale for node in model.inputs]
    for number, matrix in enumerate(model.network.matrices[:level]):
        values = BENDS[model.network.activations[number - 1]](values) if number else values
        values = values @ matrix[:-1] + matrix[-1]
    return values


def raw_rows(project, rows):
    return np.column_stack([project.data.table[name].values[rows] for name in project.model.columns])


def in_units(shares, axes):
    return shares * [axis.high - axis.low for axis in axes] + [axis.low for axis in axes]


def settle(user):
    user.settle()
    user.wait(lambda: all(feed.is_current for feed in user.window.findChildren(Feed)))
    user.window.grab()


def show(user, data, hidden=None, activation="tanh"):
    project = start_project(make_sample(data) if isinstance(data, str) else data)
    user.session.open(project if hidden is None else with_hidden(project, hidden, [activation] * len(hidden)))
    settle(user)


def select(user, level, index):
    user.window.context.selection.select(node := user.project.network.ids[level][index])
    settle(user)
    return node


@pytest.fixture
def views(user):
    return user.window.build.dimensions


def test_a_deeper_neuron_draws_its_bent_boundary_and_shades_its_side(user, views):
    user.train(epochs=60)
    plot, places = user.window.build.regions.plot, np.random.default_rng(0).uniform(-0.9, 0.9, (300, 2))
    settle(user)
    plain = plot.viewport().grab().toImage()
    node = select(user, 2, 1)
    on_line = sums(user.project.model, np.vstack(views.overlay.marks.boundaries[node]), 2)[:, 1]
    assert len(on_line) > 50 and np.abs(on_line).max() < 0.02
    shaded, sides = plot.viewport().grab().toImage(), sums(user.project.model, places, 2)[:, 1]
    pixels = [user.on_plot(*place).toPoint() for place in places]
    is_shaded = np.array([plain.pixel(pixel) != shaded.pixel(pixel) for pixel in pixels])
    assert is_shaded[sides > 0.3].mean() > 0.5 and is_shaded[sides < -0.3].mean() < 0.1  # Dots cover some.
    assert user.window.build.regions.legend.entries[-1].text == "N6 fires"


def test_a_first_layer_neuron_gets_only_a_band_on_its_firing_side(user, views):
    user.train(epochs=60)
    plot, places = user.window.build.regions.plot, np.random.default_rng(0).uniform(-0.9, 0.9, (3000, 2))
    settle(user)
    plain = plot.viewport().grab().toImage()
    select(user, 1, 1)
    banded, model = plot.viewport().grab().toImage(), user.project.model
    origin, *corners = sums(model, np.array([(0.0, 0), (1, 0), (0, 1)]), 1)[:, 1]
    steepness = np.hypot(*((corners - origin) / (plot.to_pixels().m11(), plot.to_pixels().m22())))
    from_line = sums(model, places, 1)[:, 1] / steepness
    pixels = [user.on_plot(*place).toPoint() for place in places]
    is_changed = np.array([plain.pixel(pixel) != banded.pixel(pixel) for pixel in pixels])
    assert is_changed[(from_line > 3) & (from_line < 7)].mean() > 0.5
    assert is_changed[(from_line < -3) & (from_line > -7)].mean() < 0.4  # Its handles and name lie there.
    assert is_changed[from_line > 20].mean() < 0.1


def test_a_column_of_a_few_numbers_is_scattered_within_the_plot(user, tmp_path):
    grades = np.arange(300) % 3 + 1
    lines = [f"{grade},{row * 0.37 % 11:.3f},{'ab'[row % 2]}" for row, grade in enumerate(grades)]
    (path := tmp_path / "grades.csv").write_text("\n".join(["grade,size,kind", *lines]))
    open_file(user, path)
    plot = user.window.build.regions.plot
    (across, up), rows, axis = plot.points.places.T, plot.points.rows, plot.frame.cut.axes[0]
    assert axis.column == "grade" and len(set(across)) == 300 and (np.rint(across) == grades[rows]).all()
    assert axis.low < across.min() and across.max() < axis.high
    assert (up == user.project.data.table["size"].values[rows]).all()


def test_a_regressions_legend_gives_the_values_of_its_colours(user):
    user.sample("plane")
    data, (name, *marks) = user.project.data, user.window.build.regions.legend.entries[:4]
    values = data.table[data.targets[0]].values
    wanted = (values.mean() + np.array([-2, 0, 2]) * values.std()).clip(values.min(), values.max())
    assert name.text == data.targets[0] and marks[1].color == THEME.colors.zero
    assert [float(mark.text.replace("−", "-")) for mark in marks] == pytest.approx(wanted, abs=values.std() / 10)


def test_a_wide_layer_draws_only_the_line_of_the_selected_neuron(user, views):
    user.session.apply("Widen", lambda project: with_hidden(project, (17,), ["tanh"]))
    settle(user)
    assert views.selector.currentText() == "Output only" and not user.window.build.regions.plot.shows_lines
    user.window.context.selection.select(node := user.project.network.ids[1][0])
    settle(user)
    assert list(views.overlay.marks.boundaries) == [node]


def test_the_selector_goes_from_lines_through_curves_to_the_output(user, views):
    plot = user.window.build.regions.plot
    assert plot.shows_lines and views.overlay.marks is None
    user.choose(views.selector, "Hidden 2 curves")
    settle(user)
    assert not plot.shows_lines and tuple(views.overlay.marks.boundaries) == user.project.network.ids[2]
    for index, curves in enumerate(views.overlay.marks.boundaries.values()):
        assert np.abs(sums(user.project.model, np.vstack(curves), 2)[:, index]).max() < 0.01
    user.choose(views.selector, "Output only")
    user.session.commit(lambda project: add_layer(project, 1))
    settle(user)
    assert views.selector.currentText() == "Output only" and views.overlay.marks is None


def test_one_class_of_several_is_outlined_where_it_wins(user, views):
    user.session.open(example("blobs", epochs=30))
    settle(user)
    node = select(user, 2, 2)
    scores = sums(user.project.model, np.vstack(views.overlay.marks.boundaries[node]), 2)
    assert np.abs(scores[:, 2] - scores[:, :2].max(1)).max() < 0.05


@pytest.mark.parametrize(("name", "hidden"), [("parabola", None), ("wave", (3, 5))])
def test_the_pieces_add_up_to_the_fitted_curve(user, views, name, hidden):
    show(user, name, hidden)
    user.train(epochs=20)
    settle(user)
    pieces, model = views.overlay.marks.pieces, user.project.model
    curves = np.array(list(pieces.curves.values()))
    assert len(curves) == user.layers[-2]
    assert np.allclose(pieces.base + (curves[..., 1] - pieces.base).sum(0), model.predict(curves[0, :, :1]))
    own = BENDS[model.network.activations[-2]](sums(model, curves[0, :, :1], len(user.layers) - 2))
    assert np.allclose(
        curves[1, :, 1] - pieces.base, own[:, 1] * model.network.matrices[-1][1] * model.output.columns[0].scale
    )


@pytest.mark.parametrize(("name", "hidden", "truth"), [("line", (), [2, 1]), ("plane", (3, 2), [3, -2, 1])])
def test_linear_layers_show_the_one_equation_that_reproduces_them(user, views, name, hidden, truth):
    show(user, name, hidden, "linear")
    tab = user.window.context.places.show("build.layers")
    user.train()
    settle(user)
    text = views.equation.text()
    assert views.equation.isVisible() and tab.equation.isVisible() and tab.equation.text() == text
    *weights, bias = map(float, re.findall(r"[=+-] ?-?([\d.]+)", text.replace("−", "-")))
    numbers = np.array([*weights, bias]) * np.sign(truth)
    assert np.allclose(numbers, truth, atol=0.1) and text.count("−") == (np.array(truth) < 0).sum()
    rows = raw_rows(user.project, np.arange(20))
    assert np.allclose(rows @ numbers[:-1] + numbers[-1], user.project.model.predict(rows), atol=2e-3)
    show(user, name, (2,))
    assert not views.equation.isVisible() and not tab.equation.isVisible()


def test_a_third_input_turns_lines_into_planes(user, views):
    show(user, "placement")
    assert user.window.build.regions.view == "build.flat" and not user.window.build.regions.switch.isVisible()
    user.drop("input", user.layer_end(0))
    assert views.solid.isVisible() and not user.window.build.regions.plot.isVisible()
    user.train(epochs=40)
    settle(user)
    model, staged = user.project.model, views.solid.staged
    scene = staged.scene
    assert [axis.column for axis in scene.axes] == ["cgpa", "iq", "marks_12th"] and len(scene.planes) == 2
    assert np.allclose(in_units(scene.places, scene.axes), raw_rows(user.project, staged.points.rows))
    for index, corners in enumerate(scene.planes.values()):
        assert len(corners) >= 3 and np.allclose(sums(model, in_units(corners, scene.axes), 1)[:, index], 0)
    chances = model.predict_proba(in_units(scene.surface.reshape(-1, 3), scene.axes))
    assert len(chances) > 100 and np.abs(chances - 0.5).max() < 0.03
    user.click(user.window.build.regions.switch.buttons["build.flat"])
    assert list(user.window.build.regions.slice_controls.sliders) == ["marks_12th"]
    user.session.undo()
    assert user.window.build.regions.view == "build.flat"


def test_the_3d_view_turns_by_mouse_and_keys_and_picks_rows(user, views):
    show(user, "plane")
    solid, start, home = views.solid, views.solid.pixels, views.solid.camera
    stroke(solid, QPointF(100, 100), QPointF(150, 110))
    solid.setFocus()
    user.key(Qt.Key.Key_Left)
    settle(user)
    assert (solid.camera.turn, solid.camera.tilt) == (home.moved(24, 0).turn, home.tilt + 6)
    assert not np.allclose(solid.pixels, start) and user.window.context.selection.row is None
    stroke(solid, QPointF(*solid.pixels[7]))
    assert user.window.context.selection.row == solid.staged.points.rows[7]
    user.key(Qt.Key.Key_Home)
    assert solid.camera == home


def test_the_camera_is_right_handed():
    seen = Camera(0, 0).project(np.vstack([np.zeros(3), np.eye(3)]), QRectF(0, 0, 100, 100))
    assert np.sign(seen[1:] - seen[0]).tolist() == [[1, 0, 0], [0, 0, -1], [0, -1, 0]]


def test_the_selected_target_is_the_one_on_show(user, views):
    show(user, generate_for_shape(2, 3, "regression"))
    user.train(epochs=30)
    select(user, -1, 2)
    scene, project = views.solid.staged.scene, user.project
    corners = in_units(scene.surface.reshape(-1, 3), scene.axes)
    assert scene.axes[2].column == project.data.targets[2] and len(corners)
    assert np.allclose(corners[:, 2], project.model.predict(corners[:, :2])[:, 2])
    show(user, generate_for_shape(1, 2, "regression"))
    select(user, -1, 1)
    plot, project = user.window.build.regions.plot, user.project
    (curve,) = plot.frame.curves
    assert np.allclose(curve[:, 1], project.model.predict(curve[:, :1])[:, 1], atol=1e-4)
    assert np.array_equal(
        plot.points.places[:, 1], project.data.table[project.data.targets[1]].values[plot.points.rows]
    )


def test_sliders_move_the_slice_and_far_rows_fade(user, views):
    show(user, generate_for_shape(3, 1), (6,))
    user.window.context.places.show("build.flat")
    controls, plot = user.window.build.regions.slice_controls, user.window.build.regions.plot
    ((name, slider),) = controls.sliders.items()
    slider.setValue(80)
    settle(user)
    axis, model = plot.frame.cut.columns[name], user.project.model
    place = axis.low + 0.8 * (axis.high - axis.low)
    distances = np.abs(user.project.data.table[name].values[plot.points.rows] - place)
    assert distances[plot.points.fade == 0].max() < distances[plot.points.fade == 1].min()
    for index, curves in enumerate(plot.frame.lines.values()):
        for curve in curves:
            assert np.allclose(sums(model, np.insert(curve, 2, place, axis=1), 1)[:, index], 0)
    user.choose(controls.axes[0], name)
    assert list(controls.sliders) == [model.columns[0]]


def test_many_held_columns_have_their_sliders_in_a_pop_up(user, views):
    show(user, generate_for_shape(50, 1))
    controls = user.window.build.regions.slice_controls
    menu = controls.move_button.menu()
    assert not controls.sliders and "42 more" in controls.caption.text()
    menu.popup(controls.mapToGlobal(controls.rect().center()))
    bar = menu.actions()[0].defaultWidget().verticalScrollBar()
    bar.setValue(bar.maximum())
    user.wait(lambda: len(controls.sliders) == 48)
    name, slider = list(controls.sliders.items())[-1]
    slider.setValue(0)
    menu.close()
    assert user.window.context.live.cut.held[name] == user.window.context.live.cut.columns[name].low


def test_a_drawn_digit_is_classified_and_image_nodes_show_weights(user, views):
    show(user, "digits")
    pad, area = views.pad, views.pad.sheet.area
    assert pad.isVisible() and "Train it first" in pad.verdict.text()
    user.train(epochs=15)
    for points in dict(DIGITS)["2"]:
        stroke(pad.sheet, *(area.topLeft() + QPointF(x, y) * area.width() * 0.6 for x, y in points))
    settle(user)
    model = user.project.model
    scores = np.exp(sums(model, pad.reading.image.ravel(), 3))
    assert np.allclose([bar.share for bar in pad.bars.bars], scores / scores.sum())
    assert pad.verdict.text() == f"It says 2 ({scores[2] / scores.sum():.0%})"
    picture, weights = (
        user.window.context.live.frame.pictures[model.network.ids[1][0]],
        model.network.matrices[0][:-1, 0],
    )
    down, across = divmod(np.abs(weights).argmax(), 8)
    assert picture.pixelColor(across * 6 + 3, down * 6 + 3).name() == THEME.colors.of_sign(weights[down * 8 + across])
    user.click(pad.example_button)
    settle(user)
    is_same = (raw_rows(user.project, user.project.split.held_out) == pad.reading.image.ravel()).all(1)
    assert is_same.any() and not pad.sheet.strokes
    user.click(pad.clear_button)
    settle(user)
    assert pad.reading is None and pad.sheet.example is None
    pad.sheet.setFocus()
    for _ in range(8):
        user.key(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    settle(user)
    assert pad.verdict.text().startswith("It says 1")


def test_the_layers_tab_places_each_row_by_what_the_layer_gives(user):
    show(user, "ring", (5, 3, 2))
    strip = user.window.context.places.show("build.layers").strip
    settle(user)
    shown, model = strip.shown, user.project.model
    raw = raw_rows(user.project, shown.points.rows)
    assert [len(panel.scene.axes) for panel in shown.panels] == [2, 2, 3, 2, 2]
    expected = {
        0: raw,
        2: np.tanh(sums(model, raw, 2)),
        3: np.tanh(sums(model, raw, 3)),
        4: model.predict_proba(raw)[:, 1:],
    }
    for level, values in expected.items():
        space = shown.panels[level].space
        assert np.allclose(in_units(space.places, space.axes), values)
    last, weights = shown.panels[3].scene, model.network.matrices[-1]
    (ends,) = last.planes.values()
    assert len(ends) == 2 and np.allclose(in_units(ends, last.axes) @ weights[:-1] + weights[-1], 0)
    stroke(strip, QPointF(*strip.pixels[0][5]))
    assert user.window.context.selection.row == shown.points.rows[5]


@pytest.mark.parametrize("rows", [600, 2_400, 30_000])
def test_the_rows_drawn_are_a_fair_part_of_the_table(user, rows):
    strip = user.window.context.places.show("build.layers").strip
    show(user, make_sample("ring", rows=rows))
    for points in strip.shown.points, user.window.build.regions.plot.points:
        assert np.mean(user.project.split.roles[points.rows] == HELD_OUT) == pytest.approx(0.2, abs=0.06)


def test_hidden_views_do_no_work_and_catch_up_when_shown(user, views):
    show(user, "plane", (3,))
    strip = user.window.context.places.show("build.layers").strip
    settle(user)
    user.window.context.places.show("build.flat")
    user.window.build.tabs.hide()
    before = strip.shown, views.solid.staged
    user.train(epochs=20)
    settle(user)
    assert (strip.shown, views.solid.staged) == before
    user.window.build.regions.show_view("build.solid")
    user.window.build.tabs.show()
    settle(user)
    assert strip.shown.project is views.solid.staged.project is user.project


def changed(name, *edits):
    project = start_project(make_sample(name) if isinstance(name, str) else name)
    for edit in edits:
        project = result if isinstance(result := edit(project), Project) else result.project
    return project


def scaled(factor):
    def edit(project):
        network = project.network
        return project.with_weights(replace(network, matrices=tuple(matrix * factor for matrix in network.matrices)))

    return edit


def without_data(project):
    return Project(project.model)


ODD = {
    "nothing": Project,
    "empty canvas": lambda: changed("iris", cleared),
    "no outputs": lambda: changed("iris", lambda p: set_width(p, 2, 0)),
    "no value outputs": lambda: changed("plane", lambda p: set_width(p, 1, 0)),
    "unbound input": lambda: changed("plane", lambda p: add_input(p, 2)),
    "unbound output": lambda: changed("iris", lambda p: set_width(p, 2, 5)),
    "no hidden layer": lambda: changed("iris", lambda p: with_hidden(p, (), ())),
    "one column of classes": lambda: changed(generate_for_shape(1, 3)),
    "steps": lambda: changed(generate_for_shape(3, 1), lambda p: with_hidden(p, (3, 1), ["step"] * 2)),
    "64 layers": lambda: changed("wave", lambda p: with_hidden(p, [4] * 64, ["relu"] * 64)),
    "wide": lambda: changed("wave", lambda p: with_hidden(p, [300], ["tanh"])),
    "categories and gaps": lambda: changed("penguins"),
    "derived input": lambda: changed("iris", lambda p: bind_input(p, 0, SquareInput("petal_width_cm"))),
    "many classes": lambda: changed(generate_for_shape(3, 40)),
    "values from six": lambda: changed(generate_for_shape(6, 2, "regression")),
    "zero weights": lambda: changed("churn", scaled(0)),
    "huge weights": lambda: changed("iris", lambda p: with_hidden(p, [5, 3], ["relu"] * 2), scaled(1e150)),
    "weights file": lambda: changed("churn", without_data),
    "weights file of values": lambda: changed("plane", without_data),
    "images": lambda: changed("digits", lambda p: with_settings(p, held_out=0)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ODD)
def test_every_view_copes(open_window, qtbot, case):
    user = Driver(open_window(ODD[case]()), qtbot)
    tab = user.window.context.places.show("build.layers")
    ids = user.project.network.ids
    for view, button in user.window.build.regions.switch.buttons.items():
        user.window.build.regions.show_view(view)
        if user.window.build.regions.view == view:
            assert button.isChecked()
            for node in {level[-1] for level in (*ids[:2], *ids[-2:]) if level}:
                user.window.context.selection.select(node)
                settle(user)
    assert bool(tab.strip.shown) != tab.message.isVisible()
    assert (user.window.width(), user.window.height()) == (1280, 720)
