"""The Build mode: the canvas, the tabs under it, and the three plots. To add a tab, add its line to `TABS`."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from nnbuilder.ui.build.canvas.card import CanvasCard
from nnbuilder.ui.build.loss import LossCard
from nnbuilder.ui.build.parameters import ParametersCard
from nnbuilder.ui.build.regions.brush import Brush
from nnbuilder.ui.build.regions.dimensions import Dimensions
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.neuron.tools import NeuronTools
from nnbuilder.ui.build.timeline import Timeline
from nnbuilder.ui.kit.controls import Card
from nnbuilder.ui.kit.layouts import column, splitter
from nnbuilder.ui.kit.lazy_page import Part
from nnbuilder.ui.state.context import Context

TABS = [
    Part("build.neuron", "Neuron", "build.tabs.neuron.tab:NeuronTab", "The selected neuron's equation and weights"),
    Part(
        "build.forward",
        "Forward pass",
        "build.tabs.forward.tab:ForwardTab",
        "Follow one row through the network, and its gradient back",
    ),
    Part("build.matrices", "Matrices", "build.tabs.matrices.tab:MatricesTab", "Each layer as a matrix product"),
    Part("build.learning", "Learning", "build.tabs.learning.tab:LearningTab", "The gradients, and the loss surface"),
    Part("build.layers", "Layers", "build.tabs.layers.tab:LayersTab", "What each layer makes of the data"),
    Part("build.data", "Data", "build.tabs.data.tab:DataTab", "The table's rows and columns"),
    Part(
        "build.metrics",
        "Metrics",
        "build.tabs.metrics:MetricsTab",
        "How good the predictions are, and where they go wrong",
    ),
]
"""Each is made from the context and the regions pane."""


class BuildMode(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.network, self.regions = CanvasCard(context), RegionsCard(context)
        self.canvas = self.network.canvas
        self.loss, self.parameters = LossCard(context.session, context.live), ParametersCard(context.session)
        self.timeline = Timeline(context)
        self.network.footer.insertWidget(0, self.timeline, 1)
        self.neuron_tools = NeuronTools(context, self.canvas, self.regions)
        self.brush, self.dimensions = Brush(context, self.regions), Dimensions(context, self.regions)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Details")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pages = {
            tab.id: context.places.page(tab, self.tabs.setCurrentWidget, context, self.regions) for tab in TABS
        }
        for place, page in self.pages.items():
            self.tabs.setTabToolTip(index := self.tabs.addTab(page, page.part.title), page.part.tip)
            context.hiding.add(partial(self.tabs.setTabVisible, index), place)
        details = Card(name="tabs")
        details.body.setContentsMargins(1, 1, 1, 4)
        details.body.setSpacing(0)
        details.body.addWidget(self.tabs)
        down = Qt.Orientation.Vertical
        left = splitter(down, "build_left", {self.network: 64, details: 36})
        right = splitter(down, "build_right", {self.regions: 60, self.loss: 23, self.parameters: 17})
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, "build", {left: 64, right: 36})))
        self.setFocusProxy(self.canvas)
        context.places.offer("build.canvas", self.canvas.setFocus)
        self.panes = {
            pane.objectName(): pane for pane in (self.network, self.regions, self.loss, self.parameters, details)
        }
        self.alone: str | None = None
        self._hiding, self._sides = context.hiding, (left, right)
        context.hiding.add(self.timeline.setVisible, "timeline")
        for name in "loss", "parameters", "tabs":
            context.hiding.add(lambda _: self._show_panes(), name)

    def show_alone(self, name: str | None) -> None:
        """One of `panes`, or with None all of them."""
        self.alone = name
        self._show_panes()
        self.setFocusProxy(self.canvas if name in (None, "network") else self.panes[str(name)])

    def _show_panes(self) -> None:
        alone, hidden = self.alone, self._hiding.hidden
        wanted: dict[QWidget, bool] = {
            pane: name == alone if alone else name not in hidden for name, pane in self.panes.items()
        }
        wanted |= {side: not alone or side.isAncestorOf(self.panes[alone]) for side in self._sides}
        for part, is_wanted in wanted.items():
            if part.isHidden() == is_wanted:
                part.setVisible(is_wanted)
