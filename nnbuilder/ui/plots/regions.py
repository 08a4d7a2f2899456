"""The Decision regions pane."""

from PySide6.QtCore import QPointF

from nnbuilder.ui.live import Live
from nnbuilder.ui.plots.legend import Entry, Legend, data_entries
from nnbuilder.ui.plots.points import MOST_POINTS
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.plots.slice_controls import SliceControls
from nnbuilder.ui.pointer import Pointer
from nnbuilder.ui.theme import THEME
from nnbuilder.ui.widgets import Card, Follower, Readout


class RegionsCard(Card):
    """It follows the live frame, and lights the line of the neuron that is hovered or selected."""

    def __init__(self, live: Live, pointer: Pointer) -> None:
        super().__init__("Decision regions", "regions")
        self._live, self._pointer = live, pointer
        self.score = Readout(right=True)
        self.plot = RegionPlot()
        self.legend = Legend()
        self.slice_controls = SliceControls(live)
        self.header.addWidget(self.score)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.legend)
        self.body.addWidget(self.slice_controls)
        self.plot.line_hovered.connect(pointer.hover)
        self.plot.clicked.connect(self._pick)
        Follower(self, self._show_frame, live.framed)
        Follower(self, self._show_score, live.scored)
        Follower(self, self._light, pointer.hover_changed, pointer.selection_changed)

    def _show_frame(self) -> None:
        frame = self._live.frame
        project, axes = frame.project, len(frame.cut.shown)
        self.plot.show_frame(frame)
        is_value = project.data.task == "regression" if project.data else project.network.activations[-1] == "linear"
        self.title.setText("Decision regions" if not is_value else "Fitted curve" if axes == 1 else "Fitted surface")
        entries = data_entries(project, axes)
        entries += [Entry("neuron lines", THEME.colors.muted, "dashes")] * bool(frame.lines)
        entries += [Entry(f"{MOST_POINTS:,} rows drawn", THEME.colors.surface)] * (
            len(project.split.roles) > MOST_POINTS
        )
        self.legend.show_entries(entries)
        self.slice_controls.setVisible(bool(frame.cut.held))

    def _show_score(self) -> None:
        _, training, held_out = self._live.scores
        self.score.setText(f"held-out {held_out}" if held_out else f"training {training}" if training else "")

    def _light(self) -> None:
        self.plot.light(self._pointer.hovered, self._pointer.selected)

    def _pick(self, point: QPointF, row: int | None) -> None:
        line = self.plot.line_at(self.plot.to_pixels().map(point))
        if row is not None:
            self._pointer.pick_row(row)
        elif line is not None:
            self._pointer.select(line)
