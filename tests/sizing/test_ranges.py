from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.errors import Refusal
from nnbuilder.model.model import load_model
from nnbuilder.sizing.problem import finish
from nnbuilder.sizing.ranges import compare_ranges, splits_of
from tests.sizing.problems import problem_of

BESIDE_THE_JUMP = np.array([-0.5, -0.01, 0.0, 0.01, 0.5])
TRUTH = 0.5 * BESIDE_THE_JUMP + (BESIDE_THE_JUMP > 0)


def test_both_remedies_keep_the_jump_that_one_network_blurs(tmp_path):
    result = finish(compare_ranges(problem_of("jump", (4,)), [0]))
    assert np.abs(result.single.curve.predict(BESIDE_THE_JUMP)[:, 0] - TRUTH).max() > 0.2
    for fit in result.per_range, result.with_inputs:
        assert fit.curve.predict(BESIDE_THE_JUMP)[:, 0] == pytest.approx(TRUTH, abs=0.06)
        assert fit.training > result.single.training
        assert fit.held_out > 0.99
    (model,) = result.with_inputs.curve.models
    model.save(tmp_path / "weights.json")
    loaded = load_model(tmp_path / "weights.json")
    assert splits_of(loaded) == (0,)
    assert loaded.predict(BESIDE_THE_JUMP[:, None]) == pytest.approx(TRUTH, abs=0.06)


def test_each_copy_learns_from_its_own_training_rows():
    problem = problem_of("wave", (2,), held_out=0)
    x = problem.data.table[problem.model.columns[0]].values
    fit = finish(compare_ranges(problem, [2, -1, 2])).per_range
    assert (fit.curve.splits, fit.held_out) == ((-1, 2), None)
    for model, inside in zip(fit.curve.models, [x <= -1, (x > -1) & (x <= 2), x > 2], strict=True):
        assert model.layers == (1, 2, 1)
        assert model.report.training.rows == inside.sum()
        assert model.inputs[0].mean == pytest.approx(x[inside].mean())


def test_new_splits_replace_the_inputs_of_old_ones():
    problem = problem_of("jump")
    problem = replace(problem, model=finish(compare_ranges(problem, [0.5])).with_inputs.curve.models[0])
    result = finish(compare_ranges(problem, [0]))
    assert splits_of(result.single.curve.models[0]) == ()
    assert splits_of(result.with_inputs.curve.models[0]) == (0,)
    assert finish(compare_ranges(problem, [])).per_range is None


@pytest.mark.parametrize(
    ("sample", "splits", "message"),
    [
        ("plane", [0], "one number as its input"),
        ("ring", [0], "a number to predict"),
        ("jump", [5], "the one above 5 has 0"),
        ("jump", [float("nan")], "finite"),
        ("jump", np.linspace(-0.9, 0.9, 13), "12 split points"),
    ],
)
def test_what_cannot_be_split_is_refused(sample, splits, message):
    with pytest.raises(Refusal, match=message):
        finish(compare_ranges(problem_of(sample), splits))
