"""The one equation that a network of linear layers collapses to."""

from nnbuilder.explain.equations import collapsed_equations, is_linear
from nnbuilder.ui.kit.controls import Readout
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Work


class CollapsedEquation(Readout):
    """It is that of the selected output, or else of the one on the plot."""

    def __init__(self, context: Context) -> None:
        super().__init__("title")
        self.setObjectName("equation")
        self._session, self._live, self._selection = context.session, context.live, context.selection
        self.feed = Feed(self, self._session, self._plan, self._take, self._selection.node_changed)

    def _plan(self) -> Work | None:
        model, place = self._session.project.model, self._selection.selected_place
        if not is_linear(model):
            return None
        is_output = place is not None and place[0] == model.network.output_level
        output = place[1] if place and is_output else self._live.cut.target_among(model.layers[-1])
        return lambda _: collapsed_equations(model, output)

    def _take(self, texts: list[str] | None) -> None:
        text, *self.briefly = texts or [""]
        self.setText(text)
