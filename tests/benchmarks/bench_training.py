"""`nnbuilder.train` beside JAX, eager PyTorch and scikit-learn, on the same synthetic rows and the same work."""

import time
import warnings
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier, MLPRegressor

import nnbuilder
from tests.benchmarks import jax_peer
from tests.benchmarks.timing import interleaved, print_table, seconds

SETTLING_SECONDS = 0.2
"""The threads of one side spin for a while after its work, which would slow the next."""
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
    rows: int = 1024
    epochs: int = 50
    optimizer: str = "adam"
    regression: bool = False

    @property
    def rate(self):
        return 0.003 if self.optimizer in ("adam", "rmsprop") else 0.03


SHAPES = [
    Case((2, 4, 2, 1), "tanh", 10, 250, 200),
    Case((2, 8, 8, 1), "tanh", 32, 1024, 100),
    Case((30, 32, 16, 1), "relu", 64, 2048, 60),
    Case((64, 64, 32, 10), "relu", 64, 2048, 60),
    Case((784, 128, 64, 10), "relu", 128, 6144, 20),
    Case((5, 32, 32, 1), "tanh", 20_000, 20_000, 100),
]
WIDER = [
    *(Case((5, 12, 12, 1), activation) for activation in ("sigmoid", "gelu")),
    *(Case((5, 12, 12, 1), optimizer=optimizer) for optimizer in ("sgd", "rmsprop")),
    Case((5, 12, 12, 2), regression=True),
    Case((5, *[6] * 12, 1), epochs=20),
    Case((5, 2000, 1), "relu", epochs=20),
    Case((5, 12, 1), batch=1, rows=300, epochs=10),
    Case((30, 64, 64, 64, 1), "gelu", 128, 8192, 10),
    Case((10, 32, 16, 1), "relu", 256, 1_024_000, 1),
    Case((200, 256, 256, 5), "relu", 256, 8192, 5),
    Case((1000, 1000, 1000, 10), "relu", 256, 4096, 3),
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
    sides, predictors = [ours, jax_peer.train, pytorch, scikit][: 3 + has_scikit], {}
    with_compiling = seconds(partial(jax_peer.train, case, x, y))

    def fit(side):
        time.sleep(SETTLING_SECONDS)
        return seconds(lambda: predictors.update({side: side(case, x, y)}))

    times = np.median([[fit(side) for side in sides] for _ in range(rounds)], axis=0)
    steps, cells = case.epochs * case.rows // case.batch, ["–"] * 4
    for place, (side, took) in enumerate(zip(sides, times, strict=True)):
        predicted = predictors[side](x[:20_000])
        learned = 1 - np.mean((predicted - y[:20_000]) ** 2) if case.regression else np.mean(predicted == y[:20_000])
        cells[place] = f"{took / steps * 1e6:,.{int(took / steps < 1e-4)}f} ({learned:.2f})"
    shape = (
        "-".join(map(str, case.sizes)) if len(case.sizes) < 7 else f"{len(case.sizes) - 2} layers of {case.sizes[1]}"
    )
    name = ", ".join(
        [shape, case.activation, *[case.optimizer] * (case.optimizer != "adam"), *["regression"] * case.regression]
    )
    ratios = f"{times[1] / times[0]:.2f}×", f"{with_compiling / times[0]:.1f}×", f"{min(times[2:]) / times[0]:.1f}×"
    return [name, f"{case.batch:,}", f"{case.rows:,} × {case.epochs}", *cells, *ratios]


def growth_rows():
    base = Case((10, 16, 16, 1), rows=10_000, epochs=10)
    for name, larger in ("rows", base._replace(rows=100_000)), ("epochs", base._replace(epochs=100)):
        small, large = interleaved(*(partial(ours, case, *problem(case)) for case in (base, larger)))
        yield f"Ten times the {name}", f"{large / small:.1f}×"


def main():
    warnings.simplefilter("ignore")
    measure(Case((2, 2, 1), epochs=1), 1)
    header = ["Network", "Batch", "Rows × epochs", "nnbuilder", "JAX", "PyTorch", "scikit-learn"]
    header += ["Against JAX", "With its compiling", "Against the other two"]
    rows = (measure(case, 5 if case in SHAPES else 3) for case in SHAPES + WIDER)
    print_table("Training: µs a step (training accuracy or R²)", header, rows)
    print_table("Growth, from 10,000 rows × 10 epochs of 10-16-16-1", ["What", "Time"], growth_rows())


if __name__ == "__main__":
    main()
