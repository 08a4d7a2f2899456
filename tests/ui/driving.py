"""What a person does with the window, as real Qt events."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from nnbuilder.project.edits.gestures import NewNode
from nnbuilder.ui.build.canvas.mime import to_mime
from nnbuilder.ui.files.samples import choose_sample

LEFT, NO_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 60_000


def mouse(widget, kind, point, button=LEFT, held=LEFT, keys=NO_KEYS):
    point = QPointF(point)
    QApplication.sendEvent(widget, QMouseEvent(kind, point, widget.mapToGlobal(point), button, held, keys))


def hover(widget, point):
    mouse(widget, QEvent.Type.MouseMove, point, NO_BUTTON, NO_BUTTON)


def stroke(widget, *points, button=LEFT, keys=NO_KEYS):
    """Press at the first point, move through the others, and release. One point is a click."""
    mouse(widget, QEvent.Type.MouseButtonPress, points[0], button, button, keys)
    for point in points[1:]:
        mouse(widget, QEvent.Type.MouseMove, point, NO_BUTTON, button, keys)
    mouse(widget, QEvent.Type.MouseButtonRelease, points[-1], button, NO_BUTTON, keys)


def drag_over(widget, mime, point, drop=True):
    """A real QDrag returns at once offscreen, so this sends the events that it would."""
    for event in (QDragEnterEvent, QDragMoveEvent, QDropEvent)[: 2 + drop]:
        QApplication.sendEvent(widget, event(QPointF(point).toPoint(), Qt.DropAction.CopyAction, mime, LEFT, NO_KEYS))


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.session, self.canvas = window.context.session, window.build.canvas

    @property
    def project(self):
        return self.session.project

    @property
    def layers(self):
        return self.project.model.layers

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Wait until no task is left and every view shows the project as it is."""
        self.wait(lambda: not self.session.tasks and self.window.context.live.is_current)

    def click(self, button):
        assert button.isVisible() and button.isEnabled()
        self.qtbot.mouseClick(button, LEFT)

    def key(self, key, keys=NO_KEYS):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, keys)

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, str(text))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.canvas.setFocus()

    def choose(self, choice, text):
        assert choice.findText(text) >= 0
        choice.setCurrentText(text)
        choice.activated.emit(choice.currentIndex())

    def remedy(self, start):
        """Click the notice's button whose text starts like this."""
        self.click(next(button for text, button in self.window.notice_bar.buttons.items() if text.startswith(start)))

    def sample(self, name):
        choose_sample(self.session, name)
        self.settle()

    def node(self, level, index):
        """The centre of a node on the canvas."""
        return self.canvas.resting.nodes[self.project.network.ids[level][index]].box.center()

    def layer_end(self, level):
        panel = self.canvas.resting.columns[level].panel
        return QPointF(panel.center().x(), panel.bottom() - 4)

    def gap(self, level):
        return self.canvas.resting.gap_box(level).center()

    def drop(self, kind, point):
        drag_over(self.canvas, to_mime(NewNode(kind)), point)

    def on_plot(self, x, y, plot=None):
        """The pixel of a plot's viewport at these data coordinates."""
        return (plot or self.window.build.regions.plot).to_pixels().map(QPointF(x, y))

    def full_speed(self):
        self.window.toolbar.pace.setValue(self.window.toolbar.pace.maximum())

    def train(self, epochs=None):
        """Train at full speed until it stops by itself, or for at least `epochs`."""
        trainer, start = self.window.context.trainer, self.project.history.epoch
        self.full_speed()
        self.click(self.window.toolbar.train)
        self.wait(lambda: not trainer.is_running or (epochs and self.project.history.epoch >= start + epochs))
        if trainer.is_running:
            self.click(self.window.toolbar.train)
        self.settle()
