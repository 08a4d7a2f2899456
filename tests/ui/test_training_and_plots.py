"""Training in the window, what the plots show, and the faults that similar tools have had."""

import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from contourpy import contour_generator
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QTextDocument

import nnbuilder
from nnbuilder.engine.edits import with_matrix
from nnbuilder.engine.evaluation import trace
from nnbuilder.model.inputs import encode
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.ui.build.canvas.hints import tooltip_for
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.render.contours import contours_of
from tests.ui.driving import hover
from tests.ui.files import Answer, answering

CONTROL = Qt.KeyboardModifier.ControlModifier


def set_first_neuron(user, *column):
    matrix = user.project.network.matrices[0].copy()
    matrix[:, 0] = column
    user.session.apply("Set", lambda project: project.with_weights(with_matrix(project.network, 1, matrix)))
    user.settle()
    return user.project.network.ids[1][0]


def setting(user, name, value):
    user.type(user.window.sidebar.training.controls[name], value)


def test_step_is_one_epoch_and_reset_replays_the_same_start(user):
    results = []
    for _ in range(2):
        for epoch in (1, 2):
            user.click(user.window.toolbar.step)
            user.wait(lambda: not user.window.context.trainer.is_running)
            assert user.project.history.epoch == epoch
        results.append(user.project.network.matrices[0])
        user.click(user.window.toolbar.reset)
    np.testing.assert_array_equal(*results)


def test_edits_and_settings_take_effect_while_it_runs(user):
    user.click(user.window.sidebar.training.self_stop)
    user.click(user.window.toolbar.train)
    user.wait(lambda: user.project.history.epoch > 5)
    user.drop("hidden", user.layer_end(2))
    setting(user, "learning_rate", 0.02)
    edited_at = user.project.history.epoch
    user.wait(lambda: user.project.history.epoch > edited_at + 5)
    assert user.layers == (2, 4, 3, 1) and user.project.settings.learning_rate == 0.02
    assert user.project.network.matrices[-1][2, 0] != 0
    user.key(Qt.Key.Key_Z, CONTROL)
    assert not user.window.context.trainer.is_running and user.project.history.epoch == edited_at


def test_train_again_carries_on_after_it_stopped(user):
    user.train()
    stopped_at = user.project.history.epoch
    user.train()
    assert user.project.history.epoch > stopped_at


def test_the_epoch_says_when_earlier_weights_were_kept(user):
    user.sample("placement")
    user.train()
    history, label = user.project.history, user.window.build.network.epoch
    kept = next(moment.model for moment in history.moments if moment.epoch == history.best_epoch)
    assert label.text() == f"Epoch {history.best_epoch} of {history.epoch}"
    np.testing.assert_array_equal(kept.network.matrices[0], user.project.network.matrices[0])
    user.drop("hidden", user.layer_end(1))
    assert label.text() == f"Epoch {history.epoch}"


def test_divergence_is_explained_and_has_a_remedy(user):
    user.sample("plane")
    user.choose(user.window.sidebar.training.controls["optimizer"], "SGD")
    setting(user, "learning_rate", 3)
    user.train()
    assert "diverged" in user.session.notice.text and np.isfinite(user.window.context.live.scores.training.loss)
    user.remedy("Retry with learning rate 0.3")
    user.wait(lambda: not user.window.context.trainer.is_running)
    user.settle()
    assert user.window.context.live.scores.held_out.value > 0.9


@pytest.mark.parametrize(
    ("name", "typed"), [("learning_rate", "-1"), ("batch_size", "0"), ("l2", "nan"), ("seed", "x")]
)
def test_a_bad_setting_changes_nothing(user, name, typed):
    before, field = user.project, user.window.sidebar.training.controls[name]
    shown = field.text()
    setting(user, name, typed)
    assert user.project is before and field.text() == shown


def test_a_batch_larger_than_the_data_trains(user):
    setting(user, "batch_size", 100_000)
    user.train(20)
    losses = user.project.history.losses[:, 1]
    assert losses[-1] < losses[0]


