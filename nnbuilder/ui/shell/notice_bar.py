"""The session's notice, floating over the status bar so that nothing shifts and little is hidden."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from nnbuilder.ui.kit.controls import Button, Label
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.session import Session

WIDEST = 980
REMARK_MILLISECONDS = 12_000


class NoticeBar(QFrame):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("notice")
        self._session, self._window = session, window
        self.label = Label(wrap=True)
        self.label.setMargin(3)
        self.buttons: dict[str, Button] = {}
        self._close = Button("×", "Dismiss (Esc)", self._dismiss, "quiet")
        self._beside, self._below = row(), row(STRETCH)
        top = row(self.label, self._beside, self._close, spacing=8)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._below, spacing=4, margins=(12, 2, 6, 2)))
        self._timer = QTimer(self, singleShot=True, interval=REMARK_MILLISECONDS)
        self._timer.timeout.connect(self._fade)
        session.noticed.connect(self._show)
        THEME.changed.connect(self._place)
        window.installEventFilter(self)
        self.hide()

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _show(self, notice: Notice | None) -> None:
        for button in self.buttons.values():
            button.hide()
            self._beside.removeWidget(button)
            self._below.removeWidget(button)
            button.deleteLater()
        self.buttons = {}
        self._timer.stop()
        self.setVisible(notice is not None)
        if notice is None:
            return
        said = notice.text
        self.label.setText(said if len(said) <= 900 else said[:900] + "…")
        self.setAccessibleName(said)
        # Buttons stand beside a short text, and under a long one.
        is_short = len(said) + sum(len(text) + 5 for text in notice.remedies) <= 125 or len(notice.remedies) <= 1
        for text, remedy in notice.remedies.items():
            button = self.buttons[text] = Button(
                text, text, remedy, "" if self.buttons or not notice.is_problem else "primary"
            )
            (self._beside if is_short else self._below).addWidget(button)
            button.show()
        self.setProperty("problem", notice.is_problem)
        self.style().polish(self)
        self._place()
        self.raise_()
        if notice.fades:
            self._timer.start()

    def _place(self) -> None:
        text = self.label.fontMetrics().boundingRect(0, 0, 9999, 0, 0, self.label.text()).width()
        buttons = sum(button.sizeHint().width() + 8 for button in self.buttons.values())
        wanted = (text + buttons if self._beside.count() else max(text, buttons)) + 76
        width = min(wanted, max(scaled(WIDEST), buttons + 40), self._window.width() - 16)
        for layout in self.findChildren(QLayout):
            layout.invalidate()  # Or the first notice is measured as it was while empty, and gets no height.
        height = self.heightForWidth(width)
        self.setGeometry(8, self._window.height() - height - 2, width, height)

    def _fade(self) -> None:
        if self.underMouse() or self.isAncestorOf(self.window().focusWidget() or self._window):
            self._timer.start()
        else:
            self._dismiss()

    def _dismiss(self) -> None:
        self._session.notify(None)
