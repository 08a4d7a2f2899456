"""The Data and Metrics tabs."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication, QStyleOptionViewItem
from sklearn import metrics as sklearn

import nnbuilder
from nnbuilder.model.inputs import NumberInput
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.edits.columns import set_role
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.ui.build.canvas import mime
from nnbuilder.ui.build.tabs.data.columns import KIND, MISSING, NAME, ROLE, VALUES
from tests.ui.driving import drag_over, stroke
from tests.ui.files import (
    ODD_CLASSES,
    ODD_NAMES,
    cell,
    click_cell,
    odd_table,
    open_file,
    pick,
    plants,
    press,
    said,
    step,
    write_table,
)


def data_tab(user, path):
    open_file(user, path)
    user.session.notify(None)
    return user.window.context.places.show("build.data")


def metrics_tab(user):
    tab = user.window.context.places.show("build.metrics")
    user.wait(lambda: tab.is_current)
    return tab


def correct(user, tab, name, place, entry):
    click_cell(user, tab.columns, user.project.data.table.names.index(name), place)
    pick(QApplication.activePopupWidget(), entry)
    user.settle()


def heading(table, number, role=Qt.ItemDataRole.DisplayRole):
    return table.model().headerData(number, Qt.Orientation.Horizontal, role)


def test_each_column_shows_its_role_type_missing_cells_and_reason(user, tmp_path):
    tab = data_tab(user, plants(tmp_path / "plants.csv"))
    user.wait(lambda: tab.columns.profile_at(4))
    lines = [[cell(tab.columns, row, place).rstrip(" ▾") for place in (NAME, ROLE, KIND, MISSING)] for row in range(5)]
    assert lines == [
        ["id", "Left out", "Number", "0"],
        ["height", "Input", "Number", "0"],
        ["width", "Input", "Number", "4"],
        ["soil", "Input", "Category", "0"],
        ["kind", "Target", "Classes", "0"],
    ]
    assert cell(tab.columns, 0, VALUES) == "Row numbers" and tab.columns.profile_at(4).bars == (60, 30, 30)


def test_roles_and_types_are_corrected_by_mouse_and_keyboard_one_undo_step_each(user, tmp_path):
    tab = data_tab(user, plants(tmp_path / "plants.csv"))
    step(user)
    start = user.project
    correct(user, tab, "soil", ROLE, "Left out")
    assert user.project.model.columns == ("height", "width") and user.project.learned
    tab.columns.setFocus()
    user.key(Qt.Key.Key_Home, Qt.KeyboardModifier.ControlModifier)
    user.key(Qt.Key.Key_Return)
    pick(QApplication.activePopupWidget(), "Input")
    assert user.project.model.columns == ("height", "width", "id")
    correct(user, tab, "height", ROLE, "Target")
    correct(user, tab, "width", ROLE, "Another target")
    assert user.project.fits_data and user.project.model.output.names == ("height", "width")
    for _ in range(4):
        user.session.undo()
    assert user.project is start
    correct(user, tab, "soil", KIND, "Number")
    assert user.project is start and "in the number column" in said(user)


def test_a_column_is_dragged_onto_the_canvas_from_either_table(user, tmp_path, monkeypatch):
    tab, places = data_tab(user, plants(tmp_path / "plants.csv")), []
    # A real QDrag returns at once offscreen.
    monkeypatch.setattr(
        mime, "start_drag", lambda _, column, chip: drag_over(user.canvas, mime.to_mime(column), places.pop())
    )
    start = tab.columns.visualRect(tab.columns.model().index(0, NAME)).center()
    places.append(user.layer_end(0))
    stroke(tab.columns.viewport(), start, start + QPoint(0, -30))
    assert "id" in user.project.model.columns
    user.click(tab.views.buttons["rows"])
    header = tab.rows.horizontalHeader()
    start = QPoint(header.sectionViewportPosition(4) + 15, 8)
    places.append(user.layer_end(-1))
    stroke(header.viewport(), start, start + QPoint(0, -30))
    assert user.project.data.targets == ("soil",)


def test_header_separator_and_encoding_are_corrected(user, tmp_path):
    rows = [[f"{n % 9}|{n % 4}", n % 5, ("да", "нет")[n % 2]] for n in range(40)]
    path = write_table(tmp_path / "odd.csv", ["a|b", "size", "answer"], rows, delimiter=";", encoding="cp1251")
    tab = data_tab(user, path)

    def read_as(*entries):
        pick(tab.reading.menu(), *entries)
        user.settle()
        return user.project.data

    assert read_as("Encoding", "Cyrillic").origin.detected.encoding == "cp1251"
    assert read_as("Separator", "Pipe").table.names == ("a", "b;size;answer")
    user.session.undo()
    assert user.project.data.classes == ("да", "нет") and user.project.fits_data
    before = user.project
    read_as("Header", "There is no header")
    assert user.project is before and "Line 1" in said(user)
    user.remedy("Skip line 1")
    user.settle()
    assert user.project.data.table.names == ("column1", "column2", "column3") and user.project.fits_data
    path.unlink()
    before = user.project
    read_as("Read the file again")
    assert user.project is before and "Cannot read" in said(user)


def test_remarks_stay_in_the_tab_until_their_remedy_is_taken(user, tmp_path):
    rows = [[-200 if n % 9 == 0 else n % 17 + 0.5, n % 5, "" if n < 3 else "ab"[n % 2]] for n in range(90)]
    tab = data_tab(user, write_table(tmp_path / "air.csv", ["gas", "wind", "alarm"], rows))
    user.wait(tab.remedy.isVisible)
    assert tab.remark.text() == "3 rows have no target and are not used."
    user.click(tab.next_remark)
    user.click(tab.remedy)
    assert user.project.data.table["gas"].is_missing.sum() == 10
    assert user.project.model.notations["gas"].missing == ("-200",) and "-200" not in user.project.model.missing
    user.wait(tab.remedy.isVisible)
    user.click(tab.remedy)
    assert len(user.project.data.table) == 87


def test_the_rows_follow_and_set_the_picked_row_of_a_long_table(user):
    x = np.arange(400_000.0).reshape(-1, 2) / 4
    user.session.open(start_project(nnbuilder.from_arrays(x, np.arange(len(x)) % 2)))
    tab = user.window.context.places.show("build.data")
    user.window.context.selection.pick_row(123_456)
    assert tab.rows.isVisible() and tab.rows.rowAt(0) <= 123_456 <= tab.rows.rowAt(tab.rows.viewport().height() - 1)
    assert cell(tab.rows, 123_456, 2) == "61728.25"
    click_cell(user, tab.rows, 123_457, 1)
    user.key(Qt.Key.Key_Down)
    assert user.window.context.selection.row == 123_458


def test_metrics_agree_with_scikit_learn_and_a_mistake_leads_to_its_row(user, tmp_path):
    open_file(user, plants(tmp_path / "plants.csv"))
    user.train(15)
    user.session.notify(None)
    tab, project = metrics_tab(user), user.project
    actual, predicted = np.array(project.data.classes)[project.data.class_codes], project.model.predict(project.data)
    for part, rows in ("held_out", project.split.held_out), ("training", project.split.training):
        user.click(tab.parts.buttons[part])
        user.wait(lambda: tab.is_current)
        pair = actual[rows], predicted[rows]
        shown, low, high = map(float, re.fullmatch(r"Accuracy (.*)% \((.*)% to (.*)%\)", tab.score.text()).groups())
        assert low < shown == pytest.approx(100 * sklearn.accuracy_score(*pair), abs=0.5) and shown < high
        assert tab.baseline.text().startswith("always guessing fern gets 50%")
        precision, recall, *_ = sklearn.precision_recall_fscore_support(*pair)
        assert [[cell(tab.confusion, row, place) for place in range(5)] for row in range(3)] == [
            [*map(str, counts), f"{precision[row]:.0%}", f"{recall[row]:.0%}"]
            for row, counts in enumerate(sklearn.confusion_matrix(*pair))
        ]
    wrong = sklearn.confusion_matrix(*pair) * (1 - np.eye(3))
    truth, taken = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    click_cell(user, tab.confusion, truth, taken)
    assert tab.mistakes.cells.rows == wrong.max() > 0
    click_cell(user, tab.mistakes, 0, 0)
    row, shown = user.window.context.selection.row, user.window.build.pages["build.data"].content.rows
    assert (actual[row], predicted[row]) == (project.data.classes[truth], project.data.classes[taken])
    assert shown.isVisible() and shown.currentIndex().row() == row


def test_all_ten_digits_are_in_view_and_their_mistakes_are_images(user):
    user.sample("digits")
    tab = metrics_tab(user)
    bars = tab.confusion.verticalScrollBar(), tab.confusion.horizontalScrollBar(), tab.mistakes.horizontalScrollBar()
    user.wait(lambda: not any(bar.maximum() for bar in bars))
    assert tab.confusion.cells.rows == 10 and tab.mistakes.cells.headers == ("Actual", "Predicted", "Probability")
    image, data = tab.mistakes.model().index(0, 0).data(Qt.ItemDataRole.DecorationRole), user.project.data
    darkness = [-image.pixelColor(2 * across, 2 * down).lightness() for down in range(8) for across in range(8)]
    pixels = [data.table[name].values[tab.measured[2].rows[0]] for name in data.features]
    assert np.corrcoef(darkness, pixels)[0, 1] > 0.99


def test_regression_metrics_follow_training_and_a_dot_leads_to_its_row(user):
    user.sample("parabola")
    tab = metrics_tab(user)
    user.train(30)
    user.wait(lambda: tab.is_current)
    data, rows = user.project.data, user.project.split.held_out
    actual, predicted = data.table[data.targets[0]].values, user.project.model.predict(data)
    r2, rmse = tab.score.text().split()[1], tab.key.text().split()[1]
    assert float(r2) == pytest.approx(sklearn.r2_score(actual[rows], predicted[rows]), abs=5e-3)
    assert float(rmse) == pytest.approx(sklearn.root_mean_squared_error(actual[rows], predicted[rows]), rel=1e-3)
    worst = rows[np.abs(actual - predicted)[rows].argmax()]
    stroke(tab.plot.viewport(), user.on_plot(actual[worst], predicted[worst], tab.plot))
    assert user.window.context.selection.row == worst


def test_the_tabs_say_what_to_do_when_there_is_nothing_to_show(user):
    user.session.apply("Hold none out", lambda project: with_settings(project, held_out=0))
    tab = metrics_tab(user)
    assert tab.parts.current == "training" and "400 rows" in tab.baseline.text()
    press(user, Qt.Key.Key_N)
    user.wait(lambda: "Give every input" in tab.message.text())
    pick(user.window.context.actions.menus["file"], "Close data")
    user.wait(lambda: "open a table" in tab.message.text())
    assert "There is no data" in user.window.context.places.show("build.data").message.text()


def test_odd_names_stay_text(user, tmp_path):
    tab = data_tab(user, odd_table(tmp_path / "odd.csv"))
    assert [cell(tab.columns, row, NAME) for row in range(4)] == ODD_NAMES
    tab.show_view("rows")
    for number, name in enumerate(ODD_NAMES, 1):
        (tip := QTextDocument()).setHtml(heading(tab.rows, number, Qt.ItemDataRole.ToolTipRole))
        assert heading(tab.rows, number) == tip.toPlainText() == name
    tab = metrics_tab(user)
    assert [heading(tab.confusion, number) for number in range(2)] == ODD_CLASSES


def air(path):
    rows = [[-200 if n % 9 == 0 else n % 17 + 0.5, n % 5, n % 7, n % 11, "ab"[n % 2]] for n in range(200)]
    return write_table(path / "air.csv", ["gas", "wind", "rain", "sun", "alarm"], rows)


def test_a_notice_fades_only_if_it_asks_for_no_decision(user, tmp_path):
    timer = user.window.notice_bar.findChild(QTimer)
    open_file(user, plants(tmp_path / "plants.csv"))
    assert list(user.window.notice_bar.buttons) == ["Show the columns"] and timer.isActive()
    open_file(user, air(tmp_path))
    assert "-200" in said(user) and user.window.notice_bar.buttons and not timer.isActive()


def test_settings_that_were_only_suggested_follow_the_table_and_stay_tucked_away(user, tmp_path):
    open_file(user, air(tmp_path))
    user.session.apply("Choose", lambda project: with_settings(project, batch_size=7))
    before = user.project.settings
    user.session.apply("Leave out", lambda project: set_role(project, "sun", "left out"))
    settings, controls = user.project.settings, user.window.sidebar.training.controls
    assert before.input_penalty != settings.input_penalty == suggest(user.project.data).input_penalty
    assert settings.batch_size == 7 and controls["input_penalty"].isHidden() and controls["decay_epochs"].isHidden()


def test_the_edge_of_a_table_never_cuts_a_number(user):
    user.sample("churn")
    table = metrics_tab(user).mistakes
    index, seen = table.model().index(0, 2), set()
    for width in range(table.columnViewportPosition(2) + 2, table.columnViewportPosition(3) + 9, 3):
        table.setFixedWidth(width + table.width() - table.viewport().width())
        option = QStyleOptionViewItem()
        option.initFrom(table)
        option.rect = table.visualRect(index)
        table.itemDelegate().initStyleOption(option, index)
        assert option.rect.right() < table.viewport().width()
        assert option.text == "…" or option.fontMetrics.horizontalAdvance(option.text) < option.rect.width()
        seen.add(option.text)
    assert seen == {"…", table.cells.text(0, 2)}


def test_each_node_of_an_opened_column_has_a_picture_of_its_own(user, tmp_path):
    rows = [[n % 13, n % 7, "abca"[n % 4], np.datetime64("2020-01-01") + 3 * n, "xyy"[n % 3]] for n in range(400)]
    open_file(user, write_table(tmp_path / "shop.csv", ["one", "two", "kind", "sold on", "y"], rows))
    user.session.apply("Add", lambda project: set_role(project, "sold on", "input"))
    user.window.resize(1280, 1000)
    context, inputs = (
        user.window.context,
        list(zip(user.project.network.ids[0], user.project.model.inputs, strict=True)),
    )
    for column in "kind", "sold on":
        nodes = [key for key, node in inputs if node.column == column and not isinstance(node, NumberInput)]
        user.settle()
        folded = context.live.frame.pictures[nodes[0]]
        context.selection.select(nodes[0])
        user.settle()
        assert len({bytes(context.live.frame.pictures[node].constBits()) for node in nodes}) == len(nodes) > 2
        context.selection.select(None)
        user.settle()
        assert context.live.frame.pictures[nodes[0]] == folded
