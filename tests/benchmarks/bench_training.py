"""`nnbuilder.train` beside scikit-learn and eager PyTorch, on the same synthetic rows and the same work."""

import warnings
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier, MLPRegressor

import nnbuilder
from nnbuilder.engine.calls import run
from nnbuilder.engine.descent import Descent
from nnbuilder.engine.evaluation import Examples, with_ones
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from tests.benchmarks.timing import interleaved, print_table

TORCH_LAYERS = {
    "tanh": torch.nn.Tanh,
    "relu": torch.nn.ReLU,
    "sigmoid": torch.nn.Sigmoid,
    "leaky_relu": torch.nn.LeakyReLU,
    "gelu": partial(torch.nn.GELU, "tanh"),
    "linear": torch.nn.Identity,
    "sine": type("Sine", (torch.nn.Module,), {"forward": lambda self, z: z.sin()}),
}
TORCH_OPTIMIZERS = {
    "adam": partial(torch.optim.Adam, fused=True),
    "sgd": partial(torch.optim.SGD, fused=True),
    "momentum": partial(torch.optim.SGD, momentum=0.9, fused=True),
    "rmsprop": partial(torch.optim.RMSprop, alpha=0.9),
}
SCIKIT_ACTIVATIONS = {"tanh": "tanh", "relu": "relu", "sigmoid": "logistic", "linear": "identity"}
SCIKIT_SOLVERS = {
    "adam": {"solver": "adam"},
    "sgd": {"solver": "sgd", "momentum": 0},
    "momentum": {"solver": "sgd", "nesterovs_momentum": False},
}


class Case(NamedTuple):
    sizes: tuple[int, ...]
    activation: str = "tanh"
    batch: int = 32
    rows: int = 1000
    epochs: int = 50
    optimizer: str = "adam"
    regression: bool = False
    target: str = ""

    @property
    def rate(self):
        return 0.003 if self.optimizer in ("adam", "rmsprop") else 0.03


TARGETS = [
    Case((2, 4, 2, 1), "tanh", 10, 250, 200, target="10×"),
    Case((2, 8, 8, 1), "tanh", 32, 1000, 100, target="10×"),
    Case((30, 32, 16, 1), "relu", 64, 2000, 60, target="6×"),
    Case((64, 64, 32, 10), "relu", 64, 2000, 60, target="5×"),
    Case((784, 128, 64, 10), "relu", 128, 6000, 20, target="2×"),
]
WIDER = [
    *(Case((5, 12, 12, 1), activation) for activation in ("sigmoid", "leaky_relu", "gelu", "sine", "linear")),
    *(Case((5, 12, 12, 1), optimizer=optimizer) for optimizer in ("sgd", "momentum", "rmsprop")),
    Case((5, 12, 12, 4)),
    Case((5, 12, 12, 2), regression=True),
    Case((5, *[6] * 12, 1), epochs=20),
    Case((5, 2000, 1), "relu", epochs=20),
    Case((5, 12, 1), batch=1, rows=300, epochs=10),
    Case((5, 32, 32, 1), batch=20_000, rows=20_000, epochs=100),
    Case((5, 12, 1), rows=100, epochs=400),
    Case((10, 32, 16, 1), "relu", 256, 1_000_000, 1),
]


def problem(case):
    rng = np.random.default_rng(7)
    inputs, outputs = case.sizes[0], case.sizes[-1]
    x = rng.standard_normal((case.rows, inputs), np.float32)
    signal = np.tanh(x @ rng.normal(size=(inputs, 12)) / inputs**0.5) @ rng.normal(size=(12, max(outputs, 2)))
    return x, (signal / signal.std(0)).astype(np.float32) if case.regression else signal.argmax(1)


def ours(case, x, y):
    model = nnbuilder.train(
        nnbuilder.from_arrays(x, y),
        hidden=case.sizes[1:-1],
        activation=case.activation,
        optimizer=case.optimizer,
        learning_rate=case.rate,
        batch_size=case.batch,
        epochs=case.epochs,
        held_out=0,
    )
    return model.predict


def scikit(case, x, y):
    peer = (MLPRegressor if case.regression else MLPClassifier)(
        hidden_layer_sizes=case.sizes[1:-1],
        activation=SCIKIT_ACTIVATIONS[case.activation],
        batch_size=case.batch,
        learning_rate_init=case.rate,
        max_iter=case.epochs,
        n_iter_no_change=case.epochs,
        alpha=0,
        random_state=0,
        **SCIKIT_SOLVERS[case.optimizer],
    )
    return peer.fit(x, y).predict


