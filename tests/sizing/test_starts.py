import pytest

from nnbuilder.sizing import starts as starts_module
from nnbuilder.sizing.problem import finish
from nnbuilder.sizing.starts import Starts, best_start, verdict
from tests.sizing.problems import problem_of


def successes(starts):
    return sum(start.reaches(0.95) for start in starts)


def test_a_narrow_network_can_represent_xor_but_a_wider_one_finds_it():
    too_small, narrow, wide = (finish(Starts(problem_of("xor", hidden)).run()) for hidden in [(2,), (3,), (10,)])
    assert successes(too_small) == 0 < successes(narrow) < successes(wide) == 20
    assert "too small" in verdict(too_small)[1]
    assert verdict(narrow)[0].startswith(f"{successes(narrow)} of 20 starts reach")
    assert "every one of these" in verdict(wide)[1]


def test_the_first_start_is_the_projects_own_and_the_others_differ():
    problem = problem_of("moons", (4,), seed=3)
    starts = finish(Starts(problem, 3).run())
    alone = finish(problem.settle(problem.model.network))
    assert [start.seed for start in starts] == [3, 4, 5]
    assert starts[0].score.loss == pytest.approx(alone.report.training.loss, abs=2e-3)
    assert len({start.score.loss for start in starts}) == 3


def test_diverging_starts_are_counted():
    starts = finish(Starts(problem_of("plane", (8, 8), "linear", optimizer="sgd", learning_rate=5.0), 4).run())
    assert {start.state for start in starts} == {"diverged"}
    assert "lower learning rate" in verdict(starts)[1]


def test_of_large_networks_only_the_best_keeps_its_weights(monkeypatch):
    monkeypatch.setattr(starts_module, "MOST_KEPT_PARAMETERS", 20)
    starts = finish(Starts(problem_of("moons", (3,)), 5).run())
    assert [start for start in starts if start.model] == [best_start(starts)]
    assert all(start.score for start in starts)
