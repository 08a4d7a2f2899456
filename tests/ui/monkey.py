"""A user who does things at random. Besides the main gestures, it works whichever control or view is on show, so a
new one is covered without a line here."""

from collections import deque
from dataclasses import fields
from pathlib import Path
from random import Random

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QToolTip,
    QWidget,
)

from nnbuilder.data.samples.catalog import SAMPLES
from nnbuilder.lessons.catalog import course
from nnbuilder.project.edits.columns import role_of
from nnbuilder.project.edits.gestures import DataColumn, NewNode
from nnbuilder.ui.build.canvas.mime import to_mime
from nnbuilder.ui.build.tabs.data.menus import add_kinds, add_roles
from nnbuilder.ui.files.samples import choose_sample
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.shell.sidebar.tiles import NodeTile
from tests.ui import faults
from tests.ui.driving import LEFT, NO_KEYS, Driver, drag_over, hover, mouse, stroke
from tests.ui.extremes import MARKUP, TABLES, write_extreme
from tests.ui.files import SHIFT, Answer, odd_table, plants
from tests.ui.promises import Promises

EXAMPLE_LESSON = Path(__file__).parents[2] / "resources/lessons/seedlings.toml"
TYPED = (
    0,
    1,
    1,
    2,
    2,
    3,
    5,
    12,
    30,
    -1,
    0.5,
    0.03,
    1e30,
    1e300,
    -1e300,
    1e-300,
    10**30,
    "inf",
    "",
    "2x - y + 1",
    "N1",
    "fern",
)
KEYS = ("Up", "Down", "Left", "Right", "Return", "Delete", "Escape", "Home", "End", "F", "Backspace", "PageDown")
OFF_LIMITS = ("&Quit", "&Appearance")
"""Quitting ends the run, and themes have their own action."""
WEIGHTS = {
    "press": 18, "point": 26, "choose": 5, "slide": 4, "type_in": 6, "context_menu": 4, "menu": 7, "drop": 6,
    "move_node": 3, "remove_node": 2, "select": 3, "undo": 4, "redo": 2, "open_sample": 3, "open_file": 3,
    "change_column": 3, "show_tab": 6, "show_mode": 4, "paint": 2, "draw": 2, "size": 2, "remedy": 4,
    "start_training": 8, "resize": 0.7, "theme": 0.2, "save": 1, "try_to_close": 0.5, "rest": 4, "undo_everything": 0.2,
    "lesson": 1, "help": 0.3, "type_a_cell": 3, "type_a_sum": 2,
}  # fmt: skip