def test_no_inputs_is_named_and_one_click_mends_it(user):
    user.type(user.canvas.headers[0].width_field, 0)
    user.click(user.window.toolbar.train)
    assert user.session.notice.text == "The network has no inputs."
    user.remedy("Fit inputs")
    assert user.layers == (2, 4, 2, 1) and user.window.context.trainer.is_running


def test_no_hidden_layer_draws_one_straight_boundary(user):
    user.sample("placement")
    user.type(user.canvas.headers[1].width_field, 0)
    user.train()
    (boundary,) = user.window.context.live.frame.boundary
    assert user.layers == (2, 1)
    np.testing.assert_allclose(user.project.model.predict_proba(boundary), 0.5, atol=1e-4)


def test_toggling_views_adds_no_points_to_the_loss(user):
    user.train(10)
    loss = user.window.build.loss
    drawn = [curve.copy() for curve in loss.curves]
    user.click(loss.log)
    np.testing.assert_allclose(10 ** loss.curves[0][:, 1], drawn[0][:, 1])
    user.click(loss.log)
    for title in (*user.window.modes, "build"):
        user.window.context.places.show(title)
    user.settle()
    np.testing.assert_array_equal(loss.curves, drawn)


def test_the_loss_is_never_stale_after_a_weight_edit(user):
    user.train(30)
    set_first_neuron(user, 9, -9, 4)
    project = user.project
    truth = project.data.class_codes[project.split.training]
    expected = -np.log(project.model.predict_proba(project.data)[project.split.training, truth]).mean()
    assert user.window.build.loss.scores.training.text() == f"training {expected:.3f}"
    assert user.window.build.loss.curves[0][-1, 1] == pytest.approx(expected, rel=1e-5)


def test_neuron_pictures_stand_the_same_way_up_as_the_plot(user):
    user.type(user.canvas.headers[2].width_field, 0)
    user.type(user.canvas.headers[1].width_field, 0)
    set_first_neuron(user, 9, 9, -9)  # Only the top right corner is "inside".

    def is_blue(widget, point):
        color = QColor(widget.grab().toImage().pixel(point.toPoint()))
        return color.blue() > color.red()

    box = user.canvas.resting.columns[1].nodes[0].box
    for across, up in (1, 1), (1, -1), (-1, 1), (-1, -1):
        in_node = box.center() + QPointF(across, -up) * box.width() * 0.33
        on_plot = user.on_plot(across * 0.97, up * 0.97)
        assert is_blue(user.canvas, in_node) == is_blue(user.window.build.regions.plot, on_plot) == (across == up == 1)


def test_the_shown_equations_reproduce_the_output_by_hand(user):
    user.sample("placement")
    user.train(30)
    values = {"cgpa": 7.1, "iq": 104.0}
    for node in (node for ids in user.project.network.ids[1:] for node in ids):
        name, function, total = re.fullmatch(r"(.+) = (\w+)\((.+)\)", tooltip_for(user.project, node, None)).groups()
        *terms, bias = total.replace("−", "-").replace("- ", "-").replace("+ ", "").split()
        z = float(bias) + sum(float(term.split("·")[0]) * values[term.split("·")[1]] for term in terms)
        values[name] = np.tanh(z) if function == "tanh" else 1 / (1 + np.exp(-z))
    assert values[name] == pytest.approx(user.project.model.predict_proba([[7.1, 104]])[0, 1], abs=2e-3)


@pytest.mark.parametrize("column", [(1, 2, 0.5), (2, 0, -1), (0, 2, 1)], ids=["slanted", "vertical", "level"])
def test_a_line_lies_where_its_neurons_sum_is_zero(user, column):
    user.sample("placement")
    node = set_first_neuron(user, *column)
    (line,) = user.window.context.live.frame.lines[node]
    model, cut = user.project.model, user.window.context.live.cut
    sums = trace(model.network, encode(model.inputs, cut.table(*line.T), slice(None))[:, :-1]).sums[0][0]
    assert np.ptp(line, axis=0).max() > 1
    np.testing.assert_allclose(sums, 0, atol=1e-9)


def test_a_neuron_with_only_zero_weights_has_a_picture_and_no_line(user):
    node = set_first_neuron(user, 0, 0, 0)
    frame = user.window.context.live.frame
    assert not frame.lines[node] and frame.pictures[node].pixelColor(5, 5) == QColor(THEME.colors.zero)


