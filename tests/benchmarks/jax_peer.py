"""The fastest peer at training: JAX with optax, and one compiled scan for each epoch."""

from functools import cache
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

ACTIVATIONS = {
    "tanh": jnp.tanh,
    "relu": jax.nn.relu,
    "sigmoid": jax.nn.sigmoid,
    "leaky_relu": jax.nn.leaky_relu,
    "gelu": jax.nn.gelu,
    "sine": jnp.sin,
    "linear": lambda z: z,
}
OPTIMIZERS = {
    "adam": optax.adam,
    "sgd": optax.sgd,
    "momentum": lambda rate: optax.sgd(rate, 0.9),
    "rmsprop": optax.rmsprop,
}


def _sums(case, layers, x):
    for weights, biases in layers[:-1]:
        x = ACTIVATIONS[case.activation](x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


@cache
def compiled(case):
    """The optimizer and one epoch. Rows that do not fill a batch are left out of it, as a scan needs equal ones."""
    optimizer = OPTIMIZERS[case.optimizer](case.rate)

    def loss(layers, x, y):
        sums = _sums(case, layers, x)
        if case.regression:
            return jnp.mean((sums - y) ** 2)
        if case.sizes[-1] == 1:
            return optax.sigmoid_binary_cross_entropy(sums[:, 0], y).mean()
        return optax.softmax_cross_entropy_with_integer_labels(sums, y).mean()

    def epoch(state, x, y, order):
        def step(state, rows):
            layers, memory = state
            changes, memory = optimizer.update(jax.grad(loss)(layers, x[rows], y[rows]), memory, layers)
            return (optax.apply_updates(layers, changes), memory), None

        return jax.lax.scan(step, state, order)[0]

    return optimizer, jax.jit(epoch, donate_argnums=0)


def train(case, x, y):
    rng, (optimizer, epoch), steps = np.random.default_rng(0), compiled(case), case.rows // case.batch
    layers = [
        (rng.uniform(-1, 1, shape) * (6 / sum(shape)) ** 0.5, np.zeros(shape[1])) for shape in pairwise(case.sizes)
    ]
    layers = jax.tree.map(lambda array: jnp.asarray(array.astype(np.float32)), layers)
    state, inputs = (layers, optimizer.init(layers)), jnp.asarray(x)
    targets = jnp.asarray(y.astype(np.float32 if case.regression or case.sizes[-1] == 1 else np.int32))
    for _ in range(case.epochs):
        order = rng.permutation(case.rows)[: steps * case.batch].reshape(steps, case.batch).astype(np.int32)
        state = epoch(state, inputs, targets, order)
    layers = jax.block_until_ready(state)[0]

    def predict(rows):
        sums = np.asarray(_sums(case, layers, rows))
        return sums if case.regression else sums[:, 0] > 0 if case.sizes[-1] == 1 else sums.argmax(1)

    return predict