class Monkey(Driver):
    def __init__(self, window, qtbot, folder, seed, patch):
        super().__init__(window, qtbot)
        self.random, self.folder, self.start = Random(seed), folder, self.project
        self.done = deque(maxlen=10)
        self.answers = [Answer.Save, Answer.Discard, Answer.Discard, Answer.Cancel, Answer.Yes]
        self.tables = [plants(folder / "plants.csv"), odd_table(folder / "odd.csv")] * 4
        self.tables += [write_extreme(name, folder) for name in TABLES]
        patch.setattr("nnbuilder.project.undo.MOST_STEPS", 10_000)  # So that everything can be undone.
        self.promises = Promises(window, folder, patch)
        self.session.opened.connect(lambda: self.session.undo_stack.done or setattr(self, "start", self.project))
        QTimer(window, interval=10, timeout=self._answer).start()

    def story(self):
        edits = ", ".join(step.label for step in self.session.undo_stack.done[-25:])
        subject = f"{self.layers} on {self.project.data and self.project.data.name}"
        return f"with {subject}, after: {'; '.join(self.done)}\nThe last edits: {edits}"

    def act(self, weights=WEIGHTS):
        """One action, and the checks. Some follow at once on the last, before the views have caught up."""
        name = self.random.choices(list(weights), list(weights.values()))[0]
        self.done.append(name)
        with faults.carrying_on():
            getattr(self, name)()
            self._close_popups()
            faults.check_shape_on_show(self.window)
            if self.random.random() < 0.25:
                self.window.repaint()
            if self.random.random() < 0.7:
                self.wait(self._has_caught_up)
            self.promises.check()

    def wait(self, condition):
        loop = QEventLoop()
        for _ in range(20_000):
            QTimer.singleShot(1, loop.quit)
            loop.exec()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
        raise TimeoutError("The window did not catch up.")

    def press(self):
        if button := self._any(QAbstractButton):
            menu = button.menu() if hasattr(button, "menu") else None
            self._pick_from(menu) if menu else button.click()

    def choose(self):
        if (choice := self._any(QComboBox)) and choice.count():
            choice.setCurrentIndex(index := self.random.randrange(choice.count()))
            choice.activated.emit(index)

    def slide(self):
        if slider := self._any(QSlider):
            stroke(slider, *self._points(slider))

    def type_in(self):
        if field := self._any(QLineEdit):
            self._type(field)

    def point(self):
        if view := self._view():
            self.work(view)

    def work(self, view):
        """Hover, ask for a tooltip, drag, double-click and press keys."""
        surface, random = view.viewport() if isinstance(view, QAbstractScrollArea) else view, self.random
        points = self._points(surface)
        hover(surface, points[0])
        spot = points[0].toPoint()
        QApplication.sendEvent(surface, QHelpEvent(QEvent.Type.ToolTip, spot, surface.mapToGlobal(spot)))
        assert MARKUP not in QToolTip.text()
        is_dragged_out = view.objectName() == "columns" or "Columns" in type(view).__name__
        button = random.choice([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton])
        stroke(surface, *points[: 1 if is_dragged_out else None], button=button, keys=random.choice([NO_KEYS, SHIFT]))
        if random.random() < 0.2:
            mouse(surface, QEvent.Type.MouseButtonDblClick, points[-1])
            if random.random() < 0.5:
                self.session.undo()  # With the button still down.
            mouse(surface, QEvent.Type.MouseMove, points[0], Qt.MouseButton.NoButton)
            mouse(surface, QEvent.Type.MouseButtonRelease, points[0], LEFT, Qt.MouseButton.NoButton)
        for key in random.choices(KEYS, k=random.randrange(4)):
            if view.isVisible() and view.focusPolicy() != Qt.FocusPolicy.NoFocus:
                QTest.keyClick(view, Qt.Key[f"Key_{key}"], random.choice([NO_KEYS, NO_KEYS, SHIFT]))

    def context_menu(self):
        if self.canvas.isVisible() and (node := self._node()) and self.random.random() < 0.7:
            self.canvas.open_menu(node)
        elif view := self._view():
            surface = view.viewport() if isinstance(view, QAbstractScrollArea) else view
            spot = self._points(surface)[0].toPoint()
            QApplication.sendEvent(surface, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, QPoint()))
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            self._pick_from(menu)

    def menu(self):
        menus = self.window.context.actions.menus
        self._pick_from(
            self.random.choice([menus["file"], menus["edit"], menus["network"], menus["network"], menus["view"]])
        )

    def lesson(self):
        if self.window.lessons.player.sitting and self.random.random() < 0.8:
            player = self.window.lessons.player
            self.random.choice([player.next, player.next, player.next, player.back, player.restart, player.close])()
        else:
            self._pick_from(self.window.context.actions.menus["lessons"])

    def help(self):
        self._pick_from(self.window.context.actions.menus["help"])
        for dialog in self.window.findChildren(QDialog):
            dialog.close()
        self.window.activateWindow()

    def type_a_cell(self):
        self.window.context.places.show("build.data.rows")
        if (rows := self.window.context.places.show("build.data").rows).isVisible():
            if self.random.random() < 0.3:
                rows.sort_by(self.random.choice(self.window.context.session.project.data.table.names))
            row = self.random.choice([self.random.randrange(rows.cells.rows), rows.cells.rows - 1])
            rows.enter(rows.model().index(row, self.random.randrange(len(rows.cells.headers))))
            self._type(rows.field)

    def type_a_sum(self):
        self.select()
        if (equation := self.window.context.places.show("build.neuron").equation).isVisible():
            equation.retype()
            if equation.field.isVisible():
                self._type(equation.field)

    def drop(self):
        self.window.context.places.show("build")
        names = self.project.data.table.names if self.project.data else ["gone"]
        kind = self.random.choice(["input", "hidden", "hidden", "output", None])
        level = {"input": 0, "output": -1}.get(kind, self.random.randrange(len(self.layers)))
        place = self.layer_end(level) if self.random.random() < 0.7 else self._points(self.canvas)[0]
        drag_over(self.canvas, to_mime(NewNode(kind) if kind else DataColumn(self.random.choice(names))), place)

    def move_node(self):
        if self.canvas.isVisible() and (node := self._node()):
            stroke(self.canvas, node, *self._points(self.canvas))

    def remove_node(self):
        self.select()
        QTest.keyClick(self.canvas, Qt.Key.Key_Delete)

    def select(self):
        if self.canvas.isVisible() and (node := self._node()):
            hover(self.canvas, node)
            stroke(self.canvas, node)

    def undo(self):
        self.session.undo()

    def redo(self):
        self.session.redo()

    def open_sample(self):
        choose_sample(self.session, self.random.choice(list(SAMPLES)))

    def open_file(self):
        self.window.files.open(str(self._file()))

    def change_column(self):
        if data := self.project.data:
            menu, name = QMenu(), self.random.choice(data.table.names)
            self.done[-1] += f" {name[:20]!r} ({role_of(self.project, name)})"
            self.random.choice([add_roles, add_kinds])(menu, self.session, name)
            self._pick_from(menu)

    def show_tab(self):
        self.window.context.places.show("build")
        self.window.context.places.show(self._one_of(self.window.build.pages))

    def show_mode(self):
        self.window.context.places.show(self._one_of(self.window.modes))

    def paint(self):
        brush, plot = self.window.build.brush, self.window.build.regions.plot
        if self.random.random() < 0.3:
            self._pick_from(brush.blank.menu())
        elif not brush.tool.is_on:
            brush.toggle.click()
        if plot.isVisible() and self.random.random() < 0.7:
            self.work(plot)

    def draw(self):
        mode = self.window.context.places.show("draw")
        if mode.plot.isVisible():
            stroke(mode.plot.viewport(), *self._points(mode.plot), *self._points(mode.plot))
            self.random.choice([mode.use, mode.soften, mode.train_from_random, *[self.point] * 3])()

    def size(self):
        mode = self.window.context.places.show("size")
        page = self.window.context.places.show(self._one_of(mode.pages))
        if page.run_button.isVisible():
            page.run_button.click()
            patience = iter(range(self.random.choice([0, 20, 150]), -1, -1))
            self.wait(lambda: not page.is_running or not next(patience))
            page.cancel()

    def remedy(self):
        if buttons := self.window.notice_bar.isVisible() and self.window.notice_bar.buttons:
            buttons[self._one_of(buttons)].click()

    def start_training(self):
        self.window.context.trainer.train()

    def resize(self):
        self.window.resize(self.random.randrange(700, 1500), self.random.randrange(450, 900))

    def theme(self):
        THEME.choose("Dark" if THEME.choice == "Light" else "Light")

    def save(self):
        self.window.files.saving.save()
        if all((self.layers[0], self.layers[-1])):
            self.project.model.save(self.folder / "checked.json")

    def try_to_close(self):
        saving = self.window.files.saving
        if saving.is_unsaved and not self.session.tasks:
            answers, self.answers = self.answers, [Answer.Cancel]
            is_closed, self.answers = self.window.close(), answers
            assert not is_closed

    def rest(self):
        """Pause, let the views catch up, and check their figures."""
        was_training = self.window.context.trainer.is_running
        self.wait(lambda: self._halt() or (not self.session.tasks and self.window.context.live.is_current))
        faults.check_figures_on_show(self.window)
        faults.check_text_is_text(self.window, MARKUP)
        if was_training:
            self.start_training()

    def undo_everything(self):
        self.wait(lambda: self._halt() or not self.session.tasks)
        last, steps = self.project, len(self.session.undo_stack.done)
        for _ in range(steps):
            self.undo()
        # A finished search is noted in the project, and is no step to undo.
        parts = {field.name for field in fields(last)} - {"search"}
        assert not [part for part in parts if getattr(self.project, part) is not getattr(self.start, part)]
        for _ in range(steps):
            self.redo()
        assert self.project is last

    def close(self):
        self.answers = [Answer.Discard]
        self.window.close()
        self.wait(lambda: not self.window.isVisible())

    def _halt(self):
        self.session.interrupting.emit()

    def _has_caught_up(self):
        live = self.window.context.live
        return live.frame.cut is live.cut and live.frame.project.network.ids == self.project.network.ids

    def _one_of(self, names):
        name = self.random.choice(list(names))
        self.done[-1] += f" {name}"
        return name

    def _any(self, kind, wanted=lambda widget: True):
        on_show = [each for each in self.window.findChildren(kind) if each.isVisible() and each.isEnabled()]
        # The same few controls are always on show, so those of the current mode are given more turns.
        mode = self.window.modes[self.window.toolbar.modes.current]
        widgets = [each for each in on_show if wanted(each)]
        if self.random.random() < 0.6:
            widgets = [each for each in widgets if mode.isAncestorOf(each) and not self.canvas.isAncestorOf(each)]
        if widget := self.random.choice(widgets) if widgets else None:
            self.done[-1] += f" {type(widget).__name__} {widget.accessibleName()[:30]!r}"
        return widget

    def _view(self):
        return self._any(QWidget, is_view)

    def _node(self):
        nodes = list(self.canvas.resting.nodes.values())
        return self.random.choice(nodes).box.center() if nodes else None

    def _points(self, widget):
        along = self.random.uniform
        count = self.random.randint(1, 4)
        return [QPointF(along(0, widget.width()), along(0, widget.height())) for _ in range(count)]

    def _type(self, field):
        field.setFocus()
        field.selectAll()
        field.insert(text := str(self.random.choice(TYPED)))
        self.done[-1] += f" {text}"
        QTest.keyClick(field, Qt.Key.Key_Return)

    def _pick_from(self, menu):
        menu.aboutToShow.emit()
        usable = [each for each in menu.actions() if each.isEnabled() and each.isVisible() and each.text()]
        if field := menu.findChild(QLineEdit) if not usable else None:
            self._type(field)
        elif actions := [action for action in usable if action.text() not in OFF_LIMITS]:
            action = self.random.choice(actions)
            self.done[-1] += f" > {action.text()[:30]!r}"
            if submenu := QMenu.menuInAction(action):
                self._pick_from(submenu)
            else:
                action.trigger()

    def _close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()

    def _file(self):
        saved = sorted(path for path in self.folder.iterdir() if path.suffix in (".nnb", ".json"))
        path = self.random.choice(saved if saved and self.random.random() < 0.35 else self.tables)
        self.done[-1] += f" {path.name}"
        return path

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            buttons = [button for answer in self.answers if (button := dialog.button(answer))]
            button = self.random.choice(buttons) if buttons else None
            if button and button is dialog.button(Answer.Discard):
                self.promises.given_up.add(self.project)
            button.click() if button else dialog.reject()
        elif isinstance(dialog, QFileDialog):
            is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = self.folder / f"out{self.random.randrange(4)}" if is_saving else self._file()
            if "lesson" in dialog.windowTitle() and self.random.random() < 0.8:
                path = self.random.choice([*course(), EXAMPLE_LESSON])
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
        elif dialog:
            dialog.reject()


def is_view(widget):
    """One of our own widgets that answers the mouse or the keys in its own way."""
    own = [kind for kind in type(widget).__mro__ if kind.__module__.startswith("nnbuilder")]
    handles = any(name.startswith(("mouse", "key", "viewportEvent", "event")) for kind in own for name in vars(kind))
    return handles and not isinstance(widget, NodeTile | QLineEdit | QSlider) and not widget.isWindow()
