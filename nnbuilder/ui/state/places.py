"""The modes, tabs and views that can be shown. Each has an id that is its path, such as "build.data.rows"."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from PySide6.QtCore import QObject, Signal

from nnbuilder.model.model import Model
from nnbuilder.ui.kit.lazy_page import LazyPage, Part
from nnbuilder.ui.state.facts import Facts


class Places(QObject):
    shown = Signal()
    """A place is about to be."""
    drawn_changed = Signal()

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.mode = "build"
        self._drawn: Model | None = None
        self._facts = facts
        self._ways: dict[str, Callable[[], object]] = {}

    @property
    def shows_other_networks(self) -> bool:
        """Than the one on the canvas."""
        return self.mode in ("draw", "size")

    @property
    def drawn(self) -> Model | None:
        """The network of the drawing, while that is on show."""
        return self._drawn if self.mode == "draw" else None

    def set_drawn(self, model: Model | None) -> None:
        self._drawn = model
        self.drawn_changed.emit()

    def offer(self, place: str, show: Callable[[], object]) -> None:
        self._ways[place] = show

    def page(self, part: Part, show: Callable[[LazyPage], object], *arguments: Any) -> LazyPage:
        """A page that is built from `arguments` when it is first shown. Its id is a fact while it is showing."""
        page = LazyPage(part, *arguments)
        self._facts.report(page, {part.id: True})
        self.offer(part.id, partial(_show_built, page, show))
        return page

    def show(self, place: str) -> Any:
        """Each page on the path is built in turn, and offers the places inside it. Gives what is at the end."""
        self.mode = place.partition(".")[0]
        self.shown.emit()
        return [self._ways[each]() for each in accumulate(place.split("."), "{}.{}".format)][-1]


def _show_built(page: LazyPage, show: Callable[[LazyPage], object]) -> object:
    show(page)
    return page.content
