"""The Matrices tab: Z = Wᵀ·X + b for each layer, on a few rows."""

from nnbuilder.explain.matrices import MOST_ROWS, SUMS, Products, shape_text
from nnbuilder.model.units import is_scaled
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.matrices.view import MatrixView
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Label, Readout
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import scaled
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Work

MOST_LISTED_LAYERS = 8
MILLISECONDS = 160


class MatricesTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("matrices_tab")
        self._session, self._selection = context.session, context.selection
        self.summary = Readout("small")
        self.view = MatrixView(context.selection)
        self.view.cell_changed.connect(self._explain)
        self.rows = NumberField("Rows", "How many data rows go through at once, as the columns of X", whole=True)
        self.rows.setObjectName("matrix_rows")
        Resizer(self, lambda: self.rows.setFixedSize(scaled(40), scaled(22)))
        self.rows.setStyleSheet("padding: 0 5px")
        self.rows.show_value(8)
        self.rows.entered.connect(self._take_count)
        header = row(Label("Z = Wᵀ·X + b", "title"), self.summary, Label("Rows", "small"), self.rows, spacing=8)
        self.content.setLayout(column(header, self.view, spacing=2, margins=(10, 5, 6, 0)))
        picked = context.selection.row_changed
        self.feed = Feed(self, self._session, self._plan, self._show, picked, milliseconds=MILLISECONDS)

    def _take_count(self, count: int) -> None:
        if 1 <= count <= MOST_ROWS:
            self.rows.show_value(count)
            self.feed.poke()
        else:
            self._session.notify(Notice(f"The matrices can show from 1 to {MOST_ROWS} rows."))

    def _plan(self) -> Work | None:
        project, count, first = self._session.project, int(self.rows.value), self._selection.row
        is_empty = not all(project.model.layers)
        self.say("Drop an input and an output onto the canvas to see the network as matrices." * is_empty)
        return None if is_empty else lambda job: Products.of(project, count, first)

    def _show(self, products: Products | None) -> None:
        if products:
            self.view.show_products(products)
            self._explain()

    def _explain(self) -> None:
        products, cell = self.view.products, self.view.cell
        if products is None:
            return
        if cell:
            self.summary.setText(products.explain(cell, max(self.summary.width() // 110 - 2, 1)))
            self.view.setAccessibleDescription(self.summary.text())
            return
        levels = range(1, min(len(products.model.layers), MOST_LISTED_LAYERS + 1))
        source = "On scaled inputs: " * is_scaled(products.model) if products.rows else "On random inputs: "
        text = source + ",  ".join(products.shapes(level) for level in levels)
        if self.summary.fontMetrics().horizontalAdvance(text) > self.summary.width():
            text = source + "Z is " + ", then ".join(shape_text(products.matrices(level)[SUMS]) for level in levels)
        self.summary.setText(text + ", …" * (products.model.network.output_level > MOST_LISTED_LAYERS))
