"""Showing the app to a room: text size, one pane alone, and text that can be read."""

import re
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSettings, QSize, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.edits.weights import set_weight
from nnbuilder.ui.build.tabs.matrices.bands import LOWEST_CELL, NARROWEST_NUMBERED
from nnbuilder.ui.kit.controls import elided
from nnbuilder.ui.kit.theme import TEXT_SIZES, THEME, font, text_sizes_for
from nnbuilder.ui.state.runner import Runner
from tests.ui.cut_text import cut_numbers
from tests.ui.driving import Driver, stroke

Key, ALT, CTRL = Qt.Key, Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def teacher(open_window, qtbot):
    def begin(sample="ring", hidden=None, size=(1024, 730), text=100):
        THEME.set_text_size(text)
        project = start_project(make_sample(sample))
        driver = Driver(open_window(with_hidden(project, hidden, ["tanh"] * len(hidden)) if hidden else project), qtbot)
        driver.window.resize(*size)
        driver.settle()
        return driver

    return begin


def looked_at(user, place):
    view = user.window.context.places.show(place)
    user.settle()
    user.wait(lambda: not any(runner.is_busy for runner in user.window.findChildren(Runner)))
    user.window.repaint()
    return view


def overlapping(chips):
    return [(one.text, other.text) for one, other in combinations(chips, 2) if one.box.intersects(other.box)]


@pytest.mark.parametrize(
    ("sample", "hidden"), [("ring", None), ("churn", None), ("placement", None), ("wave", [12]), ("digits", [40] * 7)]
)
def test_no_number_is_cut_on_a_projector(teacher, monkeypatch, sample, hidden):
    user = teacher(sample, hidden)
    user.click(user.window.toolbar.step)
    user.wait(lambda: user.project.history.epoch)
    cut = {}
    for place in *user.window.build.pages, "draw", "size", "results", "predict":
        looked_at(user, place)
        cut |= dict.fromkeys(cut_numbers(user.window, monkeypatch) - cut.keys(), place)
    assert not cut and user.window.width() == 1024


def test_a_number_that_is_cut_is_found(teacher, monkeypatch):
    user = teacher()
    user.window.build.loss.scores.setFixedWidth(40)
    user.window.status.summary.setFixedWidth(40)
    monkeypatch.setattr("nnbuilder.ui.build.tabs.neuron.weights.WeightList._widest_value", lambda *_: 20)
    looked_at(user, "build.neuron")
    assert {cut.split(":")[0] for cut in cut_numbers(user.window, monkeypatch)} == {"Readout", "Label", "clipped"}


def test_a_text_is_never_shortened_within_a_number(themed_app):
    text, metrics = "gets −1,234.5e-06 of 97.5% right", QFontMetrics(font(13))
    shown = {elided(text, metrics, width) for width in range(30, 300)}
    assert text in shown and "gets …" in shown and "gets −1,234.5e-06 of …" in shown
    assert all("e-06" in each for each in shown if "−" in each) and all(
        "97.5%" in each for each in shown if "9" in each
    )


@pytest.mark.parametrize("value", [-0.00012345, -1.2345e-11, -123456789.0])
def test_a_long_weight_keeps_its_minus_sign(teacher, monkeypatch, value):
    user = teacher()
    ids = user.project.network.ids
    user.session.apply("Set a weight", partial(set_weight, weight=(ids[0][0], ids[1][0]), value=value))
    weights = looked_at(user, "build.neuron").findChild(QWidget, "weights")
    assert "−" in weights.text(0) and not cut_numbers(user.window, monkeypatch)


@pytest.mark.parametrize("text", TEXT_SIZES)
def test_each_text_size_fits_the_least_screen_that_offers_it(teacher, monkeypatch, text):
    width, height = max(TEXT_SIZES[text][0], 1024), max(TEXT_SIZES[text][1], 700) - 30
    user = teacher(size=(width, height), text=text)
    window, toolbar = user.window, user.window.toolbar
    for place in "draw", "size", "results", "predict", *window.build.pages:
        looked_at(user, place)
        assert not cut_numbers(window, monkeypatch) and window.size() == QSize(width, height), place
    assert toolbar.layout().minimumSize().width() <= width


