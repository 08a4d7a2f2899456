"""How large each layer's gradient has been, worked out again from the weights that the timeline keeps."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Examples, trace_gradients
from nnbuilder.engine.network import Network
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.examples import examples_of, tame
from nnbuilder.model.model import Model
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.history import Moment, stride

MOST_ROWS, MOST_BATCHES, MOST_EPOCHS = 512, 8, 64
MOST_MULTIPLICATIONS = 30_000_000
REMARKABLE = 40


def typical_rows(project: Project, model: Model, most: int) -> Examples:
    """Training rows from all over the table, as this model of the project is trained on them."""
    assert model.output is not None
    rows = examples_of(model.inputs, model.output, model.layers[-1], data_of(project), project.some_rows(most))
    if not model.classes:
        tame(rows.y, rows.y)
    return rows


def moments_so_far(project: Project) -> list[Moment]:
    """They end with the weights as they are."""
    return [*project.history.so_far.moments, Moment(project.history.epoch, project.model)]


class GradientSizes:
    """For one table, split and batch size. It remembers what it has worked out, as a run adds few moments at a time."""

    def __init__(self) -> None:
        self._sizes: WeakKeyDictionary[Network, Array] = WeakKeyDictionary()

    def of(self, project: Project, progress: Progress = no_progress) -> Array:
        """Rows of an epoch, and then each layer's root mean square gradient, since the depth last changed.

        It is the gradient of a batch, as training meets it. Over all rows, large ones of both signs would cancel.
        """
        depth, found = project.network.output_level, list[tuple[float, ...]]()
        encoded: tuple[object, Examples] | None = None
        batch = project.settings.batch_size
        most = min(int(np.clip(MOST_MULTIPLICATIONS // project.model.parameters, 16, MOST_ROWS)), MOST_BATCHES * batch)
        *earlier, now = moments_so_far(project)
        step = stride(now.epoch, MOST_EPOCHS)
        for epoch, model in reversed(moments := [*(each for each in earlier if each.epoch % step == 0), now]):
            network = model.network
            if network not in self._sizes:
                if network.untrainable_level() or not replace(project, model=model).fits_data:
                    break
                if encoded is None or encoded[0] != (model.inputs, model.output, model.layers[-1]):
                    encoded = (model.inputs, model.output, model.layers[-1]), typical_rows(project, model, most)
                self._sizes[network] = _sizes(network, encoded[1], max(len(encoded[1]) // batch, 1))
                progress(len(found) / len(moments))
            if network.output_level != depth:
                break
            found.append((epoch, *self._sizes[network]))
        return np.reshape(found[::-1], (-1, depth + 1))


def fading_text(sizes: Array) -> str:
    """From each layer's size. A healthy network has a small factor too, which is not remarked on."""
    first, last = float(sizes[0]), float(sizes[-1])
    if not (np.isfinite(sizes).all() and last > 0) or last / REMARKABLE < first < REMARKABLE * last:
        return ""
    if first == 0:
        return "None reaches Hidden 1"
    times = float(f"{max(first / last, last / first):.2g}")
    return f"{times:,.9g} times {'smaller' if first < last else 'larger'} in Hidden 1"


def _sizes(network: Network, rows: Examples, batches: int) -> Array:
    squares = np.zeros(network.output_level)
    with np.errstate(all="ignore"):
        for batch in (rows[first::batches] for first in range(batches)):
            gradients = trace_gradients(network, batch.x[:, :-1], batch.y).gradients
            squares += [np.vdot(gradient, gradient) / gradient.size for gradient in gradients]
    return np.sqrt(squares / batches)
