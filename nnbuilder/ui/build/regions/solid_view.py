"""The data, the neurons' planes and the network's surface in three dimensions."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from nnbuilder.model.names import node_name, shortened
from nnbuilder.ui.build.regions.marks import Focus
from nnbuilder.ui.build.regions.overlay import tints_of
from nnbuilder.ui.build.regions.solid_scene import Staged, stage
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import paint_focus_ring
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.box import BoxPainter, Camera, Turntable
from nnbuilder.ui.plots.dots import Dots, DotsCache, ring
from nnbuilder.ui.plots.region_plot import LONGEST_NAME, dot_at
from nnbuilder.ui.plots.tags import Chips
from nnbuilder.ui.plots.views import has_solid
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Work


class SolidView(Turntable):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("solid")
        self.setMinimumHeight(40)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        describe(self, "3-D view", "Drag or use the arrow keys to turn it. Home turns it back.")
        session, live, selection = context.session, context.live, context.selection
        self._session, self._live, self._selection = session, live, selection
        self._level = 1
        self._dots = DotsCache()
        self.staged: Staged | None = None
        self.pixels = np.empty((0, 2))
        """Where the dots were last painted."""
        self.names = Chips(QRectF())
        signals = selection.hover_changed, selection.node_changed
        self.feed = Feed(self, session, self._plan, self._take, *signals, milliseconds=80, follows=live.framed)
        selection.row_changed.connect(self.update)

    def show_level(self, level: int) -> None:
        self._level = level
        self.feed.poke()

    def click(self, point: QPointF) -> None:
        staged = self.staged
        if not (staged and staged.points and len(self.pixels) and staged.project.data is self._session.project.data):
            return
        if (dot := dot_at(self.pixels, point, staged.points.is_hidden)) is not None:
            self._selection.pick_row(int(staged.points.rows[dot]))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            if (staged := self.staged) is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            scene, model = staged.scene, staged.project.model
            box = BoxPainter(painter, self.camera, QRectF(self.rect()).adjusted(scaled(44), 2, -12, -scaled(34)))
            tints = tints_of(model, {**scene.planes, **scene.sheets, **scene.lines})
            box.walls()
            box.boundaries(scene, tints, staged.focus.lit)
            self.pixels = box.contents(scene, self._dots_of(staged))
            box.labels(scene.axes, with_ticks=True)
            self.names = self._name(box, staged, tints)
            self.names.paint(painter)
            if staged.points:
                ring(painter, self.pixels[staged.points.rows == self._selection.row])
            painter.setFont(font(11))
            painter.setPen(THEME.colors.accent if self.hasFocus() else THEME.colors.muted)
            hint = "arrow keys turn" if self.hasFocus() else "drag to turn"
            painter.drawText(
                self.rect().adjusted(0, 2, -6, 0), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop, hint
            )
            if self.hasFocus():
                paint_focus_ring(painter, self.rect())

    def _name(self, box: BoxPainter, staged: Staged, tints: Mapping[int, str]) -> Chips:
        """A plane or a sheet is named at its highest free corner, and a line on the floor near an end."""
        model, scene, names = staged.project.model, staged.scene, Chips(QRectF(self.rect()))
        names.avoid(box.written)
        shapes = {**scene.planes, **scene.sheets}
        nodes = [*shapes, *scene.lines]
        for node in nodes:
            if (place := model.network.find(node)) and (node in staged.focus.lit or len(nodes) <= names.most_names):
                name = shortened(node_name(model, *place), LONGEST_NAME)
                if node in shapes:
                    corners = box.project(shapes[node].reshape(-1, 3))[:, :2]
                    highest = corners[np.argsort(corners[:, 1])][:: len(corners) // 12 + 1]
                    names.place(name, tints[node], (QPointF(x, y) for x, y in highest))
                elif scene.lines[node]:
                    names.place_along(name, tints[node], box.project(max(scene.lines[node], key=len))[:, :2])
        return names

    def _plan(self) -> Work | None:
        project, cut = self._live.frame.project, self._live.frame.cut
        if not has_solid(project, cut):
            return None
        return partial(stage, project, cut.solid, Focus.of(project.model, self._level, self._selection))

    def _take(self, staged: Staged | None) -> None:
        if staged and (self.staged is None or staged.scene.axes != self.staged.scene.axes):
            is_height = len(self._live.cut.columns) == 2 and len(staged.scene.places) > 2
            self.set_home(Camera.facing(staged.scene.places) if is_height else Camera())
        self.staged, self.pixels = staged, np.empty((0, 2))
        self.update()

    def _dots_of(self, staged: Staged) -> Dots:
        size = (5.5 if min(self.width(), self.height()) < 380 else 7.5) * (
            1 if len(staged.scene.places) <= 800 else 0.75
        )
        return self._dots.get(staged.points, staged.project.data, size, self.devicePixelRatioF())