def test_the_text_size_follows_its_keys_and_is_remembered(teacher):
    user = teacher()
    build = user.window.build
    parts = user.window.toolbar.step, user.window.status.summary, build.regions.legend

    def sizes():
        axis = build.loss.plot.axes["left"].style["tickFont"]
        label = next(iter(user.canvas.resting.nodes.values())).label
        return np.array([*(part.font().pixelSize() for part in parts), axis.pixelSize(), label.height()])

    usual = sizes()
    user.key(Key.Key_BracketRight, CTRL)
    assert (sizes() == (usual * 1.15).round()).all() and int(QSettings().value("text_size")) == 115
    for _ in range(2):
        user.key(Key.Key_BracketLeft, CTRL)
    assert (sizes() == usual).all()
    assert [text_sizes_for(QSize(*screen))[-1] for screen in [(1024, 768), (1366, 728), (1920, 1040)]] == [
        130,
        150,
        200,
    ]
    assert text_sizes_for(QSize(1920, 1040), most=130)[-1] == 130


@pytest.mark.parametrize(("number", "name"), list(enumerate(["network", "regions", "loss", "parameters", "tabs"], 1)))
def test_a_pane_stands_alone_with_train_at_hand_and_comes_back(teacher, number, name):
    user = teacher()
    window, panes = user.window, user.window.build.panes
    before = [pane.geometry() for pane in panes.values()]
    for way_back in partial(user.key, Key.Key_Escape), partial(user.click, window.toolbar.all_panes):
        user.key(Key(Key.Key_0 + number), ALT)
        user.wait(lambda: panes[name].width() > 0.95 * window.width() and panes[name].height() > 0.8 * window.height())
        assert [key for key, pane in panes.items() if pane.isVisible()] == [name] and window.toolbar.train.isVisible()
        user.key(Key.Key_Space)
        assert window.context.trainer.is_running
        user.key(Key.Key_Space)
        way_back()
        user.wait(lambda: [pane.geometry() for pane in panes.values()] == before)
        assert window.sidebar.isVisible() and not window.toolbar.all_panes.isVisible()


def test_another_mode_ends_a_pane_alone_and_what_a_lesson_hides_stays_hidden(teacher):
    user = teacher()
    window = user.window
    window.context.hiding.hide(["loss"])
    user.key(Key.Key_2, ALT)
    user.key(Key.Key_5, CTRL)
    assert window.toolbar.modes.isVisible()
    user.key(Key.Key_1, CTRL)
    assert [key for key, pane in window.build.panes.items() if not pane.isVisible()] == ["loss"]


def test_held_out_dots_can_be_hidden(teacher):
    user = teacher(size=(1280, 720))
    card = user.window.build.regions
    plot, points = card.plot, card.plot.points
    pixels = np.array([user.on_plot(*place).toTuple() for place in points.places])
    apart = np.hypot(*(pixels[:, None] - pixels[~points.is_held_out]).T).min(0)
    lone = QPointF(*pixels[dot := apart.argmax()])

    def seen():
        is_hollow = plot.grab().toImage().pixelColor(lone.toPoint()).name() == THEME.colors.surface
        return is_hollow, plot.row_at(lone) == points.rows[dot], "held out" in card.legend.accessibleName()

    assert seen() == (True, True, True)
    user.key(Key.Key_D, CTRL | Qt.KeyboardModifier.ShiftModifier)
    user.settle()
    assert seen() == (False, False, False)
    strip = looked_at(user, "build.layers").strip
    shown, selection = strip.shown.points, user.window.context.selection
    for pixel in strip.pixels[0][shown.is_held_out]:
        stroke(strip, QPointF(*pixel))
        assert selection.row not in shown.rows[shown.is_held_out]


def test_the_training_score_stands_beside_the_held_out_one(teacher):
    user = teacher()
    project, scores = user.project, user.window.build.regions.scores
    is_right = project.model.predict(project.data) == np.array(project.data.classes)[project.data.class_codes]
    for readout, rows, name in (
        (scores.training, project.split.fit, "train"),
        (scores.held_out, project.split.held_out, "held"),
    ):
        shown = float(re.search(r"[\d.]+", readout.shown())[0])
        assert readout.shown().startswith(name) and shown == pytest.approx(100 * is_right[rows].mean(), abs=0.51)


