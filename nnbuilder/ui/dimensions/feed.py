"""Keeps a view supplied with something that is worked out off the GUI thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.runner import Runner, Work
from nnbuilder.ui.widgets import Follower


class Feed(QObject):
    """After any of the signals, while `widget` is showing, does the work that `plan` gives and hands `show` the result.

    It starts at most once in `milliseconds`, and always ends on the final state. With no work, `show` gets None.
    """

    def __init__(
        self,
        widget: QWidget,
        plan: Callable[[], Work | None],
        show: Callable[[Any], object],
        milliseconds: int,
        *signals: SignalInstance,
    ) -> None:
        super().__init__(widget)
        self._plan, self._show = plan, show
        self._is_due = False
        self._runner = Runner(self, rest=2)
        self._runner.finished.connect(show)
        self._pause = QTimer(self, singleShot=True, interval=milliseconds)
        self._pause.timeout.connect(self._catch_up)
        self.poke = Follower(widget, self._start, *signals).poke

    @property
    def is_current(self) -> bool:
        return not (self._is_due or self._runner.is_busy)

    def _start(self) -> None:
        self._is_due = self._pause.isActive()
        if self._is_due:
            return
        if work := self._plan():
            self._runner.refresh(work)
            self._pause.start()
        else:
            self._runner.cancel()
            self._show(None)

    def _catch_up(self) -> None:
        if self._is_due:
            self._is_due = False
            self.poke()
