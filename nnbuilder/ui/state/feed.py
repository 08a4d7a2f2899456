"""The two ways in which a view follows the project: at once, or through work off the GUI thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.state.runner import Runner, Work
from nnbuilder.ui.state.session import Session

HURRIED_PAUSE = 2
"""How many times as long a feed waits between plans while training is hurried."""


class Follower(QObject):
    """Calls `refresh` after any of the signals, but only while `widget` is showing, and when it comes back."""

    def __init__(self, widget: QWidget, refresh: Callable[[], object], *signals: SignalInstance) -> None:
        super().__init__(widget)
        self._widget = widget
        self._refresh = refresh
        self._is_stale = True
        for signal in signals:
            signal.connect(self.poke)
        widget.installEventFilter(self)

    def poke(self) -> None:
        self._is_stale = not self._widget.isVisible()
        if not self._is_stale:
            self._refresh()

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._is_stale:
            self.poke()
        return False


class Feed(QObject):
    """While `widget` is showing, does the work that `plan` gives, and hands `show` the result.

    It plans at once after an edit or one of `signals`, and at most once in `milliseconds` while training runs. With
    `follows`, that signal stands in for both edits and training. With `key`, it plans only when that gives something
    new. A result for other data is dropped. `show` gets None when there is no work, and when a project is closed.
    """

    def __init__(
        self,
        widget: QWidget,
        session: Session,
        plan: Callable[[], Work | None],
        show: Callable[[Any], object],
        *signals: SignalInstance,
        milliseconds: int = 100,
        follows: SignalInstance | None = None,
        key: Callable[[], object] | None = None,
        rest: float = 2,
    ) -> None:
        super().__init__(widget)
        self._session, self._plan, self._show, self._key = session, plan, show, key
        self._data: object = None
        self._planned: object = None
        self._is_due = False
        self._runner = Runner(self, rest=rest)
        self._runner.published.connect(self._take)
        self._runner.finished.connect(self._take)
        self._pause = QTimer(self, singleShot=True)
        self._milliseconds = {False: milliseconds, True: milliseconds * (1 if follows else HURRIED_PAUSE)}
        self._pause.timeout.connect(self._catch_up)
        self.poke = Follower(widget, self._start, *signals, *([] if follows else [session.edited])).poke
        (follows or session.advanced).connect(self._pace)
        session.calmed.connect(self._catch_up)
        session.opened.connect(self.clear)

    @property
    def is_current(self) -> bool:
        return not (self._is_due or self._runner.is_busy)

    def restart(self) -> None:
        """Like `poke`, when what is under way is of no more use."""
        self._runner.cancel()
        self._planned = None
        self.poke()

    def clear(self) -> None:
        self._runner.cancel()
        self._data = self._planned = None
        self._show(None)

    def _pace(self) -> None:
        self._is_due = self._pause.isActive()
        if not self._is_due:
            self._pause.start(self._milliseconds[self._session.is_hurried])
            self.poke()

    def _catch_up(self) -> None:
        self._pause.stop()
        if self._is_due:
            self._pace()

    def _start(self) -> None:
        data, key = self._session.project.data, [self._key()] if self._key else None
        if key and key == self._planned:
            return
        if key or data is not self._data:
            self._runner.cancel()
        if work := self._plan():
            self._data, self._planned = data, key
            self._runner.refresh(work)
        else:
            self.clear()

    def _take(self, result: object) -> None:
        if self._data is self._session.project.data:
            self._show(result)
        else:
            self._planned = None
