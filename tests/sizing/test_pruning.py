from dataclasses import replace

import pytest

from nnbuilder.engine import edits
from nnbuilder.errors import Refusal
from nnbuilder.model.scores import score
from nnbuilder.sizing.problem import finish
from nnbuilder.sizing.pruning import Pruning, rank_neurons, recommended_step
from tests.sizing.problems import problem_of


def trained(*arguments, **settings):
    problem = problem_of(*arguments, **settings)
    return replace(problem, model=finish(problem.settle(problem.model.network)))


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_network_on_the_ring_shrinks_to_six_neurons_within_a_point(seed):
    problem = trained("ring", (32,), seed=seed)
    steps = finish(Pruning(problem).run())
    assert steps[0].model.network is problem.model.network
    assert recommended_step(steps).neurons <= 6
    held_out = [problem.reported(step.model.network, 0).report.held_out.value for step in steps if step.neurons <= 6]
    assert max(held_out) >= problem.model.report.held_out.value - 0.01


@pytest.mark.parametrize("sample", ["blobs", "wave"])
def test_a_neurons_cost_is_the_loss_that_removing_it_adds(sample):
    problem = trained(sample, (3, 4, 2))
    network, rows = problem.model.network, problem.examples.training
    ranking = finish(rank_neurons(network, rows))
    assert len(ranking) == 9
    assert [each.cost for each in ranking] == sorted(each.cost for each in ranking)
    for removal in ranking:
        without = edits.remove_nodes(network, removal.level, [removal.index], rows.x[:, :-1])
        rise = score(without, problem.output, rows).loss - score(network, problem.output, rows).loss
        assert removal.cost == pytest.approx(rise, abs=1e-5)


def test_a_deep_untrained_network_is_trained_and_then_pruned_to_nothing():
    seen = []
    steps = finish(Pruning(problem_of("moons", (5, 3)), is_trained=False).run(), seen.append)
    assert steps[0].training.value > 0.9
    assert [step.neurons for step in steps] == list(range(8, -1, -1))
    assert [step.model.layers for step in steps[-2:]] == [(2, 1, 1), (2, 1)]
    assert recommended_step(steps).model.layers[-2] > 1
    assert min(seen) >= 0
    assert seen[-1] == pytest.approx(1, abs=0.1)


def test_a_network_without_hidden_neurons_is_refused():
    with pytest.raises(Refusal, match="no hidden neurons"):
        Pruning(problem_of("ring"))
