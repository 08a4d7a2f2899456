"""Typing a neuron's sum and the table's cells, and the Learning tab, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from nnbuilder.data.table import Column
from nnbuilder.explain.loss_surface import point_of
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.ui.build.tabs.data.row_order import RowOrder
from tests.ui.driving import mouse, stroke
from tests.ui.files import cell, click_cell, open_file, pick, press, said, write_table


def type_on(user, text, key=Qt.Key.Key_Return):
    for letter in text:
        user.qtbot.keyClicks(user.window.focusWidget(), letter)
    user.key(key)


@pytest.fixture
def rows(user, tmp_path):
    table = [[2, 3, "cat"], [1, 0.5, "dog"], [4, 1, "cat"], [0.5, 2, "dog"]]
    open_file(user, write_table(tmp_path / "pets.csv", ["a", "b", "pet"], table))
    user.window.context.places.show("build.data.rows")
    return user.window.context.places.show("build.data").rows


def test_a_sum_is_typed_over_the_equation_and_a_slip_stays_to_be_mended(user):
    equation, before = user.window.context.places.show("build.neuron").equation, user.project
    stroke(equation, QPointF(100, 10))
    type_on(user, "2x + y + q")
    assert user.project is before and equation.field.isVisible() and "using x1, x2" in said(user)
    user.key(Qt.Key.Key_Backspace)
    type_on(user, "1")
    assert equation.text() == "N1 = tanh(2·x1 + 1·x2 + 1)" and not equation.field.isVisible()
    assert user.project.network.matrices[0][:, 0].tolist() == [2, 1, 1]
    user.key(Qt.Key.Key_Return)
    type_on(user, "5", Qt.Key.Key_Escape)
    user.session.undo()
    assert user.project is before


def test_a_half_typed_sum_counts_when_train_is_pressed_and_a_trained_network_offers_scaling_off(user):
    user.train(epochs=2)
    stroke(equation := user.window.context.places.show("build.neuron").equation, QPointF(100, 10))
    user.qtbot.keyClicks(equation.field, "3y")
    user.click(user.window.build.loss.log)
    assert equation.text() == "N1 = tanh(0·x1 + 3·x2 + 0)" and user.project.settings.scales
    user.remedy("Switch scaling off")
    assert user.project.network.matrices[0][:, 0] == pytest.approx([0, 3, 0])


def test_a_sum_that_was_typed_for_other_work_is_dropped(user):
    stroke(equation := user.window.context.places.show("build.neuron").equation, QPointF(100, 10))
    user.qtbot.keyClicks(equation.field, "3")
    user.sample("iris")
    before = user.project
    user.qtbot.keyClick(equation.field, Qt.Key.Key_Return)
    assert user.project is before and not equation.field.isVisible()


def test_rows_are_corrected_typed_and_deleted_from_the_keyboard(user, rows):
    click_cell(user, rows, 1, 2)
    rows.setFocus()
    type_on(user, "7,5")
    assert cell(rows, 1, 2) == "7.5" and rows.currentIndex().row() == 2
    type_on(user, "abc")
    assert "is not a number" in said(user) and cell(rows, 2, 2) == "1"
    user.key(Qt.Key.Key_Escape)
    click_cell(user, rows, 4, 0)
    for text in "3", "3.5", "dog":
        type_on(user, text, Qt.Key.Key_Tab)
    assert [cell(rows, 4, place) for place in range(4)] == ["training", "3", "3.5", "dog"]
    assert rows.field.isVisible() and rows.currentIndex().row() == 5 and not user.project.settings.scales
    type_on(user, "900", Qt.Key.Key_Tab)
    assert cell(rows, 5, 0) == "no target"
    type_on(user, "", Qt.Key.Key_Tab)
    type_on(user, "cat")
    assert "Scaling is now on" in said(user)
    click_cell(user, rows, 0, 1)
    user.key(Qt.Key.Key_Delete)
    assert user.project.data.table["a"].values.tolist() == [1, 4, 0.5, 3, 900]


def test_a_click_on_a_heading_sorts_the_view_and_edits_reach_the_row_on_show(user, rows):
    def click_heading(place):
        stroke(rows.horizontalHeader().viewport(), QPointF(rows.columnViewportPosition(place) + 12, 8))
        return [cell(rows, line, 1) for line in range(rows.cells.rows - 1)]

    before = user.project
    assert click_heading(1) == ["0.5", "1", "2", "4"] and click_heading(1) == ["4", "2", "1", "0.5"]
    assert user.project is before and [rows.cells.row_name(line) for line in range(4)] == ["3", "1", "2", "4"]
    click_cell(user, rows, 0, 1)
    assert user.window.context.selection.row == 2
    rows.setFocus()
    type_on(user, "0")
    assert cell(rows, 0, 1) == "0" and rows.currentIndex().row() == 1
    user.key(Qt.Key.Key_Delete)
    assert user.project.data.table["a"].values.tolist() == [1, 0, 0.5]
    assert [cell(rows, line, 1) for line in range(3)] == ["1", "0.5", "0"] and click_heading(1) == ["1", "0", "0.5"]


@pytest.mark.parametrize(
    ("kind", "labels"),
    [("category", ("b", "A", "10", "9")), ("date", ("1/3/2024", "13/2/2024", "2/1/2024", "5/5/2023"))],
)
def test_labels_and_dates_sort_by_what_they_mean_with_gaps_last(kind, labels):
    column = Column("c", kind, np.array([-1, 0, 1, 2, 3], np.int32), labels)
    assert [RowOrder.by(column, way).rows.tolist() for way in (False, True)] == [[4, 3, 2, 1, 0], [1, 2, 3, 4, 0]]


def test_other_data_is_sorted_afresh(user):
    rows = user.window.context.places.show("build.data").rows
    user.window.context.places.show("build.data.rows")
    rows.sort_by("x1")
    user.sample("xor")
    shown = [float(cell(rows, line, 1)) for line in range(rows.cells.rows - 1)]
    assert shown == sorted(user.project.data.table["x1"].values)


def test_an_open_cell_is_put_away_when_the_table_changes_under_it(user, rows):
    rows.enter(rows.model().index(3, 1), "8")
    user.session.undo()
    assert not rows.field.isVisible() and user.project.data.name == "ring"


def test_dragging_the_point_moves_two_weights_and_the_boundary_in_one_undo_step(user):
    tab = user.window.context.places.show("build.learning")
    user.train(epochs=10)
    user.wait(lambda: tab.surface.relief and tab.surface_feed.is_current and tab.path_feed.is_current)
    assert len(tab.gradients.curves) == 3 and len(tab.surface.path) > 10
    before, lines = user.project, user.window.context.live.frame.lines
    stroke(tab.surface.viewport(), *(user.on_plot(*at, tab.surface) for at in [(0, 0), (1, 1), (2, -1)]))
    user.settle()
    assert point_of(user.project.network, tab.pair) == pytest.approx([2, -1], abs=1e-6)
    assert (
        sum(
            np.count_nonzero(a != b)
            for a, b in zip(before.network.matrices, user.project.network.matrices, strict=True)
        )
        == 2
    )
    neuron = tab.pair[0][1]
    assert not np.array_equal(lines[neuron][0], user.window.context.live.frame.lines[neuron][0])
    user.session.undo()
    assert user.project is before
    user.wait(lambda: tab.path_feed.is_current and tab.surface_feed.is_current)
    user.qtbot.keyClick(tab.surface, Qt.Key.Key_Up)
    assert point_of(user.project.network, tab.pair)[1] > point_of(before.network, tab.pair)[1]


def test_the_point_stays_in_the_hand_while_training_runs(user):
    tab = user.window.context.places.show("build.learning")
    user.window.context.trainer.train()
    user.wait(lambda: tab.surface.relief)
    mouse(tab.surface.viewport(), QEvent.Type.MouseButtonPress, place := user.on_plot(1, 1, tab.surface))
    epoch = user.project.history.epoch
    user.wait(lambda: user.project.history.epoch > epoch + 2)
    assert point_of(user.project.network, tab.pair) == pytest.approx([1, 1])
    mouse(tab.surface.viewport(), QEvent.Type.MouseButtonRelease, place)
    assert not user.project.network.frozen


def test_the_map_turns_to_the_selected_neuron_and_to_chosen_weights(user):
    tab = user.window.context.places.show("build.learning")
    stroke(user.canvas, user.node(3, 0))
    assert (tab.across.currentText(), tab.up.currentText()) == ("N5 → P(inside)", "N6 → P(inside)")
    user.choose(tab.up, "N5 → P(inside)")
    assert tab.across.currentText() == "N6 → P(inside)"
    user.choose(tab.across, "bias of N2")
    user.wait(lambda: tab.surface.relief and tab.surface.relief.surface.pair == tab.pair)
    user.window.files.close_data()
    assert not tab.surface.isVisible()


def test_a_value_is_merged_from_its_columns_menu(user):
    user.sample("penguins")
    columns = user.window.context.places.show("build.data").columns
    columns.open_menu(user.project.data.table.names.index("island"), QPoint())
    pick(QApplication.activePopupWidget(), "Merge a value", "Torgersen  (52 rows)", "into Dream")
    assert user.project.data.table["island"].labels == ("Biscoe", "Dream")


def test_a_loss_in_scaled_units_says_so(user):
    user.sample("parabola")
    assert user.window.build.loss.title.text() == "Scaled loss"
    user.session.apply("Off", lambda project: with_settings(project, scaling="off"))
    user.settle()
    held_out = user.window.context.live.scores.held_out
    assert user.window.build.loss.title.text() == "Loss" and held_out.loss == pytest.approx(held_out.rmse[0] ** 2, 1e-3)


def test_the_keys_move_the_line_on_show_when_nothing_is_selected(user):
    before = user.project.network.matrices[0]
    press(user, Qt.Key.Key_Up, Qt.KeyboardModifier.AltModifier)
    assert np.flatnonzero((user.project.network.matrices[0] != before).any(0)).tolist() == [0]
