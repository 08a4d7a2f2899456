"""With more than two columns: which are the axes, and where the others are held."""

from functools import partial

from PySide6.QtWidgets import QMenu, QScrollArea, QWidget, QWidgetAction

from nnbuilder.model.axis import Axis
from nnbuilder.project.slices import Slice
from nnbuilder.ui.kit.controls import Button, Choice, Label, Readout, Slider, describe
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.kit.theme import scaled
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.live import Live

STEPS = 100
BLANK_TEXT = "(missing)"
MOST_NAMED = 6
MOST_INLINE = 2
MOST_SLIDERS = 32
CHOICE_MARGINS = 36


class Holder(QWidget):
    """Moves the slice along one column."""

    def __init__(self, live: Live) -> None:
        super().__init__()
        self._live = live
        self.axis: Axis | None = None
        self.title, self.value = Readout("small"), Readout("small", right=True)
        self.slider = Slider("Slice", "", 0, STEPS)
        self.slider.moved.connect(self._hold)
        parts = row(self.title, self.slider, self.value)
        for place, share in enumerate((4, 6, 3)):
            parts.setStretch(place, share)
        self.setLayout(parts)

    def show_place(self, axis: Axis, place: float) -> None:
        self.axis = axis
        describe(self.slider, axis.column, f"Hold {axis.column} at another value. Rows far from it fade.")
        if axis.categories:
            self.slider.show_value(round(place), len(axis.categories) - 1)
        else:
            self.slider.show_value(round(min(max((place - axis.low) / (axis.high - axis.low), 0), 1) * STEPS), STEPS)
        self.title.setText(axis.column)
        self.value.setText(axis.text(place) or BLANK_TEXT)

    def _hold(self, step: int) -> None:
        if axis := self.axis:
            place = step if axis.categories else axis.low + (axis.high - axis.low) * step / STEPS
            self.value.setText(axis.text(place))
            self._live.set_cut(self._live.cut.holding(axis.column, place))


class SliceControls(QWidget):
    """A few held columns have their sliders in view; more have them in a pop-up. With none it takes no room."""

    def __init__(self, live: Live) -> None:
        super().__init__()
        self.setObjectName("slice")
        self._live = live
        self._is_solid = False
        self.axes = [
            Choice(f"{name} axis", f"The column along the {name.lower()} axis", "pill")
            for name in ("First", "Second", "Third")
        ]
        self._arrows = [Label("", "small") for _ in self.axes]
        choices = self._choice_row = row(spacing=4)
        for position, (arrow, choice) in enumerate(zip(self._arrows, self.axes, strict=True)):
            choice.chosen.connect(partial(self._choose, position))
            choice.setMinimumContentsLength(1)
            choices.addWidget(arrow)
            choices.addWidget(choice, 1)
        self.caption = Readout("small")
        self._inline = [Holder(live) for _ in range(MOST_INLINE)]
        self._in_menu: list[Holder] = []
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.move_button = Button("Move…", "Move the slice along the other columns", role="quiet")
        self.move_button.setMenu(self._menu)
        self._choices, self._summary = QWidget(), QWidget()
        self._choices.setLayout(choices)
        self._summary.setLayout(row(self.caption, self.move_button))
        self.setLayout(column(self._choices, *self._inline, self._summary, spacing=1))
        Follower(self, self._refresh, live.cut_changed)

    @property
    def sliders(self) -> dict[str, Slider]:
        """Those in view, by their columns."""
        holders = (*self._inline, *self._in_menu)
        return {each.axis.column: each.slider for each in holders if each.axis and each.isVisible()}

    def set_solid(self, is_solid: bool) -> None:
        """Serve a view in three dimensions, which has one axis more and one held column less."""
        self._is_solid = is_solid
        self._refresh()

    @property
    def _cut(self) -> Slice:
        return self._live.cut.solid if self._is_solid else self._live.cut

    def _refresh(self) -> None:
        cut = self._cut
        self._choices.setVisible(bool(cut.held))
        marks = ("→", "↗", "↑") if len(cut.shown) == 3 else ("→", "↑", "")
        for position, (arrow, choice) in enumerate(zip(self._arrows, self.axes, strict=True)):
            arrow.setText(marks[position])
            for widget in arrow, choice:
                widget.setVisible(position < len(cut.shown))
            if position < len(cut.shown):
                choice.offer({name: name for name in cut.columns}, cut.shown[position])
                wanted = choice.fontMetrics().horizontalAdvance(cut.shown[position][:20]) + CHOICE_MARGINS
                self._choice_row.setStretchFactor(choice, wanted)
        held, is_inline = list(cut.held.items()), len(cut.held) <= MOST_INLINE
        for number, holder in enumerate(self._inline):
            holder.setVisible(is_used := is_inline and number < len(held))
            if is_used:
                holder.show_place(cut.columns[held[number][0]], held[number][1])
        self._summary.setVisible(not is_inline)
        named = [f"{name} = {cut.columns[name].text(place) or BLANK_TEXT}" for name, place in held[:MOST_NAMED]]
        more = [f"{len(held) - MOST_NAMED:,} more"] * (len(held) > MOST_NAMED)
        self.caption.setText("Slice at " + ", ".join(named + more))

    def _choose(self, position: int, name: str) -> None:
        self._live.set_cut(self._live.cut.with_axis(position, name))

    def _fill_menu(self) -> None:
        """Thousands of sliders would hold up the window, so the rest are made as the list is scrolled to its end."""
        cut, sheet, area = self._cut, QWidget(), QScrollArea()
        waiting, rows = list(cut.held.items()), column(spacing=4, margins=(8, 6, 8, 6))
        self._in_menu = []

        def add_more() -> None:
            for name, place in waiting[len(self._in_menu) :][:MOST_SLIDERS]:
                self._in_menu.append(holder := Holder(self._live))
                holder.show_place(cut.columns[name], place)
                rows.addWidget(holder)

        add_more()
        sheet.setLayout(rows)
        area.setWidgetResizable(True)
        area.setWidget(sheet)
        area.setFixedSize(scaled(350), min(sheet.sizeHint().height() + 2, scaled(220)))
        area.setFocusProxy(self._in_menu[0].slider)
        bar = area.verticalScrollBar()
        bar.valueChanged.connect(lambda value: add_more() if value > bar.maximum() - 100 else None)
        action = QWidgetAction(self._menu)
        action.setDefaultWidget(area)
        self._menu.clear()
        self._menu.addAction(action)
