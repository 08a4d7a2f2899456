"""Following the project at a pace that can be read, and only while anyone is looking."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.session import Session
from nnbuilder.ui.widgets import Follower


class Watch(Follower):
    """Refreshes at once after an edit or one of `signals`. It follows training only every so many `milliseconds`."""

    def __init__(
        self,
        widget: QWidget,
        refresh: Callable[[], object],
        session: Session,
        *signals: SignalInstance,
        milliseconds: int = 100,
    ) -> None:
        super().__init__(widget, refresh, session.edited, *signals)
        self._session = session
        self._seen = session.project
        self._timer = QTimer(self, singleShot=True, interval=milliseconds)
        self._timer.timeout.connect(self.poke)
        session.changed.connect(self._follow_training)

    def poke(self) -> None:
        self._seen = self._session.project
        self._timer.stop()
        super().poke()

    def _follow_training(self) -> None:
        if not self._widget.isVisible():
            self._is_stale = True
        elif self._session.project is not self._seen and not self._timer.isActive():
            self._timer.start()
