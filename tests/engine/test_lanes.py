"""Training on two threads gives what one gives, every time, and leaves no thread behind."""

import threading

import numpy as np
import pytest

from nnbuilder.engine import descent
from nnbuilder.engine.evaluation import Examples, with_ones
from nnbuilder.engine.lanes import Lanes
from nnbuilder.engine.network import Network
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.stack import Stack

RNG = np.random.default_rng(0)
X = RNG.normal(size=(801, 5))
EXAMPLES = Examples(with_ones(X), np.eye(3)[(X[:, 0] > 0).astype(int) + (X[:, 1] > 1)])
START = Network.random((5, 400, 6, 3), ("tanh", "gelu", "softmax"))
FREE = [RNG.random(matrix.shape) > 0.1 for matrix in START.matrices]


def share_every_step(monkeypatch):
    monkeypatch.setattr(descent, "LEAST_SHARED_BATCH", 0)
    monkeypatch.setattr(descent, "LEAST_SHARED_MULTIPLICATIONS", 0)


def trained(settings, step_by_step=False):
    run = descent.Descent(START.matrices, START.activations, EXAMPLES, settings, FREE)
    for _ in range(3):
        list(run.epoch(step_by_step))
    return len(run._lanes), run.result


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("batch_size", [100, 801])
def test_two_lanes_give_what_one_does(monkeypatch, optimizer, batch_size):
    """Batches of 100 leave one row over, and one of 801 goes through in pieces."""
    more = {"l2": 0.01, "input_penalty": 0.01, "weight_decay": 0.1, "averaging": 0.5, "decay_epochs": 3}
    settings = Settings(optimizer, 0.003, batch_size, **more)
    one, alone = trained(settings)
    share_every_step(monkeypatch)
    two, shared = trained(settings)
    assert (one, two) == (1, 2) and shared == pytest.approx(alone, abs=2e-4)
    assert np.array_equal(shared, trained(settings)[1]) and np.array_equal(shared, trained(settings, True)[1])


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_lane_that_fails_frees_the_other(failing, error):
    def fail():
        raise error

    lanes, before = Lanes(), threading.active_count()
    with pytest.raises(error):
        lanes.run(*([*lanes.meeting(lane), *[fail] * (lane == failing), *lanes.meeting(lane) * 3] for lane in (0, 1)))
    assert threading.active_count() == before


def test_a_stack_trains_alike_in_two_lanes(monkeypatch):
    def last_matrices():
        stack = Stack([START, START.restarted(1)], EXAMPLES, Settings(batch_size=100))
        list(stack.epoch())
        return np.array([stack.matrices(index)[-1] for index in (0, 1)])

    alone = last_matrices()
    share_every_step(monkeypatch)
    assert last_matrices() == pytest.approx(alone, abs=2e-4)
