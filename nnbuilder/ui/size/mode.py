"""The Find the size mode."""

from typing import TYPE_CHECKING, Any, cast

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from nnbuilder.ui.kit.controls import Segmented
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import GUTTER, STRETCH, column, row
from nnbuilder.ui.kit.lazy_page import LazyPage, Part
from nnbuilder.ui.state.context import Context

if TYPE_CHECKING:
    from nnbuilder.ui.size.page import Page

PAGES = [
    Part("size.best", "Best model", "size.best_page:BestPage", "Find the strongest small network for a table"),
    Part("size.search", "Search", "size.search_page:SearchPage", "Cross-validate a grid of widths and depths"),
    Part(
        "size.starts",
        "Can it be learned?",
        "size.starts_page:StartsPage",
        "Train this network from many starts at once",
    ),
    Part("size.prune", "Prune", "size.prune_page:PrunePage", "Remove the neurons that matter least, and retrain"),
    Part(
        "size.ranges", "One network per range", "size.ranges_page:RangesPage", "Fit a curve that jumps, piece by piece"
    ),
]


class SizeMode(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("size")
        self._session = context.session
        self._chosen: LazyPage | None = None
        """Until a page is asked for, the first one follows the data."""
        self._session.opened.connect(self._forget_choice)
        self.switch = Segmented({part.id: (part.title, part.tip) for part in PAGES})
        self.switch.setObjectName("size_pages")
        self.switch.chosen.connect(context.places.show)
        self.pages = {part.id: context.places.page(part, self._show_page, context) for part in PAGES}
        self._stack = QStackedWidget()
        for page in self.pages.values():
            self._stack.addWidget(page)
        self.setLayout(column(row(self.switch, STRETCH), self._stack, spacing=GUTTER))

    @shielded
    def showEvent(self, event: QShowEvent) -> None:
        page = self._chosen
        self._show_page(page or self.pages["size.best" if self._has_table else "size.search"])
        self._chosen = page

    @property
    def _has_table(self) -> bool:
        """Generated and painted points are there to be searched and watched."""
        data = self._session.project.data
        return data is not None and not data.painted and (data.recipe is None or len(data.features) > 2)

    def _forget_choice(self) -> None:
        self._chosen = None

    def _show_page(self, page: LazyPage) -> None:
        self._chosen = page
        self.switch.buttons[page.part.id].setChecked(True)
        self._stack.setCurrentWidget(page)
        if not any(button.hasFocus() for button in self.switch.buttons.values()):
            cast("Page[Any]", page.content).take_focus()
