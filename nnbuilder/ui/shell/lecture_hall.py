"""The View menu's entries for showing the app to a room: text size, one pane alone, and the held-out dots."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSettings

from nnbuilder.ui.build.mode import BuildMode
from nnbuilder.ui.kit.theme import TEXT_SIZES, THEME, text_sizes_for
from nnbuilder.ui.shell.actions import PANES
from nnbuilder.ui.state.context import Context


class LectureHall(QObject):
    def __init__(self, context: Context, build: BuildMode, make_room: Callable[[], object]) -> None:
        """`make_room` is called when a pane comes to be alone, or stops being so."""
        super().__init__(build)
        self._places, self._build, self._make_room = context.places, build, make_room
        self._entries, bind = context.actions.entries, context.actions.bind
        bind(**{f"alone_{pane}": partial(self._toggle_alone, pane) for pane in PANES})
        bind(**{f"text_{size}": partial(self._set_size, size) for size in TEXT_SIZES})
        bind(larger_text=partial(self._step_size, 1), smaller_text=partial(self._step_size, -1))
        bind(all_panes=self._show_all, held_out_dots=lambda: THEME.show_held_out(not THEME.shows_held_out))
        # Whatever asks for another place must find it showing.
        self._places.shown.connect(self._show_all)
        context.actions.menus["view"].aboutToShow.connect(self._tick)

    @property
    def _sizes(self) -> list[int]:
        return text_sizes_for(self._build.screen().availableSize())

    def _toggle_alone(self, pane: str) -> None:
        was_alone = self._build.alone == pane
        self._places.show("build")
        if not was_alone:
            self._build.show_alone(pane)
            self._make_room()

    def _show_all(self) -> None:
        if self._build.alone:
            self._build.show_alone(None)
            self._make_room()

    def _step_size(self, way: int) -> None:
        beyond = [size for size in self._sizes[::way] if (size - THEME.text_size) * way > 0]
        if beyond:
            self._set_size(beyond[0])

    def _set_size(self, percent: int) -> None:
        QSettings().setValue("text_size", percent)
        THEME.set_text_size(percent)

    def _tick(self) -> None:
        ticks = {f"alone_{pane}": pane == self._build.alone for pane in PANES}
        ticks |= {f"text_{size}": size == THEME.text_size for size in TEXT_SIZES}
        for name, is_ticked in (ticks | {"held_out_dots": THEME.shows_held_out}).items():
            self._entries[name].setCheckable(True)
            self._entries[name].setChecked(is_ticked)
        for size in TEXT_SIZES:
            self._entries[f"text_{size}"].setVisible(size in self._sizes)
        self._entries["all_panes"].setEnabled(self._build.alone is not None)
