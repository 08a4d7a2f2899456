"""Where the panel stands: under what is left of the sidebar, or beside a long sidebar if the window is wide."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QWidget

from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import scaled

WORKSPACE_WIDTH = 1_008
WIDEST = 340
SIDEBAR_SHARE = 0.36
"""Of the column's height, when the two share it."""
UNLIMITED = 16_777_215


class Dock(QWidget):
    """It takes the sidebar's place in `body`. `focus_work` gives the keyboard to the mode on show."""

    def __init__(self, sidebar: QScrollArea, body: QBoxLayout, focus_work: Callable[[], object]) -> None:
        super().__init__(sidebar.window())
        self._sidebar, self._body, self.focus_work = sidebar, body, focus_work
        self._sidebar_width = 0
        self._layout = column(spacing=0)
        self.setLayout(self._layout)
        self._panel: QWidget | None = None
        self.hide()
        Resizer(self, self._take_text_size)

    def open(self, panel: QWidget) -> None:
        if self._panel is None:
            self._panel = panel
            self._layout.insertWidget(0, self._sidebar)
            self._layout.addWidget(panel)
            self._body.insertWidget(0, self)
            self.window().installEventFilter(self)
            self.show()
        self._arrange(panel)

    def shut(self) -> None:
        self._panel = None
        self.hide()
        self.window().removeEventFilter(self)
        self._body.removeWidget(self)
        self._body.insertWidget(0, self._sidebar)
        self._size_sidebar(self._sidebar_width, None)
        self._sidebar.show()

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._panel:
            self._arrange(self._panel)
        return False

    def _take_text_size(self) -> None:
        """The sidebar has just taken its own new width."""
        self._sidebar_width = self._sidebar.maximumWidth()
        if self._panel:
            self._arrange(self._panel)

    def _arrange(self, panel: QWidget) -> None:
        content, usual, spare = self._sidebar.widget(), self._sidebar_width, self.window().width() - WORKSPACE_WIDTH
        assert content is not None
        sections = content.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        is_empty, wanted = all(section.isHidden() for section in sections), content.sizeHint().height()
        room = round((self.window().height() - 96) * SIDEBAR_SHARE)
        is_beside = not is_empty and wanted > room and spare >= usual + scaled(WIDEST)
        width = min(max(spare, usual), scaled(WIDEST))
        self._layout.setDirection(QBoxLayout.Direction.RightToLeft if is_beside else QBoxLayout.Direction.TopToBottom)
        self._size_sidebar(*((usual, None) if is_beside else (width, min(wanted, room))))
        self._sidebar.setVisible(not is_empty)
        panel.setFixedWidth(width)
        panel.setProperty("under", not (is_beside or is_empty))
        panel.style().polish(panel)

    def _size_sidebar(self, width: int, height: int | None) -> None:
        self._sidebar.setFixedWidth(width)
        self._sidebar.setMinimumHeight(height or 0)
        self._sidebar.setMaximumHeight(UNLIMITED if height is None else height)
