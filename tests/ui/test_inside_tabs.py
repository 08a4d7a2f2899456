"""The Neuron, Forward pass and Matrices tabs, and the lines on the plot, as a person uses them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt

from nnbuilder.data.samples.catalog import generate_for_shape
from nnbuilder.engine.network import BIAS
from nnbuilder.explain.matrices import SUMS, WEIGHTS, Cell
from nnbuilder.explain.one_row import Stage
from nnbuilder.model.units import in_raw_units
from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import cleared, open_data, start_project, with_hidden
from nnbuilder.project.edits.shape import add_input, add_output, set_activation, set_width
from nnbuilder.project.edits.weights import set_weight
from nnbuilder.ui.build.canvas.hints import tooltip_for
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.runner import Runner
from tests.project.by_hand import example, forward, raw_inputs, work_out
from tests.ui.driving import LEFT, NO_BUTTON, hover, mouse, stroke

TITLES = "build.neuron", "build.forward", "build.matrices"
KEY = Qt.Key


def show(user, title, project=None):
    if project:
        user.session.open(project)
    tab = user.window.context.places.show(title)
    settle(user, tab)
    return tab


def settle(user, tab):
    user.settle()
    user.wait(lambda: not any(runner.is_busy for runner in tab.findChildren(Runner)))


def raw_column(user, level=1, index=0):
    return in_raw_units(user.project.model).matrices[level - 1][:, index]


def parts(tab, row):
    return tab.weights.parts(tab.weights.boxes()[row])


def handles(user, index=0):
    neuron = user.project.network.ids[1][index]
    user.window.context.selection.select(neuron)
    user.settle()
    return [user.on_plot(each.x(), each.y()) for each in user.window.build.neuron_tools.lines.handles(neuron)]


def viewport(user):
    return user.window.build.regions.plot.viewport()


def sum_at(user, pixel, index=0):
    point = user.window.build.regions.plot.to_pixels().inverted()[0].map(pixel)
    column = raw_column(user, 1, index)
    return column[:-1] @ [point.x(), point.y()][: len(column) - 1] + column[-1]


def test_it_opens_on_the_first_neuron_and_follows_the_selection(user):
    tab = show(user, "build.neuron")
    name, formula = tab.equation.text().split(" = ")
    expected = forward(user.project.model, np.array([0.3, -0.6]))[1][1][0]
    assert (name, work_out(formula, x1=0.3, x2=-0.6)) == ("N1", pytest.approx(expected, abs=1e-3))
    assert tab.picture.image and len(tab.curve.spread.sums) == len(user.project.split.training)
    stroke(user.canvas, user.node(3, 0))
    assert tab.equation.text().startswith("P(inside) = sigmoid(") and not tab.mute.isVisible()
    stroke(user.canvas, user.node(0, 1))
    assert work_out(tab.equation.text().split(" as ")[1].replace("x2", "0.5")) == pytest.approx(
        forward(user.project.model, np.array([0, 0.5]))[1][0][1], abs=1e-3
    )


def test_a_weight_is_typed_dragged_and_frozen(user, qtbot):
    tab = show(user, "build.neuron", example("placement"))
    before, view = raw_column(user), tab.weights.viewport()
    stroke(view, parts(tab, 1).value.center())
    user.type(tab.weights.editor, "0.05")
    assert raw_column(user) == pytest.approx([before[0], 0.05, before[2]])
    assert tab.weights.text(1) == "iq: 0.05" and not tab.weights.editor.isVisible()

    track = parts(tab, 0).track
    end = track.center() - QPointF(30, 0)
    stroke(view, tab.weights.handle(0, track), track.center() + QPointF(20, 0), end)
    assert tab.weights.handle(0, track).x() == pytest.approx(end.x(), abs=1)
    assert work_out(tab.weights.text(0).split(": ")[1]) == pytest.approx(raw_column(user)[0])
    user.session.undo()
    assert raw_column(user) == pytest.approx([before[0], 0.05, before[2]])

    stroke(view, parts(tab, 1).lock.center())
    user.train(epochs=5)
    user.wait(lambda: tab.weights.weights.model is user.project.model)
    assert tab.weights.text(1) == "iq: 0.05, frozen" and raw_column(user)[0] != before[0]


def test_freezing_a_first_layer_bias_says_why_the_weights_freeze_too(user):
    tab = show(user, "build.neuron")
    stroke(tab.weights.viewport(), parts(tab, 2).lock.center())
    assert tab.freeze.isChecked() and "frozen with it" in user.session.notice.text
    assert user.window.notice_bar.height() > 20


def test_the_keyboard_reaches_every_weight(user):
    tab = show(user, "build.neuron", with_hidden(example("digits", 0), [4], ["tanh"]))
    before = raw_column(user)
    tab.weights.setFocus()
    for key in KEY.Key_End, KEY.Key_Up, KEY.Key_Right, KEY.Key_Right:
        user.key(key)
    assert raw_column(user)[63] > before[63] and 63 in tab.weights.boxes()
    for key in KEY.Key_Minus, KEY.Key_2, KEY.Key_Return, KEY.Key_F:
        user.key(key)
    assert tab.weights.text(63) == "pixel_7_7: −2, frozen"
    user.key(KEY.Key_Return)
    user.key(KEY.Key_7)
    user.key(KEY.Key_Escape)
    assert tab.weights.hasFocus() and not tab.weights.editor.isVisible()
    assert raw_column(user)[63] == pytest.approx(-2)


def test_training_cannot_pull_a_weight_from_the_hand(user):
    tab = show(user, "build.neuron")
    view, track = tab.weights.viewport(), parts(tab, 0).track
    user.window.context.trainer.train()
    mouse(view, QEvent.Type.MouseButtonPress, track.center() - QPointF(70, 0))
    for offset in 60, 50, 40:
        mouse(view, QEvent.Type.MouseMove, track.center() - QPointF(offset, 0), NO_BUTTON)
        held, epoch = raw_column(user), user.project.history.epoch
        user.wait(lambda epoch=epoch: user.project.history.epoch > epoch + 2)
        assert raw_column(user)[0] == held[0] and raw_column(user)[1] != held[1]
    mouse(view, QEvent.Type.MouseButtonRelease, track.center(), LEFT, NO_BUTTON)
    assert user.window.context.trainer.is_running and not user.project.network.frozen
    assert len(user.project.history.marks) <= 1
    user.session.undo()
    user.session.redo()
    assert not user.project.network.frozen


def test_mute_and_freeze_from_the_tab_and_the_menu(user):
    tab, neuron = show(user, "build.neuron"), user.project.network.ids[1][0]
    tab.mute.click()
    assert user.project.network.muted == {neuron} and tab.remark.text().startswith("Muted")
    menu = user.canvas.open_menu(user.node(1, 0))
    actions = {action.text(): action for action in menu.actions()}
    assert actions["Mute"].isChecked()
    actions["Mute"].trigger()
    actions["Freeze"].trigger()
    menu.close()
    assert not user.project.network.muted and len(user.project.network.frozen) == 3 and tab.freeze.isChecked()


def test_a_dead_neuron_is_marked_until_it_wakes(user):
    project = with_hidden(user.project, [3], ["relu"])
    tab, neuron = show(user, "build.neuron", project), project.network.ids[1][0]
    user.session.apply("Set", lambda project: set_weight(project, (BIAS, neuron), -30))
    user.wait(lambda: user.canvas.badges == {neuron: "dead"} and tab.remark.text().startswith("Dead"))
    assert "\nDead: it gives 0" in tooltip_for(user.project, neuron, None, user.canvas.badges)
    user.session.undo()
    user.wait(lambda: not user.canvas.badges)


@pytest.mark.parametrize("hidden", [[2], []])
def test_a_line_follows_the_pointer_and_turns_to_upright(user, hidden):
    show(user, "build.neuron", with_hidden(example("placement", 0), hidden, ["tanh"] * len(hidden)))
    start, target = user.project, user.on_plot(7.3, 104)
    stroke(viewport(user), handles(user)[0], target + QPointF(9, 9), target)
    assert sum_at(user, target) == pytest.approx(0, abs=1e-6)
    middle, handle, _ = handles(user)
    stroke(viewport(user), handle, middle + QPointF(30, -40))
    assert [sum_at(user, middle), sum_at(user, middle + QPointF(30, -40))] == pytest.approx([0, 0], abs=1e-4)
    middle, handle, _ = handles(user)
    stroke(viewport(user), handle, middle + QPointF(3, -60), keys=Qt.KeyboardModifier.ShiftModifier)
    assert raw_column(user)[1] == 0
    for drawn in handles(user):
        assert drawn.x() == pytest.approx(middle.x(), abs=0.01) and sum_at(user, drawn) == pytest.approx(0, abs=1e-4)
    for _ in range(3):
        user.session.undo()
    assert user.project.network is start.network


def test_an_upright_of_one_input_is_dragged(user):
    project = example("parabola", 0)
    for source, value in (0, 1), (BIAS, -2):
        project = set_weight(project, (source, project.network.ids[1][0]), value)
    show(user, "build.neuron", project)
    [grip] = handles(user)
    stroke(viewport(user), grip, grip + QPointF(-17, 5))
    assert sum_at(user, grip + QPointF(-17, 5)) == pytest.approx(0, abs=1e-6)


def test_a_click_on_a_line_only_selects_and_keys_move_it(user):
    start, plot = user.project, user.window.build.regions.plot
    middle, end, _ = handles(user, 1)
    user.window.context.selection.select(None)
    along = (middle + (end - middle) * share for share in np.linspace(-1.8, 1.8, 50))
    neuron = start.network.ids[1][1]
    stroke(viewport(user), next(each for each in along if plot.row_at(each) is None and plot.line_at(each) == neuron))
    assert user.project is start and user.window.context.selection.selected == neuron
    before = raw_column(user, 1, 1)
    user.key(KEY.Key_Up, Qt.KeyboardModifier.AltModifier)
    assert list(raw_column(user, 1, 1) == before) == [True, True, False]
    user.key(KEY.Key_Left, Qt.KeyboardModifier.AltModifier)
    turn = np.angle(complex(*raw_column(user, 1, 1)[:2]) / complex(*before[:2]), deg=True)
    assert turn == pytest.approx(5, abs=0.5) and user.window.context.selection.selected == neuron


def test_a_row_is_followed_forward_and_back_and_its_step_applied(user):
    tab, selection = show(user, "build.forward"), user.window.context.selection
    row = int(user.project.split.training[9])
    user.type(tab.row, row + 1)
    outputs, ids = forward(user.project.model, raw_inputs(user.project, row))[1], user.project.network.ids
    for level, values in enumerate(outputs):
        settle(user, tab)
        tags = [selection.annotations[node] for node in ids[level]]
        assert all(tag.startswith("scaled ") == (level == 0) for tag in tags)
        assert [work_out(tag.removeprefix("scaled ")) for tag in tags] == pytest.approx(values, abs=6e-3)
        assert [work_out(tab.sheet.line(n).value) for n in range(len(values))] == pytest.approx(values, rel=1e-3)
        user.click(tab.next)
    while tab.next.isEnabled():
        user.click(tab.next)
    settle(user, tab)
    promised = [work_out(tab.sheet.line(place).value) for place in range(25)]
    user.click(tab.apply)
    user.settle()
    assert np.concatenate([matrix.T.ravel() for matrix in user.project.network.matrices]) == pytest.approx(
        promised, rel=1e-4
    )
    show(user, "build.matrices")
    assert not selection.annotations
    show(user, "build.forward")
    assert selection.annotations


def test_a_held_out_row_is_never_learned_from(user):
    tab, start = show(user, "build.forward"), user.project
    user.window.context.selection.pick_row(int(start.split.held_out[0]))
    tab.go_to(Stage("update"))
    settle(user, tab)
    user.click(tab.apply)
    user.settle()
    assert user.project is start
    user.remedy("Pick a training row")
    assert user.window.context.selection.row in start.split.training


def test_a_clicked_point_takes_the_class_that_is_chosen(user):
    tab = show(user, "build.forward", example("placement"))
    stroke(viewport(user), user.on_plot(9.6, 80))
    tab.go_to(Stage("result"))
    shares = user.project.model.predict_proba([[9.6, 80]])[0]
    for name, share in zip(user.project.model.classes, shares, strict=True):
        user.choose(tab.true_class, name)
        settle(user, tab)
        assert work_out(tab.sheet.line(2).value) == pytest.approx(-np.log(share), rel=1e-3)
    user.click(tab.another)
    assert tab.row.isVisible() and not tab.true_class.isVisible()


def test_the_textbook_shapes_and_a_cell_and_its_edge_light_each_other(user):
    tab, selection = show(user, "build.matrices", add_output(example("churn")).project), user.window.context.selection
    view, ids = tab.view, user.project.network.ids
    assert user.layers == (4, 5, 3, 2)
    assert [band.shapes[SUMS] for band in view.bands] == [(5, 8), (3, 8), (2, 8)]
    assert all(shape in tab.summary.text() for shape in ("5×8", "3×8", "2×8"))
    hover(view.viewport(), view.bands[0].cell_box(Cell(1, WEIGHTS, 4, 1)).center())
    assert selection.hovered == (ids[0][1], ids[1][4])
    assert work_out(tab.summary.text().split(" = ")[-1]) == pytest.approx(user.project.network.matrices[0][1, 4], 1e-3)
    in_data_units = re.search(r"\((\S+) in the data's units\)", tab.summary.text())[1]
    assert work_out(in_data_units) == pytest.approx(in_raw_units(user.project.model).matrices[0][1, 4], 1e-3)
    user.window.context.actions.run("alone_tabs")
    user.wait(lambda: view.verticalScrollBar().maximum() == 0)
    assert view.bands[-1].box.bottom() <= view.viewport().height() + 0.5
    view.setMaximumHeight(90)
    selection.hover((ids[2][2], ids[3][1]))
    assert view.cell == Cell(3, WEIGHTS, 1, 2) and view.verticalScrollBar().value() > 0
    view.setFocus()
    for key in KEY.Key_Right, KEY.Key_Up, KEY.Key_Up:
        user.key(key)
    assert view.cell == Cell(2, 1, 4, 0) and selection.hovered == ids[1][4]
    user.type(tab.rows, 3)
    settle(user, tab)
    assert view.bands[0].shapes[SUMS] == (5, 3)


def test_the_tabs_speak_of_the_plot_only_while_it_shows(user):
    user.sample("digits")
    user.window.context.selection.select(user.project.network.ids[1][0])
    for title, readout, words in (
        ("build.neuron", "remark", "Drag its line"),
        ("build.forward", "source", "Click the plot"),
    ):
        user.window.build.regions.show_view("build.pad")
        user.window.context.selection.pick_row(int(user.project.split.training[0]))
        said = getattr(show(user, title), readout).text
        assert said() and words not in said()
        user.window.context.places.show("build.flat")
        assert words in said()


@pytest.mark.parametrize(
    "title, name", [("build.neuron", "weights"), ("build.forward", "sheet"), ("build.matrices", "view")]
)
def test_the_focused_view_has_a_ring(user, title, name):
    view = getattr(show(user, title), name)
    user.canvas.setFocus()
    assert view.viewport().grab().toImage().pixelColor(200, 1).name() != THEME.colors.accent
    view.setFocus()
    assert view.viewport().grab().toImage().pixelColor(200, 1).name() == THEME.colors.accent


def test_hidden_tabs_do_nothing_while_training(user):
    neuron, walker, matrices = (show(user, title) for title in TITLES)
    user.window.build.tabs.hide()
    before = neuron.weights.weights, walker.walk, matrices.view.products
    user.train(epochs=300)
    assert before == (neuron.weights.weights, walker.walk, matrices.view.products)
    user.window.build.tabs.show()
    user.wait(lambda: matrices.view.products.model is user.project.model)


def odd_projects():
    ring = example("ring")
    yield Project()
    yield cleared(ring)
    yield add_output(cleared(ring)).project
    yield add_input(cleared(ring), 0).project
    yield set_width(ring, 3, 0).project
    yield set_width(ring, 0, 0).project
    yield add_input(ring, 2).project
    yield set_activation(ring, 1, "step").project
    yield open_data(ring, None)
    yield open_data(example("two targets"), None)
    yield open_data(replace(ring, learned=False), None)
    yield with_hidden(ring, [2] * 64, ["gelu"] * 64)
    yield with_hidden(start_project(generate_for_shape(3072, 10)), [20], ["relu"])
    yield from map(example, ["line", "penguins", "digits"])


def test_every_tab_copes_with_every_kind_of_project(user):
    for project in odd_projects():
        tab = show(user, "build.neuron", project)
        for ids in project.network.ids[:2] + project.network.ids[-1:]:
            user.window.context.selection.select(ids[-1] if ids else None)
            settle(user, tab)
            assert tab.grab() and (tab.message.isVisible() or tab.equation.text())
        tab = show(user, "build.forward")
        for place in sorted({0, 1, *range(tab.stages.count())[-4:]}) if tab.content.isVisible() else ():
            user.choose(tab.stages, tab.stages.itemText(place))
            settle(user, tab)
            assert tab.grab() and tab.sheet.text(tab.sheet.length - 1)
        tab = show(user, "build.matrices")
        assert tab.grab() and (tab.message.isVisible() or len(tab.view.bands) == project.network.output_level)
        assert user.window.size().toTuple() == (1280, 720)


@pytest.mark.parametrize("title", TITLES)
def test_a_change_of_theme_repaints(user, title):
    tab = show(user, title)
    THEME.choose("Dark")
    try:
        settle(user, tab)
        image = tab.grab().toImage()
        shades = [image.pixelColor(x, y).lightness() for x in range(5, 600, 20) for y in range(40, 170, 10)]
        assert np.median(shades) < 80
    finally:
        THEME.choose("Light")
