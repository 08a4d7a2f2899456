"""The register of what the user can ask for, by id. `shell/actions.py` lists those that stand in the menus."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from nnbuilder.ui.state.session import Session
from nnbuilder.ui.state.typing import Typing


class Actions:
    def __init__(self, session: Session) -> None:
        self.typing = Typing(session)
        self.entries: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._bound: dict[str, Callable[..., object]] = {}
        self._diversions: list[tuple[Callable[[], bool], dict[str, Callable[..., object]]]] = []

    def bind(self, **actions: Callable[..., object]) -> None:
        self._bound |= actions

    def divert(self, applies: Callable[[], bool], **actions: Callable[..., object]) -> None:
        """While `applies` says so, these take the place of what is bound."""
        self._diversions.append((applies, actions))

    def run(self, action: str, *arguments: Any) -> None:
        if self.typing.settle():
            diverted = (actions for applies, actions in self._diversions if action in actions and applies())
            next(diverted, self._bound)[action](*arguments)
