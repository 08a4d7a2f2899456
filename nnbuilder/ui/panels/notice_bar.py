"""The session's notice, floating over the foot of the workspace so that nothing shifts."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from nnbuilder.ui.notices import Notice, without_options
from nnbuilder.ui.session import Session
from nnbuilder.ui.widgets import STRETCH, Button, Label, column, row

WIDEST = 660
REMARK_MILLISECONDS = 12_000


class NoticeBar(QFrame):
    def __init__(self, session: Session, workspace: QWidget) -> None:
        super().__init__(workspace)
        self.setObjectName("notice")
        self._session, self._workspace = session, workspace
        self.label = Label(wrap=True)
        self.buttons: dict[str, Button] = {}
        self._close = Button("×", "Dismiss (Esc)", self._dismiss, "quiet")
        self._beside, self._below = row(), row(STRETCH)
        top = row(self.label, self._beside, self._close, spacing=8)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._below, spacing=4, margins=(12, 7, 6, 7)))
        self._timer = QTimer(self, singleShot=True, interval=REMARK_MILLISECONDS)
        self._timer.timeout.connect(self._fade)
        session.noticed.connect(self._show)
        workspace.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _show(self, notice: Notice | None) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {}
        self._timer.stop()
        self.setVisible(notice is not None)
        if notice is None:
            return
        said = without_options(notice.text)
        self.label.setText(said if len(said) <= 900 else said[:900] + "…")
        self.setAccessibleName(said)
        for text, remedy in notice.remedies.items():
            button = self.buttons[text] = Button(
                text, text, remedy, "" if self.buttons or not notice.is_problem else "primary"
            )
            (self._beside if len(notice.remedies) == 1 else self._below).addWidget(button)
            button.show()
        self.setProperty("problem", notice.is_problem)
        self.style().polish(self)
        self._place()
        self.raise_()
        if not notice.is_problem:
            self._timer.start()

    def _place(self) -> None:
        text = self.label.fontMetrics().boundingRect(0, 0, 9999, 0, 0, self.label.text()).width()
        buttons = sum(button.sizeHint().width() + 8 for button in self.buttons.values())
        wanted = (text + buttons if len(self.buttons) == 1 else max(text, buttons)) + 70
        width = min(wanted, max(WIDEST, buttons + 40), self._workspace.width() - 40)
        for layout in self.findChildren(QLayout):
            layout.invalidate()  # Or the first notice is measured as it was while empty, and gets no height.
        height = self.heightForWidth(width)
        self.setGeometry(18, self._workspace.height() - height - 16, width, height)

    def _fade(self) -> None:
        if self.underMouse() or self.isAncestorOf(self.window().focusWidget() or self._workspace):
            self._timer.start()
        else:
            self._dismiss()

    def _dismiss(self) -> None:
        self._session.notify(None)