def pytorch(case, x, y):
    torch.manual_seed(0)
    layers = [
        layer for shape in pairwise(case.sizes) for layer in (torch.nn.Linear(*shape), TORCH_LAYERS[case.activation]())
    ]
    network, is_binary = torch.nn.Sequential(*layers[:-1]), case.sizes[-1] == 1
    optimizer = TORCH_OPTIMIZERS[case.optimizer](network.parameters(), lr=case.rate)
    loss = (
        torch.nn.MSELoss if case.regression else torch.nn.BCEWithLogitsLoss if is_binary else torch.nn.CrossEntropyLoss
    )()
    inputs, targets = torch.from_numpy(x), torch.from_numpy(y[:, None].astype(np.float32) if is_binary else y)
    for _ in range(case.epochs):
        order = torch.randperm(len(x))
        for batch, wanted in zip(inputs[order].split(case.batch), targets[order].split(case.batch), strict=True):
            optimizer.zero_grad()
            loss(network(batch), wanted).backward()
            optimizer.step()

    def predict(rows):
        sums = network(torch.from_numpy(rows)).detach().numpy()
        return sums if case.regression else sums[:, 0] > 0 if is_binary else sums.argmax(1)

    return predict


def measure(case, rounds):
    x, y = problem(case)
    has_scikit = case.activation in SCIKIT_ACTIVATIONS and case.optimizer in SCIKIT_SOLVERS
    sides, predictors = [ours, pytorch, scikit][: 2 + has_scikit], {}
    times = interleaved(
        *(lambda side=side: predictors.update({side: side(case, x, y)}) for side in sides), rounds=rounds
    )
    steps, cells = case.epochs * -(-case.rows // case.batch), ["–"] * 3
    for place, (side, seconds) in enumerate(zip(sides, times, strict=True)):
        predicted = predictors[side](x[:20_000])
        learned = 1 - np.mean((predicted - y[:20_000]) ** 2) if case.regression else np.mean(predicted == y[:20_000])
        cells[place] = f"{seconds / steps * 1e6:,.0f} ({learned:.2f})"
    shape = (
        "-".join(map(str, case.sizes)) if len(case.sizes) < 7 else f"{len(case.sizes) - 2} layers of {case.sizes[1]}"
    )
    name = ", ".join(
        [shape, case.activation, *[case.optimizer] * (case.optimizer != "adam"), *["regression"] * case.regression]
    )
    return [name, f"{case.batch:,}", f"{case.rows:,} × {case.epochs}", *cells, f"{min(times[1:]) / times[0]:.1f}×"]


def product_share(case):
    """The share of an epoch that the matrix products alone take."""
    x, classes = problem(case)
    head = "softmax" if case.sizes[-1] > 1 else "sigmoid"
    network = Network.random(case.sizes, [case.activation] * (len(case.sizes) - 2) + [head])
    examples = Examples(with_ones(x), np.eye(max(case.sizes[-1], 2))[classes, -case.sizes[-1] :])
    descent = Descent(network.matrices, network.activations, examples, Settings(batch_size=case.batch))
    list(descent.epoch())
    products = [call for chunk in descent._plans[False] for call in chunk.calls if call.func.__name__ == "dot"]
    part, whole = interleaved(partial(run, products), lambda: list(descent.epoch()))
    return "-".join(map(str, case.sizes)), case.batch, f"{part / whole:.0%}"


def growth_rows():
    base = Case((10, 16, 16, 1), rows=10_000, epochs=10)
    for name, larger in ("rows", base._replace(rows=100_000)), ("epochs", base._replace(epochs=100)):
        small, large = interleaved(*(partial(ours, case, *problem(case)) for case in (base, larger)))
        yield f"Ten times the {name}", f"{large / small:.1f}×", "at most 12×"


def main():
    warnings.simplefilter("ignore")
    measure(Case((2, 2, 1), epochs=1), 1)
    header = ["Network", "Batch", "Rows × epochs", "nnbuilder", "PyTorch", "scikit-learn", "Against the faster"]
    unit = "µs a step (training accuracy or R²)"
    print_table(f"Training: {unit}", [*header, "Target"], ([*measure(case, 5), case.target] for case in TARGETS))
    print_table(f"Training, wider: {unit}", header, (measure(case, 3) for case in WIDER))
    print_table("Growth, from 10,000 rows × 10 epochs of 10-16-16-1", ["What", "Time", "Target"], growth_rows())
    large = [*TARGETS[3:], Case((1000, 1000, 1000, 10), "relu", 256, 2048)]
    print_table("Large layers", ["Network", "Batch", "Time in matrix products"], map(product_share, large))


if __name__ == "__main__":
    main()
