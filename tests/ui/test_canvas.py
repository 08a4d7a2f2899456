"""Every gesture on the canvas, through real events on the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from nnbuilder.project.edits.gestures import DataColumn, NewNode
from nnbuilder.ui.build.canvas.mime import to_mime
from nnbuilder.ui.plots.diagram.painter import count_texts
from tests.ui.driving import drag_over, hover, stroke
from tests.ui.files import submenu

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def probabilities(user):
    return user.project.model.predict_proba(user.project.data)


def accuracy(user):
    user.settle()
    return user.window.context.live.scores.training.value


def test_it_opens_ready_and_one_click_solves_the_ring(user):
    assert (user.project.data.name, user.layers) == ("ring", (2, 4, 2, 1))
    user.train()
    assert user.window.context.live.scores.held_out.value >= 0.95
    assert "stopped improving" in user.window.notice_bar.label.text()


def test_4_5_3_2_is_built_by_dragging_and_counted(user):
    user.key(Qt.Key.Key_N, CONTROL)
    assert user.layers == (0, 0)
    for _ in range(4):
        user.drop("input", user.layer_end(0))
    for level, width in (1, 5), (2, 3):
        user.drop("hidden", user.gap(level))
        for _ in range(width - 1):
            user.drop("hidden", user.layer_end(level))
    for _ in range(2):
        user.drop("output", user.layer_end(3))
    assert user.layers == (4, 5, 3, 2)
    assert user.window.build.parameters.total.text() == "25 + 18 + 8 = 51"
    assert count_texts(user.project.model, 1)[0] == "(4 + 1) × 5 = 25"
    user.sample("churn")
    assert user.layers == (4, 5, 3, 2) and user.project.fits_data


def test_3072_100_10_is_typed_counted_abbreviated_and_trainable(user):
    user.key(Qt.Key.Key_N, CONTROL)
    user.drop("hidden", user.gap(1))
    for level, width in enumerate((3072, 100, 10)):
        user.type(user.canvas.headers[level].width_field, width)
    assert user.layers == (3072, 100, 10)
    assert user.window.build.parameters.bars[0] == ("Hidden 1", 307_200, 100)
    first = user.canvas.resting.columns[0]
    assert first.gap and len(first.nodes) < 30 and first.nodes[-1].index == 3071
    user.click(user.window.toolbar.train)
    user.remedy("Generate data")
    user.wait(lambda: user.project.history.epoch >= 2)
    assert user.layers == (3072, 100, 10)


def test_hovering_shows_the_slot_and_the_change_in_parameters(user):
    before = user.project
    drag_over(user.canvas, to_mime(NewNode("hidden")), user.layer_end(2), drop=False)
    assert user.canvas.preview.text == "Add a neuron: +6 parameters"
    assert len(user.canvas.diagram.layout.columns[2].nodes) == 3
    assert user.project is before


def test_a_neuron_joins_a_trained_network_without_a_jump(user):
    user.train(40)
    before = probabilities(user)
    user.drop("hidden", user.node(1, 1) + QPointF(0, 5))
    assert user.layers == (2, 5, 2, 1)
    np.testing.assert_allclose(probabilities(user), before, atol=1e-12)


def test_a_new_layer_is_one_neuron_untrained_and_near_the_identity_trained(user):
    user.drop("hidden", user.gap(2))
    assert user.layers == (2, 4, 1, 2, 1)
    user.key(Qt.Key.Key_Z, CONTROL)
    user.train()
    before = accuracy(user)
    user.drop("hidden", user.gap(2))
    assert user.layers == (2, 4, 4, 2, 1)
    assert accuracy(user) >= before - 0.01


def test_an_input_takes_the_next_unused_column_and_the_others_stay_aligned(user):
    user.sample("placement")
    user.train(20)
    before = probabilities(user)
    user.drop("input", user.node(0, 0) - QPointF(0, 5))
    assert user.project.model.columns == ("marks_12th", "cgpa", "iq")
    np.testing.assert_allclose(probabilities(user), before, atol=1e-12)


@pytest.mark.parametrize(("title", "label"), [("square", "x1²"), ("product", "x1·x2"), ("sine", "sin x1")])
def test_an_inputs_menu_gives_it_a_derived_value(user, title, label):
    user.drop("input", user.layer_end(0))
    assert user.project.model.inputs[2] is None
    menu = user.canvas.open_menu(user.node(0, 2))
    choices = submenu(menu, title)
    next(action for action in choices.actions() if action.text() == label).trigger()
    menu.close()
    assert user.project.model.inputs[2].label == label and user.project.fits_data


def test_an_inputs_menu_takes_a_typed_threshold(user, qtbot):
    menu = user.canvas.open_menu(user.node(0, 1))
    column = submenu(submenu(menu, "x > c"), "x1")
    column.popup(menu.pos())
    user.type(column.actions()[0].defaultWidget().focusProxy(), 0.25)
    user.wait(lambda: user.project.model.inputs[1].label == "x1 > 0.25")
    assert QApplication.activePopupWidget() is None


def test_columns_become_inputs_or_the_target(user):
    user.sample("placement")
    drag_over(user.canvas, to_mime(DataColumn("coding")), user.layer_end(0))
    assert user.project.model.columns == ("cgpa", "iq", "coding")
    drag_over(user.canvas, to_mime(DataColumn("cgpa")), user.layer_end(2))
    assert user.project.data.targets == ("cgpa",) and user.project.model.columns == ("iq", "coding")
    assert user.project.fits_data and user.project.network.activations[-1] == "linear"


def test_outputs_split_first_and_then_add_classes(user):
    user.train(30)
    before = probabilities(user)
    user.drop("output", user.layer_end(3))
    assert user.layers[-1] == 2
    np.testing.assert_allclose(probabilities(user), before, atol=1e-12)
    user.drop("output", user.layer_end(3))
    assert user.layers[-1] == len(user.project.data.classes) == 3 and user.project.fits_data


def test_a_category_comes_and_goes_as_a_group(user):
    user.sample("penguins")
    inputs = user.layers[0]
    stroke(user.canvas, user.node(0, [node.column for node in user.project.model.inputs].index("island")))
    user.key(Qt.Key.Key_Delete)
    assert user.layers[0] == inputs - 3 and "island" not in user.project.model.columns
    user.drop("input", user.layer_end(0))
    assert user.layers[0] == inputs


def test_a_neuron_moves_to_another_layer(user):
    node = user.project.network.ids[1][0]
    stroke(user.canvas, user.node(1, 0), user.gap(2), user.layer_end(2))
    assert user.layers == (2, 3, 3, 1) and user.project.network.find(node) == (2, 2)


def test_a_neuron_dragged_off_goes_and_so_does_its_emptied_layer(user):
    stroke(user.canvas, user.node(2, 0), QPointF(-40, 100))
    assert user.layers == (2, 4, 1, 1)
    stroke(user.canvas, user.node(2, 0))
    user.key(Qt.Key.Key_Delete)
    assert user.layers == (2, 4, 1)


def test_a_layer_moves_by_its_header(user):
    title = user.canvas.resting.columns[1].panel
    stroke(user.canvas, QPointF(title.center().x(), title.top() + 10), user.gap(3))
    assert user.layers == (2, 2, 4, 1)


@pytest.mark.parametrize(
    ("kind", "level", "words"),
    [("input", 1, "input layer"), ("output", 0, "output layer"), ("hidden", 3, "hidden layer")],
)
def test_a_node_where_it_cannot_go_is_told_why(user, kind, level, words):
    before = user.project
    drag_over(user.canvas, to_mime(NewNode(kind)), user.layer_end(level), drop=False)
    assert user.canvas.preview.is_refused and words in user.canvas.preview.text
    user.drop(kind, user.layer_end(level))
    assert user.project is before and not user.session.undo_stack.done


def test_headers_set_width_activation_and_target(user):
    header = user.canvas.headers[1]
    user.click(header.more)
    user.click(user.canvas.headers[2].fewer)
    user.choose(header.activation, "ReLU")
    assert user.layers == (2, 5, 1, 1) and user.project.network.activations[0] == "relu"
    user.type(header.width_field, 10_001)
    assert "10,000" in user.session.notice.text and header.width_field.text() == "5"
    user.choose(user.canvas.headers[3].target, "x2")
    assert user.project.data.targets == ("x2",) and user.project.fits_data


def test_the_keyboard_does_what_dragging_does(user):
    user.key(Qt.Key.Key_N, CONTROL)
    for key in "IIOLHHLH":
        user.key(key, CONTROL | SHIFT)
    assert user.layers == (2, 3, 2, 1)
    user.key(Qt.Key.Key_Left)
    user.key(Qt.Key.Key_Right, SHIFT)
    assert user.layers == (2, 2, 3, 1)
    user.key(Qt.Key.Key_Left, CONTROL | SHIFT)
    assert user.layers == (2, 3, 2, 1)
    user.key(Qt.Key.Key_Delete, SHIFT)
    assert user.layers == (2, 2, 1)
    user.key(Qt.Key.Key_Space)
    assert user.window.context.trainer.is_running


def test_each_gesture_is_one_undo_step(user):
    projects = [user.project]
    for gesture in (
        lambda: user.drop("hidden", user.layer_end(1)),
        lambda: user.train(10),
        lambda: user.click(user.window.toolbar.reset),
        lambda: user.sample("iris"),
    ):
        gesture()
        projects.append(user.project)
    for expected in projects[-2::-1]:
        user.key(Qt.Key.Key_Z, CONTROL)
        assert user.project is expected
    for expected in projects[1:]:
        user.key(Qt.Key.Key_Z, CONTROL | SHIFT)
        assert user.project is expected


def test_zoom_shows_more_of_a_tall_layer_and_fit_goes_back(user):
    user.type(user.canvas.headers[1].width_field, 60)
    fitted = len(user.canvas.resting.columns[1].nodes)
    for _ in range(3):
        user.key(Qt.Key.Key_Plus, CONTROL)
    assert len(user.canvas.resting.columns[1].nodes) > fitted
    user.key(Qt.Key.Key_0, CONTROL)
    assert len(user.canvas.resting.columns[1].nodes) == fitted


def test_an_edge_can_be_pointed_at(user):
    ids = user.project.network.ids
    hover(user.canvas, user.canvas.diagram.edges.path((ids[2][1], ids[3][0])).pointAtPercent(0.3))
    assert user.window.context.selection.hovered == (ids[2][1], ids[3][0])
