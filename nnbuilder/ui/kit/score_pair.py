"""A pane's figure on the training rows, beside the same on the held-out rows."""

import re
from collections.abc import Sequence
from itertools import product

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnbuilder.ui.kit.controls import Card, Readout, steady_width
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.theme import THEME, scaled

GAP = 10


class ScorePair(QWidget):
    """It stands in the card's header, or under it when the card is narrower than `roomy`."""

    def __init__(self, card: Card, roomy: int) -> None:
        super().__init__()
        self._card, self._roomy = card, roomy
        self._pattern = ""
        self.training, self.held_out = Readout(right=True), Readout(right=True)
        for readout in self.training, self.held_out:
            readout.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._place_in_header = card.header.count()
        card.header.addWidget(self, 1)
        card.header.addStretch(0)
        card.installEventFilter(self)
        THEME.changed.connect(self._choose_row)

    def show_texts(self, training: Sequence[str], held_out: Sequence[str]) -> None:
        """Each from its fullest form to the bare number."""
        for readout, texts in (self.training, training), (self.held_out, held_out):
            readout.setText(texts[0] if texts else "")
            readout.briefly = texts[1:]
        if (pattern := re.sub(r"\d", "0", repr((training, held_out)))) != self._pattern:
            self._pattern = pattern
            self._share_room()

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    @shielded
    def resizeEvent(self, event: object) -> None:
        self._share_room()

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._choose_row()
        return False

    def _choose_row(self) -> None:
        header, body = self._card.header, self._card.body
        is_roomy = self._card.width() >= scaled(self._roomy)
        if is_roomy != (header.indexOf(self) >= 0):
            (body if is_roomy else header).removeWidget(self)
            (header if is_roomy else body).insertWidget(self._place_in_header if is_roomy else 1, self, int(is_roomy))
        self._share_room()

    def _share_room(self) -> None:
        """The held-out figure gets its fullest form that leaves the other room. The bare forms come last."""
        self.training.color, self.held_out.color = THEME.colors.accent, THEME.colors.held_out
        rights, lefts = self._widths(self.held_out), self._widths(self.training)
        pairs = sorted(product(rights, lefts), key=lambda pair: (pair[0] == rights[-1]) + (pair[1] == lefts[-1]))
        right, _ = next((pair for pair in pairs if sum(pair) + GAP <= self.width()), pairs[-1])
        self.held_out.setGeometry(self.width() - right, 0, right, self.height())
        self.training.setGeometry(0, 0, max(self.width() - right - GAP * bool(right), 0), self.height())

    def _widths(self, readout: Readout) -> list[int]:
        return [steady_width(text, readout.fontMetrics()) for text in (readout.text(), *readout.briefly)]
