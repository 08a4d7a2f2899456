"""The timeline, pinned runs, and painting data."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from nnbuilder.project.edits.columns import set_kind
from tests.ui.driving import stroke

CONTROL = Qt.KeyboardModifier.ControlModifier


def steps(user, count):
    for _ in range(count):
        user.click(user.window.toolbar.step)
        user.wait(lambda: not user.window.context.trainer.is_running)
    user.settle()


def test_the_timeline_replays_the_weights_and_the_shape_that_were(user):
    slider = user.window.build.timeline.slider
    steps(user, 3)
    then, loss_then = user.project.network, user.window.context.live.scores.training.loss
    steps(user, 2)
    user.drop("hidden", user.layer_end(1))
    steps(user, 3)
    latest = user.project.model
    assert slider.marks_at(7 + (slider.width() - 14) * 5 / 8) == "Epoch 5: Add a neuron"
    slider.setValue(3)
    user.settle()
    assert (user.project.history.epoch, user.layers) == (3, (2, 4, 2, 1))
    np.testing.assert_array_equal(user.window.context.live.frame.project.network.matrices[0], then.matrices[0])
    assert user.window.context.live.scores.training.loss == loss_then
    slider.setValue(slider.maximum())
    assert user.project.model is latest


def test_training_resumes_from_a_replayed_epoch_and_undo_brings_the_rest_back(user):
    steps(user, 6)
    user.window.build.timeline.slider.setValue(2)
    steps(user, 1)
    assert user.project.history.losses[:, 0].tolist() == [0, 1, 2, 3]
    user.key(Qt.Key.Key_Z, CONTROL)
    assert user.project.history.last_epoch == 6


def test_replay_plays_to_the_end(user):
    timeline, seen = user.window.build.timeline, []
    steps(user, 4)
    user.session.edited.connect(lambda: seen.append(user.project.history.epoch))
    user.click(timeline.play)
    user.wait(lambda: timeline.play.text() == "Replay")
    assert seen == [0, 1, 2, 3, 4]


def test_a_pinned_run_stays_beside_the_next_on_the_same_data(user):
    steps(user, 4)
    losses, score = user.project.history.losses, user.window.context.live.scores.held_out
    user.click(user.window.build.timeline.pin)
    user.click(user.window.toolbar.reset)
    user.settle()
    (pin,) = user.window.build.loss.pins
    assert pin.pin == f"2 → 4 → 2 → 1: held-out {score.with_interval}"
    np.testing.assert_array_equal(pin.losses, losses)
    user.sample("xor")
    assert not user.window.build.loss.pins


def paint(user, *points, **options):
    stroke(user.window.build.regions.plot.viewport(), *(user.on_plot(*point) for point in points), **options)


def test_painting_and_erasing_while_it_trains(user):
    brush, view = user.window.build.brush, user.window.build.regions.plot.view_box
    user.click(brush.toggle)
    user.settle()
    user.choose(brush.choice, "inside")
    user.click(user.window.toolbar.train)
    ranges, held = view.viewRange(), user.project.split.held_out
    paint(user, (0.7, 0.9), (0.85, 0.9), (0.98, 0.98))
    data = user.project.data
    assert (
        len(data.table) == 409 and (data.class_codes[400:] == 1).all() and (data.table["x2"].values[400:] > 0.7).all()
    )
    assert user.window.context.trainer.is_running and set(held) <= set(user.project.split.held_out)
    paint(user, (0, 0), button=Qt.MouseButton.RightButton)
    table = user.project.data.table
    assert len(table) < 409 and np.hypot(table["x1"].values, table["x2"].values).min() > 0.08
    user.key(Qt.Key.Key_Z, CONTROL)
    user.settle()
    assert user.project.data is data and view.viewRange() == ranges


def test_three_painted_classes_are_learned(user):
    brush = user.window.build.brush
    brush.start_blank("classification")
    user.settle()
    user.click(brush.add_class)
    for code, x in enumerate((-0.7, 0, 0.7)):
        user.choose(brush.choice, f"class {code + 1}")
        paint(user, *((x, y) for y in np.linspace(-0.8, 0.8, 12)))
    user.train()
    assert user.layers[-1] == 3
    assert user.project.model.predict([[-0.7, 0], [0, 0], [0.7, 0]]).tolist() == ["class 1", "class 2", "class 3"]


def test_a_sketched_curve_is_fitted_and_can_be_drawn_over(user):
    user.window.build.brush.start_blank("regression")
    user.settle()
    for curve in (np.zeros_like, lambda x: x**2 - 0.5):
        paint(user, *((x, curve(x)) for x in np.linspace(-0.9, 0.9, 30)))
        user.settle()
    user.train()
    np.testing.assert_allclose(user.project.model.predict([[-0.7], [0], [0.5]]), [-0.01, -0.5, -0.25], atol=0.06)


def test_the_keyboard_paints_too(user):
    brush = user.window.build.brush
    brush.start_blank("classification")
    user.settle()
    for _ in range(6):
        user.key(Qt.Key.Key_Right)
    user.key(Qt.Key.Key_Return)
    assert (brush.tool.tip - QPointF(0.4, 0)).manhattanLength() < 1e-6
    np.testing.assert_allclose(user.project.data.table["x1"].values, [0.4] * 3, atol=0.15)


def test_a_painted_column_may_become_dates(user):
    user.window.build.brush.start_blank("regression")
    user.settle()
    paint(user, *((x, x) for x in np.linspace(0.1, 0.9, 9)))
    name = user.project.model.columns[0]
    user.session.apply("Type", lambda project: set_kind(project, name, "date"))
    user.settle()
    assert user.window.context.live.cut.columns[name].is_date
