"""The controls at the top of a layer: its activation, its width, and for the output its target."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.model.names import layer_name
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import set_target
from nnbuilder.project.edits.shape import activation_choices, set_activation, set_width
from nnbuilder.ui.kit.controls import Button, Choice
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.kit.theme import scaled
from nnbuilder.ui.plots.diagram.layout import CONTROL_HEIGHT
from nnbuilder.ui.state.session import Session

WORD_WIDTH, ARROW_AND_PADDING = 46, 30


class LayerHeader(QWidget):
    def __init__(self, session: Session, level: int, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("layer_controls")
        self._session = session
        self._level = level
        self.target = Choice("Target", "The column to predict", "pill")
        self.activation = Choice("Activation", "What each neuron does to its sum", "pill")
        self.width_field = NumberField("Width", "How many nodes this layer has", whole=True, role="bare")
        self.width_field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.fewer = Button("−", "One node fewer", partial(self._grow, -1), "quiet")
        self.more = Button("+", "One node more", partial(self._grow, 1), "quiet")
        for control in self.target, self.activation, self.width_field, self.fewer, self.more:
            fix_height(control, CONTROL_HEIGHT - 1)
        stepper = row(STRETCH, self.fewer, self.width_field, self.more, STRETCH, spacing=0)
        self.setLayout(column(self.target, self.activation, stepper, spacing=1))
        self.target.chosen.connect(self._set_target)
        self.activation.chosen.connect(self._set_activation)
        self.width_field.entered.connect(self._set_width)

    def show_project(self, project: Project, width: float) -> int:
        """Returns how many rows of controls it has."""
        level, data, is_output = self._level, project.data, self._level == project.network.output_level
        self.width_field.show_value(project.model.layers[level])
        self.width_field.setAccessibleName(f"Width of {layer_name(project.model, level)}")
        self.fewer.setEnabled(project.model.layers[level] > 0)
        self.activation.setVisible(level > 0)
        self.target.setVisible(is_output and data is not None)
        if level > 0:
            current = project.network.activations[level - 1]
            names = dict.fromkeys((*activation_choices(project, level), current))
            self.activation.offer({name: ACTIVATIONS[name].label for name in names}, current)
        if is_output and data is not None:
            self.target.offer({name: name for name in data.table.names}, data.targets[0])
        self._fit(width)
        return 1 + (level > 0) + (is_output and data is not None)

    def _fit(self, width: float) -> None:
        """In a narrow layer the lists lose their arrows, and the buttons give way to the number."""
        is_narrow = width < scaled(WORD_WIDTH) + ARROW_AND_PADDING
        if is_narrow != self.property("narrow"):
            self.setProperty("narrow", is_narrow)
            for control in self.target, self.activation, self.fewer, self.more:
                control.style().polish(control)
        number = self.width_field.fontMetrics().horizontalAdvance(self.width_field.text()) + 8
        side = int(min((width - number) / 2, scaled(24)))
        for button in self.fewer, self.more:
            button.setFixedWidth(max(side, 0))
            button.setVisible(side >= scaled(11))
        self.width_field.setMaximumWidth(max(scaled(44), number))

    def _grow(self, change: int) -> None:
        self._set_width(self._session.project.model.layers[self._level] + change)

    def _set_width(self, width: int) -> None:
        if width != self._session.project.model.layers[self._level]:
            self._session.commit(partial(set_width, level=self._level, width=max(width, 0)))

    def _set_activation(self, name: str) -> None:
        if name != self._session.project.network.activations[self._level - 1]:
            self._session.commit(partial(set_activation, level=self._level, activation=name))

    def _set_target(self, name: str) -> None:
        if (name,) != data_of(self._session.project).targets:
            self._session.apply_slow(f"Predict {name}", partial(set_target, names=[name]))