@pytest.mark.parametrize(
    ("sample", "hidden", "view", "names"),
    [
        ("ring", [7], "build.flat", 7),
        ("ring", [16], "build.flat", 0),
        ("wave", [5], "build.flat", 5),
        ("iris", [5], "build.solid", 5),
        ("plane", [4], "build.solid", 4),
    ],
)
def test_lines_carry_their_neurons_names_unless_that_is_clutter(teacher, sample, hidden, view, names):
    user = teacher(sample, hidden)
    looked_at(user, view)
    build = user.window.build
    chips = (build.regions.plot if view == "build.flat" else build.dimensions.solid).names.placed
    assert {chip.text for chip in chips} - {"bias"} == {f"N{number + 1}" for number in range(names)}
    assert not overlapping(chips) and all(node.label for node in user.canvas.resting.columns[1].nodes)


def test_twelve_pieces_each_have_a_tile_and_the_selected_one_is_on_the_plot(teacher):
    user = teacher("wave", [12])
    looked_at(user, "build.flat")
    build, ids = user.window.build, user.project.network.ids[1]
    tiles = build.dimensions.overlay.tiles
    assert tiles.isVisible() and tuple(tiles.boxes) == ids and min(box.width() for box in tiles.boxes.values()) > 28
    stroke(tiles, tiles.boxes[ids[10]].center())
    user.wait(lambda: [chip.text for chip in build.regions.plot.names.placed] == ["bias", "N11"])
    user.choose(build.dimensions.selector, "Output only")
    user.wait(lambda: not tiles.isVisible())


@pytest.mark.parametrize(("sample", "hidden"), [("ring", [4, 2]), ("churn", [5, 3]), ("iris", [8, 8, 8, 8, 8])])
@pytest.mark.parametrize("text", [100, 130])
def test_the_labels_of_a_pass_never_overlap(teacher, sample, hidden, text):
    user = teacher(sample, hidden, text=text)
    tab, most = looked_at(user, "build.forward"), 0
    while tab.next.isEnabled() and tab.next.isVisible():
        user.click(tab.next)
        looked_at(user, "build.forward")
        chips = user.canvas.diagram.tags.placed
        assert not overlapping(chips)
        most = max(most, sum(chip.text.startswith("δ") for chip in chips))
    assert most >= 6


def test_three_hidden_layers_keep_their_controls_and_four_get_one_for_all(teacher):
    user = teacher("ring", [4, 4, 4])
    control = user.window.build.network.every_layer.activation
    assert all(header.more.isVisible() for header in user.canvas.headers) and not control.isVisible()
    user.choose(user.canvas.headers[2].activation, "sigmoid")
    user.drop("hidden", user.gap(1))
    assert control.isVisible() and control.currentIndex() == -1
    user.choose(control, "ReLU")
    assert user.project.network.activations == ("relu",) * 4 + ("sigmoid",)
    user.session.undo()
    assert user.project.network.activations[:-1] == ("tanh", "tanh", "sigmoid", "tanh")


def test_the_plane_does_not_open_edge_on(teacher):
    user = teacher("plane")
    looked_at(user, "build.solid")
    solid = user.window.build.dimensions.solid
    # Seen edge-on, the dots would lie along a line.
    thin, long = np.linalg.svd(solid.pixels - solid.pixels.mean(0), compute_uv=False)[::-1]
    assert thin > 0.4 * long


@pytest.mark.parametrize("size", [(1024, 730), (1366, 730), (1920, 1040)])
def test_the_churn_example_has_room_for_every_number_of_its_matrices(teacher, size):
    view = looked_at(teacher("churn", size=size), "build.matrices").view
    for band in view.bands:
        assert not any(one.intersects(other) for one, other in combinations(band.boxes, 2))
        for box, (rows, columns) in zip(band.boxes, band.shapes, strict=True):
            assert box.width() / columns >= NARROWEST_NUMBERED and box.height() / rows >= LOWEST_CELL
            assert band.box.contains(box)


def test_every_tab_is_in_sight_on_a_projector(teacher):
    tabs = teacher().window.build.tabs
    assert tabs.tabBar().sizeHint().width() <= tabs.tabBar().width()
