"""A drag of some weights, as one undo step. Training goes on around them, and cannot pull them from the hand."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from nnbuilder.project.document import Project
from nnbuilder.project.edits.weights import Weight, with_frozen
from nnbuilder.ui.state.session import Session
from nnbuilder.ui.state.trainer import Trainer


class Grip(QObject):
    def __init__(self, parent: QObject, session: Session, trainer: Trainer) -> None:
        super().__init__(parent)
        self._session, self._trainer = session, trainer
        self._label = ""
        self._gesture: object = None
        self._weights: frozenset[Weight] = frozenset()
        self._borrowed: frozenset[Weight] = frozenset()
        """Those that are frozen only until the drag ends."""
        session.interrupting.connect(self.release)

    @property
    def is_holding(self) -> bool:
        return self._gesture is not None

    def take(self, label: str, weights: frozenset[Weight]) -> None:
        self.release()
        self._label, self._weights, self._gesture = label, weights, object()

    def change(self, edit: Callable[[Project], Project]) -> None:
        if not self.is_holding:
            return
        free = self._weights - self._session.project.network.frozen if self._trainer.is_running else frozenset()
        if self._session.apply(self._label, lambda project: with_frozen(edit(project), free, True), self._gesture):
            self._borrowed |= free

    def release(self) -> None:
        gesture, borrowed, self._gesture, self._borrowed = self._gesture, self._borrowed, None, frozenset()
        if borrowed:
            self._session.apply(self._label, partial(with_frozen, weights=borrowed, frozen=False), gesture)