def test_a_neuron_and_its_line_light_each_other(user):
    node, plot = set_first_neuron(user, 1, 0, 0), user.window.build.regions.plot
    plain = plot.grab().toImage()
    hover(user.canvas, user.node(1, 0))
    assert user.window.context.selection.hovered == node and plot.grab().toImage() != plain
    hover(user.canvas, QPointF(1, 1))
    hover(plot.viewport(), user.on_plot(user.project.model.inputs[0].mean, 0.9))
    assert user.window.context.selection.hovered == node


def test_boundaries_between_many_classes_lie_where_two_tie(user):
    user.sample("blobs")
    user.train()
    top_two = np.sort(user.project.model.predict_proba(np.vstack(user.window.context.live.frame.boundary)))[:, -2:]
    assert np.median(np.diff(top_two)) < 0.01


def test_a_fitted_curve_is_the_prediction_in_the_datas_units(user):
    user.sample("parabola")
    user.train(50)
    (curve,) = user.window.context.live.frame.curves
    np.testing.assert_allclose(curve[:, 1], user.project.model.predict(curve[:, :1]), atol=1e-3)


def test_names_that_look_like_markup_stay_text(user):
    data = nnbuilder.from_arrays(np.random.default_rng(0).normal(size=(40, 2)), ["<=50K", "<b>x</b>"] * 20)
    first, *others = data.table.columns
    data = replace(data, table=replace(data.table, columns=(replace(first, name="<i>a</i> & b"), *others)))
    user.session.open(start_project(data))
    user.settle()
    regions, title = user.window.build.regions, QTextDocument()
    title.setHtml(regions.plot.axes["bottom"].labelString())
    assert title.toPlainText().strip() == "<i>a</i> & b"
    assert {entry.text for entry in regions.legend.entries} >= {"<=50K", "<b>x</b>"}


def test_closing_while_the_worker_runs_leaves_no_thread(user):
    user.full_speed()
    user.click(user.window.toolbar.train)
    user.wait(lambda: user.project.history.epoch > 0)
    with answering(user, Answer.Discard):
        assert user.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "nnbuilder worker"]


@pytest.mark.parametrize("scheme", ["Dark", "Light"])
def test_everything_fits_1280_by_720_in_each_mode_and_tab(user, scheme):
    THEME.choose(scheme)
    for title in user.window.build.pages:
        user.window.context.places.show(title)
    for title in user.window.modes:
        user.window.context.places.show(title)
        user.settle()
    assert user.window.size().toTuple() == (1280, 720)
    assert not user.window.sidebar.verticalScrollBar().isVisible()


def test_views_hold_back_only_while_training_is_hurried(user):
    tab = user.window.context.places.show("build.matrices")
    user.full_speed()
    user.session.apply("Go on", lambda project: with_settings(project, self_stop=False))
    user.click(user.window.toolbar.train)
    user.wait(lambda: user.session.is_hurried and user.project.history.epoch > 50)
    user.click(user.window.toolbar.train)
    assert not user.session.is_hurried
    user.wait(lambda: tab.feed.is_current)
    assert tab.view.products.model is user.project.model


@pytest.mark.parametrize("shape", [(2, 2), (2, 9), (7, 7)])
def test_contours_are_those_of_the_library_also_around_a_value_that_overflowed(shape):
    values = np.random.default_rng(1).normal(size=shape)
    values[0, 0] = np.inf
    across, up = np.linspace(-1, 3, shape[1]), np.linspace(5, 6, shape[0])
    wanted = contour_generator(across, up, values, line_type="Separate").lines(0)
    lines = contours_of(values, (-1, 3), (5, 6)).lines(0)
    assert [line.tolist() for line in lines] == [line.tolist() for line in wanted]


@pytest.mark.filterwarnings("error")
def test_a_gradient_plot_with_no_curves_paints_nothing(user):
    plot = user.window.context.places.show("build.learning").gradients
    plot.show_sizes(None)
    plot.grab()
    user.qtbot.wait(1)
