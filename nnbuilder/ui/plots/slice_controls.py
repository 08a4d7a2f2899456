"""With more than two columns: which two are the axes, and where the others are held."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QScrollArea, QWidget, QWidgetAction

from nnbuilder.project.slices import Axis
from nnbuilder.ui.live import Live
from nnbuilder.ui.widgets import Button, Choice, Follower, Label, Readout, Slider, column, row

STEPS = 100
MOST_NAMED = 6


class SliceControls(QWidget):
    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setObjectName("slice")
        self._live = live
        self.axes = [
            Choice(name, f"The column along the {name.lower()}", "pill")
            for name in ("Horizontal axis", "Vertical axis")
        ]
        for position, choice in enumerate(self.axes):
            choice.chosen.connect(partial(self._choose, position))
        self.caption = Readout("small")
        self.sliders: dict[str, Slider] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.move_button = Button("Move…", "Move the slice along the other columns", role="quiet")
        self.move_button.setMenu(self._menu)
        choices = row(Label("→", "small"), self.axes[0], Label("↑", "small"), self.axes[1], spacing=4)
        for place in 1, 3:
            choices.setStretch(place, 1)
        self.setLayout(column(choices, row(self.caption, self.move_button), spacing=1))
        Follower(self, self._refresh, live.cut_changed)

    def _refresh(self) -> None:
        cut = self._live.cut
        for choice, shown in zip(self.axes, cut.shown, strict=False):
            choice.offer({name: name for name in cut.columns}, shown)
        held = [f"{name} = {cut.columns[name].text(place)}" for name, place in list(cut.held.items())[:MOST_NAMED]]
        more = [f"{len(cut.held) - MOST_NAMED:,} more"] * (len(cut.held) > MOST_NAMED)
        self.caption.setText("Slice at " + ", ".join(held + more))

    def _choose(self, position: int, name: str) -> None:
        self._live.set_cut(self._live.cut.with_axis(position, name))

    def _fill_menu(self) -> None:
        cut, grid, holder = self._live.cut, QGridLayout(), QWidget()
        self.sliders = {}
        for number, (name, place) in enumerate(cut.held.items()):
            axis, title, value = cut.columns[name], Readout(), Readout("", right=True)
            slider = self.sliders[name] = Slider(
                name, f"Hold {name} at another value", 0, len(axis.categories) - 1 if axis.categories else STEPS
            )
            slider.show_value(round(place if axis.categories else (place - axis.low) / (axis.high - axis.low) * STEPS))
            slider.moved.connect(partial(self._hold, axis, value))
            title.setText(name)
            value.setText(axis.text(place))
            for position, (widget, width) in enumerate(((title, 110), (slider, 120), (value, 64))):
                widget.setFixedWidth(width)
                grid.addWidget(widget, number, position)
        holder.setLayout(grid)
        area, action = QScrollArea(), QWidgetAction(self._menu)
        area.setWidget(holder)
        area.setFixedSize(holder.width() + 12, min(holder.height() + 2, 220))
        area.setFocusProxy(next(iter(self.sliders.values()), holder))
        action.setDefaultWidget(area)
        self._menu.clear()
        self._menu.addAction(action)

    def _hold(self, axis: Axis, value: Readout, step: int) -> None:
        place = step if axis.categories else axis.low + (axis.high - axis.low) * step / STEPS
        value.setText(axis.text(place))
        self._live.set_cut(self._live.cut.holding(axis.column, place))
