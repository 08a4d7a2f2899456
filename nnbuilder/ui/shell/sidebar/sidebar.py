"""The strip on the left: nodes to drag, the data, and the training settings."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from nnbuilder.project.edits.gestures import NodeKind
from nnbuilder.ui.kit.controls import Label
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import scaled
from nnbuilder.ui.shell.sidebar.data_panel import DataPanel
from nnbuilder.ui.shell.sidebar.tiles import NodeTile
from nnbuilder.ui.shell.sidebar.training_panel import TrainingPanel
from nnbuilder.ui.state.context import Context

WIDTH, UNSCALED = 232, 44
"""Its margins and paddings do not grow with the text."""
NODE_TIPS: dict[NodeKind, str] = {
    "input": "Drag onto the input layer to feed in the next column, or click",
    "hidden": "Drag onto a hidden layer for one more neuron, or between two layers for a new one",
    "output": "Drag onto the output layer for one output per class, or for another class or target",
}


class Sidebar(QScrollArea):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.nodes = {
            kind: NodeTile(kind, tip, partial(context.actions.run, f"add_{kind}")) for kind, tip in NODE_TIPS.items()
        }
        self.palette_panel = QWidget()
        self.palette_panel.setObjectName("palette")
        self.palette_panel.setLayout(
            column(Label("DRAG ONTO THE CANVAS", "heading"), row(*self.nodes.values(), spacing=3), spacing=5)
        )
        self.data = DataPanel(context)
        self.training = TrainingPanel(context.session)
        context.hiding.add(self.palette_panel.setVisible, "palette", "building")
        context.hiding.add(self.data.setVisible, "data")
        context.hiding.add(self.training.setVisible, "training")
        content = QWidget()
        content.setLayout(
            column(self.palette_panel, self.data, self.training, STRETCH, spacing=12, margins=(11, 10, 11, 6))
        )
        self.setWidget(content)
        self.setWidgetResizable(True)
        Resizer(self, lambda: self.setFixedWidth(scaled(WIDTH - UNSCALED) + UNSCALED))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
