"""The sidebar's Data section: the samples, and how they are generated and split."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from nnbuilder.data.samples.catalog import SAMPLES
from nnbuilder.project.edits.data import regenerated
from nnbuilder.project.edits.settings import reset, waits_for_reset, with_settings
from nnbuilder.ui.files.samples import choose_sample
from nnbuilder.ui.files.split_button import SplitButton
from nnbuilder.ui.kit.controls import Button, Label, Readout, Slider, as_html
from nnbuilder.ui.kit.form import Form
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import fix_width
from nnbuilder.ui.shell.sidebar.tiles import SampleTile
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.notices import Notice

TILES = ("ring", "xor", "spirals", "placement", "parabola", "wave")
ROW_COUNTS = (20, 30, 50, 100, 150, 200, 250, 300, 400, 600, 1_000, 2_000, 5_000, 10_000, 50_000)


class DataPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("data")
        self._session = session = context.session
        open_table = partial(context.actions.run, "open_to_train")
        self.tiles = {name: SampleTile(name, partial(choose_sample, self._session, name)) for name in TILES}
        grid = QGridLayout()
        grid.setSpacing(3)
        for number, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(number, 3))
        self.name = Readout("small", right=True)
        self.all_samples = Button("All samples", "Choose from every sample")
        self.all_samples.setMenu(self._samples_menu())
        self.open_table = Button("Open table…", "Train on your own CSV or spreadsheet", open_table)
        for button in self.all_samples, self.open_table:
            button.setStyleSheet("padding: 4px 2px")
        self.sliders = {
            "noise": Slider("Noise", "How far the points stray from the pattern", 0, 100),
            "rows": Slider("Rows", "How many points are generated", 0, len(ROW_COUNTS) - 1),
            "classes": Slider("Classes", "How many classes are generated", 2, 3),
            "held_out": Slider(
                "Held out", "The share of rows that training never sees, kept for an honest score", 0, 18
            ),
        }
        self._values = {name: Readout("small", right=True) for name in self.sliders}
        self._form = Form("data_settings", 56)
        for name, slider in self.sliders.items():
            fix_width(self._values[name], 40)
            self._form.add(slider, self._values[name])
            slider.moved.connect(partial(self._move, name))
        self.split = SplitButton(context)
        buttons = row(self.all_samples, self.open_table, spacing=4)
        self.setLayout(
            column(
                row(Label("DATA", "heading"), self.name),
                grid,
                buttons,
                self._form,
                row(self.split, STRETCH, margins=(52, 0, 0, 0)),
                spacing=5,
            )
        )
        Follower(self, self._refresh, session.edited)

    def _samples_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setToolTipsVisible(True)
        groups: dict[str, list[str]] = {"Synthetic classes": [], "Synthetic curves": [], "Real data": []}
        for name, sample in SAMPLES.items():
            groups[
                "Real data" if not sample.generated else "Synthetic classes" if sample.classes else "Synthetic curves"
            ].append(name)
        for heading, names in groups.items():
            menu.addSeparator()
            menu.addAction(heading.upper()).setEnabled(False)
            for name in names:
                sample = SAMPLES[name]
                action = menu.addAction(sample.title, partial(choose_sample, self._session, name))
                action.setToolTip(as_html(f"{sample.description} {sample.credit}".strip()))
        return menu

    def _refresh(self) -> None:
        project = self._session.project
        data, recipe = project.data, project.data and project.data.recipe
        sample = SAMPLES.get(recipe.name) if recipe else None
        self.name.setText(sample.title if sample else data.name if data else "none")
        for name, tile in self.tiles.items():
            tile.show_current(bool(recipe and recipe.name == name))
        is_generated = bool(recipe) and (sample is None or sample.generated)
        shown = {
            "noise": is_generated,
            "rows": is_generated,
            "classes": is_generated and bool(sample and sample.most_classes > 2),
        }
        for name, slider in self.sliders.items():
            self._form.show_row(slider, shown.get(name, data is not None))
        self.split.setVisible(data is not None and data.origin is not None)
        split, share = project.split, project.settings.held_out
        self.sliders["held_out"].setEnabled(split.kind != "file" and not split.why_none)
        if not self.sliders["held_out"].isEnabled():
            share = len(split.held_out) / max(len(split.held_out) + len(split.training), 1)
        self._show("held_out", round(share * 20), f"{share:.0%}")
        if recipe:
            self._show("noise", round(recipe.noise * 100), f"{recipe.noise:.0%}")
            self._show("rows", sum(count < recipe.rows for count in ROW_COUNTS), f"{recipe.rows:,}")
            self._show("classes", recipe.classes, str(recipe.classes), sample.most_classes if sample else 2)

    def _show(self, name: str, position: int, text: str, highest: int | None = None) -> None:
        self.sliders[name].show_value(position, highest)
        self._values[name].setText(text)

    def _move(self, name: str, position: int) -> None:
        session, gesture = self._session, self.sliders[name].gesture
        if name == "held_out":
            session.apply_slow("Change the held-out share", partial(with_settings, held_out=position / 20), gesture)
            if waits_for_reset(session.project):
                text = "The other rows have been trained on, so more can be held out only after a Reset."
                session.notify(Notice(text, {"Reset now": partial(session.apply_slow, "Reset", reset)}, False))
            return
        value = position / 100 if name == "noise" else ROW_COUNTS[position] if name == "rows" else position
        session.apply(f"Change the {name}", partial(regenerated, **{name: value}), gesture)
