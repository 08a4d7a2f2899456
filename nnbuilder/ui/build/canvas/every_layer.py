"""One control for the activation of every hidden layer, which a deep network has above it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from nnbuilder.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnbuilder.project.edits.shape import set_hidden_activations
from nnbuilder.ui.kit.controls import Choice, Label
from nnbuilder.ui.kit.layouts import STRETCH, row
from nnbuilder.ui.state.context import Context

LEAST_LAYERS = 6


class EveryLayer(QWidget):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._hiding = context.session, context.hiding
        self.activation = Choice("Every hidden layer", "Give all the hidden layers one activation", "pill")
        self.activation.setPlaceholderText("mixed")
        self.activation.setMinimumContentsLength(8)
        self.activation.chosen.connect(self._choose)
        self.setLayout(
            row(STRETCH, Label("Every hidden layer", "small"), self.activation, STRETCH, margins=(0, 5, 0, 0))
        )
        self._session.edited.connect(self._refresh)
        self._hiding.add(lambda _: self._refresh(), "building")
        self._refresh()

    def _refresh(self) -> None:
        network = self._session.project.network
        used = set(network.activations[:-1])
        labels = {name: ACTIVATIONS[name].label for name in HIDDEN_ACTIVATIONS}
        self.activation.offer(labels, used.pop() if len(used) == 1 else None)
        self.setVisible(len(network.sizes) >= LEAST_LAYERS and "building" not in self._hiding.hidden)

    def _choose(self, name: str) -> None:
        if set(self._session.project.network.activations[:-1]) != {name}:
            self._session.commit(partial(set_hidden_activations, activation=name))
