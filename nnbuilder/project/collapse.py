"""Linear layers in a row are one linear layer."""

from dataclasses import replace

from nnbuilder.engine.network import Network
from nnbuilder.model.model import Model
from nnbuilder.project.equations import equation


def is_linear(model: Model) -> bool:
    """Nothing bends before the output."""
    return model.is_bound and all(name == "linear" for name in model.network.activations[:-1])


def collapsed(model: Model) -> Model:
    """The model with no hidden layer that predicts the same."""
    *earlier, whole = model.network.live_matrices
    for matrix in reversed(earlier):
        biases, whole = whole[-1], matrix @ whole[:-1]
        whole[-1] += biases
    return replace(model, network=Network.of([whole], model.network.activations[-1:]))


def collapsed_equation(model: Model, output: int = 0) -> str:
    """In the data's own units, such as "y = 2·x + 1"."""
    return equation(collapsed(model), 1, output)
