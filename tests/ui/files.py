"""Small tables, and what a person does with menus and dialogs."""

import csv
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox

from tests.ui.driving import LEFT

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
Answer = QMessageBox.StandardButton
ODD_NAMES = ["<b>x</b>", "=1+1", 'a"; import os', "R&D"]
ODD_CLASSES = ["<=50K", ">50K"]


def write_table(path, header, rows, **form):
    with path.open("w", newline="", encoding=form.pop("encoding", "utf-8")) as file:
        csv.writer(file, **form).writerows([header, *rows] if header else rows)
    return path


def plants(path, count=120):
    """Synthetic plants of three kinds that overlap a little, with an id, a category and missing cells."""
    random, rows = np.random.default_rng(0), []
    for number in range(count):
        kind = (0, 0, 1, 2)[number % 4]
        height, width = np.round(random.normal((10 + 3 * kind, 5 + 2 * (kind == 1)), 1.3), 2)
        soil = random.choice(["clay", "sand", "loam"])
        rows.append([number + 1, height, "" if number % 30 == 7 else width, soil, ("fern", "moss", "reed")[kind]])
    return write_table(path, ["id", "height", "width", "soil", "kind"], rows)


def odd_table(path):
    random = np.random.default_rng(0)
    rows = [[*np.round(random.normal(n % 2, 1, 2), 2), random.choice(["<i>", "=A1"]), n % 7] for n in range(60)]
    return write_table(path, [*ODD_NAMES, "<u>y"], [[*row, ODD_CLASSES[n % 2]] for n, row in enumerate(rows)])


def open_file(user, path):
    user.window.files.open(str(path))
    user.settle()


def said(user):
    bar = user.window.notice_bar
    return bar.label.text() if bar.isVisible() else ""


def press(user, key, keys=CONTROL):
    """A shortcut, which only the active window hears."""
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.key(key, keys)


def entries(menu):
    menu.aboutToShow.emit()
    return {action.text().replace("&&", "\0").replace("&", "").replace("\0", "&"): action for action in menu.actions()}


def submenu(menu, words):
    """Not by `QAction.menu`, after which PySide6 6.9 takes the menu to be gone as soon as the action's wrapper is."""
    action = next(action for text, action in entries(menu).items() if words in text)
    return next(inner for inner in menu.findChildren(QMenu) if inner.menuAction() == action)


def pick(menu, *starts):
    """Go down a menu by how its entries start."""
    action = next(action for text, action in entries(menu).items() if text.startswith(starts[0]))
    if starts[1:]:
        return pick(action.menu(), *starts[1:])
    assert action.isEnabled() and action.isVisible()
    if popup := QApplication.activePopupWidget():
        popup.close()
    return action.trigger()


def cell(table, row, column):
    return table.model().index(row, column).data()


def click_cell(user, table, row, column):
    index = table.model().index(row, column)
    table.scrollTo(index)
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())


@contextmanager
def answering(user, *answers):
    """Type a path into each file dialog, or press a button of each question. Yields the questions asked."""
    waiting, questions, surplus = list(answers), [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog and not dialog.isActiveWindow():
            return
        if dialog and not waiting:
            surplus.append(dialog.windowTitle())
            dialog.reject()
        elif isinstance(dialog, QMessageBox):
            questions.append(dialog.text())
            dialog.button(waiting.pop(0)).click()
        elif isinstance(dialog, QFileDialog) and (path := waiting.pop(0)) is not Answer.Cancel:
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(path))
            QTest.keyClick(field, Qt.Key.Key_Return)
        elif dialog:
            dialog.reject()

    timer = QTimer(interval=10)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield questions
        user.wait(lambda: not waiting and not user.session.tasks)
    finally:
        timer.stop()
    assert not surplus, surplus


def save_as(user, path):
    with answering(user, path):
        press(user, Qt.Key.Key_S, CONTROL | SHIFT)


def step(user):
    """One epoch, which makes the project worth keeping."""
    before = user.project
    user.window.context.trainer.step()
    user.wait(lambda: user.project is not before and not user.window.context.trainer.is_running)


def same_weights(one, other):
    pairs = zip(one.network.matrices, other.network.matrices, strict=True)
    return one.model.layers == other.model.layers and all(np.array_equal(*pair) for pair in pairs)
