"""The best model, on made-up tables whose right answers are known."""

import runpy
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import nnbuilder
from nnbuilder.engine.evaluation import Examples
from nnbuilder.engine.network import Network
from nnbuilder.errors import Cancelled, Refusal
from nnbuilder.model.inputs import PieceInput
from nnbuilder.project.edits.data import adopt, start_project, update_data
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.sizing.best import side_by_side as threads
from nnbuilder.sizing.best.drill import Drill
from nnbuilder.sizing.best.ladder import Ladder, Rung
from nnbuilder.sizing.best.student import Student
from nnbuilder.sizing.best.team import PULL, blend
from nnbuilder.sizing.problem import finish
from tests.formats.models import onnx_outputs

pytestmark = pytest.mark.filterwarnings("ignore::nnbuilder.model.doubts.PredictionWarning")


def stepped(rows, seed):
    """A step in a, a product of b and c, and two idle columns. The noise has a deviation of 0.2."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(-1, 1, (rows, 4)), columns=list("abcd")).assign(e=rng.choice(list("pqr"), rows))
    return x, 2 * (x.a > 0.3) + 2 * x.b * x.c + rng.normal(0, 0.2, rows)


@pytest.fixture(scope="module")
def found():
    return nnbuilder.best(nnbuilder.from_arrays(*stepped(1_500, 0)))


def test_it_beats_plain_training_and_its_estimate_is_borne_out_by_new_rows(found):
    x, y = stepped(5_000, 1)
    plain = nnbuilder.train(nnbuilder.from_arrays(*stepped(1_500, 0)))
    ours, theirs = (np.mean((model.predict(x) - y) ** 2) for model in (found.model, plain))
    assert 0.2**2 < ours < theirs and found.model.parameters < plain.parameters
    assert ours / y.var() == pytest.approx(found.ladder.pick.loss, rel=0.3)
    assert found.model.report.held_out.rows == 300


def test_the_ladder_starts_with_no_hidden_layer_and_the_step_gets_pieces(found):
    ladder = found.ladder
    assert [rung.hidden for rung in ladder.rungs][:4] == [(), (8,), (16, 16), (32, 32)]
    assert ladder.team_loss < ladder.pick.loss < ladder.rungs[0].loss / 3 < ladder.guessing_loss
    assert any(isinstance(node, PieceInput) and node.column == "a" for node in found.model.inputs)
    assert found.model.columns == ("a", "b", "c") and "networks together" in found.reason


def test_its_fence_outlasts_edits_that_refit_the_scaling_but_not_reset_or_other_units(found):
    x, y = stepped(1_500, 0)
    project = adopt(start_project(nnbuilder.from_arrays(x, y)), found.model)
    corrected = update_data(project, nnbuilder.from_arrays(x.assign(b=x.b.mask(x.index < 50, 0.9)), y))
    for edited in corrected, with_settings(with_settings(project, scaling="off"), scaling="on"):
        far = x.assign(a=20 * x.a, b=20 * x.b, c=20 * x.c)
        np.testing.assert_allclose(edited.model.predict(far), found.model.predict(far), atol=1e-4)
    for edited in reset(project), update_data(project, nnbuilder.from_arrays(x.assign(b=100 * x.b), y)):
        fences = [node.fence for node in edited.model.inputs if node.label == "b"]
        assert fences == [(-np.inf, np.inf)]


def assert_exports_agree(model, x, folder):
    wanted, columns = model.decode(model.outputs(x))[:, -1], {name: x[name].tolist() for name in model.columns}
    np.testing.assert_allclose(onnx_outputs(model, columns, folder)[0][:, -1], wanted, atol=1e-4)
    nnbuilder.export(model, folder / "script.py", "numpy")
    script = runpy.run_path(str(folder / "script.py"))
    np.testing.assert_allclose(script["predict"](x.to_dict("records")), model.predict(x), atol=1e-9)


def test_the_result_is_an_ordinary_model(found, tmp_path):
    x, _ = stepped(50, 2)
    found.model.save(tmp_path / "best.json")
    np.testing.assert_allclose(nnbuilder.load_model(tmp_path / "best.json").predict(x), found.model.predict(x))
    assert_exports_agree(found.model, x, tmp_path)


def straight(rows=600):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 8))
    return x, x[:, 1] * 2 - x[:, 4] + rng.normal(0, 0.5, rows)


def test_a_straight_table_needs_no_hidden_layer_and_drops_idle_columns_but_still_takes_whole_rows():
    x, y = straight()
    result = nnbuilder.best(nnbuilder.from_arrays(x, y))
    assert result.reason.startswith("Hidden layers add nothing on this table.")
    assert len(result.model.layers) == 2 and len(result.model.columns) < 5
    assert np.abs(result.model.predict(x) - (x[:, 1] * 2 - x[:, 4])).mean() < 0.1
    assert result.model.predict(x[0].tolist()) == pytest.approx(result.model.predict(x)[:1])


def test_noise_is_called_noise():
    rng = np.random.default_rng(0)
    result = nnbuilder.best(nnbuilder.from_arrays(rng.normal(size=(400, 3)), rng.integers(0, 2, 400)))
    assert result.reason.startswith("No network does better than guessing") and len(result.model.layers) == 2


def test_the_seed_alone_decides_and_neither_held_out_rows_nor_the_cores_do(monkeypatch):
    x, y = stepped(150, 0)

    def weights(test_seed, **keywords):
        rows, truth = stepped(40, test_seed)
        test = rows.assign(a=rows.a * test_seed, y=truth)
        return nnbuilder.best(nnbuilder.from_arrays(x, y), test=test, **keywords).model.weights_file()

    first = weights(1)
    assert weights(1, seed=1) != first
    monkeypatch.setattr(threads, "cores", lambda: 1)
    assert weights(50) == first


def test_a_gap_that_tells_gets_an_input_which_survives_refitting(tmp_path):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    is_missing = rng.random(300) < 0.3
    data = nnbuilder.from_arrays(x.assign(a=x.a.mask(is_missing)), is_missing.astype(int))
    model = nnbuilder.best(data).model
    assert model.predict({"a": [np.nan, x.a.median(), -50], "b": [0, 0, 0]}).tolist() == [1, 0, 0]
    assert_exports_agree(model, x.assign(a=x.a.mask(is_missing)), tmp_path)
    node = next(node for node in model.inputs if node.label == "a present")
    assert node.fitted(data.table, np.arange(100)) == node


def blobs(rows, classes, columns):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    return rng.normal(size=(classes, columns))[y] * 4 + rng.normal(size=(rows, columns)), y


def rare_class():
    x, y = blobs(400, 3, 4)
    return x, np.append(y[:-2], [3, 3])


def two_targets():
    x, y = straight(300)
    return x, np.column_stack([y, 1e6 * x[:, 0]])


KINDS = {
    "30 rows": lambda: blobs(30, 2, 3),
    "one column": lambda: (x := np.linspace(-3, 3, 200)[:, None], np.sin(2 * x[:, 0])),
    "800 columns": lambda: blobs(120, 2, 800),
    "a rare class": rare_class,
    "many classes": lambda: blobs(480, 24, 8),
    "two targets": two_targets,
    "words alone": lambda: ({"w": list("abc") * 40}, [0, 1, 1] * 40),
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_tables_of_each_kind(make):
    assert nnbuilder.best(nnbuilder.from_arrays(*make())).model.report.held_out.value > 0.8


def test_a_long_table_is_sampled(monkeypatch):
    monkeypatch.setattr("nnbuilder.sizing.problem.MOST_FOLD_ROWS", 200)
    result = nnbuilder.best(nnbuilder.from_arrays(*straight(5_000)))
    assert result.ladder.rows == 200 and result.model.report.held_out.value > 0.9


@pytest.mark.parametrize("at", [0.01, 0.3, 0.7])
def test_cancelling_leaves_no_thread(at):
    before, seen = threading.active_count(), []

    def progress(fraction):
        seen.append(fraction)
        if fraction >= at:
            raise Cancelled

    with pytest.raises(Cancelled):
        nnbuilder.best(nnbuilder.from_arrays(*straight(100)), progress=progress)
    assert threading.active_count() == before and seen == sorted(seen)


def test_a_failure_on_either_thread_reaches_the_caller():
    def job(is_bad):
        yield 0.5
        if is_bad:
            raise MemoryError

    for bad in range(3):
        with pytest.raises(MemoryError):
            finish(threads.side_by_side([job(index == bad) for index in range(3)], [1, 1, 1]))


def test_what_it_cannot_use_is_refused():
    with pytest.raises(Refusal, match="at least 10 training rows"):
        nnbuilder.best(nnbuilder.from_arrays(*blobs(8, 2, 2)))
    with pytest.raises(Refusal, match="takes no hidden"):
        nnbuilder.best("sample:iris", hidden=(4,))


def test_the_blend_is_the_one_that_scipy_finds():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 2, (500, 1))
    y = (rng.logistic(size=truth.shape) < truth) * 1.0
    sums = np.array([truth + rng.normal(size=truth.shape), truth / 2 + rng.normal(size=truth.shape), -truth])

    def loss(shares):
        z = np.tensordot(shares, sums, 1)
        return (np.logaddexp(0, z) - y * z).sum() + PULL / 2 * np.square(shares - 1 / 3).sum()

    wanted = minimize(loss, np.ones(3) / 3, bounds=[(0, None)] * 3).x
    assert wanted[2] == 0 and blend("sigmoid", sums, y) == pytest.approx(wanted, abs=1e-3)


def test_trimming_hands_a_copied_inputs_weight_to_its_twin_and_keeps_a_family_whole():
    a, b, idle, kin = np.random.default_rng(0).normal(size=(4, 500))
    by_node = np.array([a, a, b, idle, kin, np.ones(500)], np.float32)
    answers = (3 * a + b + 1)[:, None].astype(np.float32)
    drill = Drill(by_node, answers, Examples(by_node.T, answers), 0.0)
    student = Student(Network.of([np.array([[1, 2, 1, 0.001, 0, 1.0]]).T], ["linear"]), np.arange(5))
    trimmed = finish(student.trimmed(drill, np.array([0, 1, 2, 3, 2]), 1e-4))
    assert trimmed.inputs.tolist()[1:] == [2, 4]
    assert trimmed.network.matrices[0].ravel() == pytest.approx([3, 1, 0, 1], abs=0.01)


@pytest.mark.parametrize(
    ("losses", "sentence"),
    [
        ((0.5, 0.41, 0.4005, 0.4001), "Two layers of 16 do as well as ten larger networks together."),
        ((0.5, 0.4007, 0.4005, 0.4), "One layer of 8 does as well as ten larger networks together."),
        ((0.4007, 0.4, 0.4, 0.4), "Hidden layers add nothing on this table."),
        ((0.6, 0.5, 0.46, 0.44), "Two layers of 32 have 10% more loss than ten larger networks together."),
    ],
)
def test_the_sentence(found, losses, sentence):
    rungs = tuple(Rung(rung.model, loss, 1) for rung, loss in zip(found.ladder.rungs, losses, strict=False))
    ladder = replace(Ladder(0.7, (), 100), team_loss=0.4, team_size=10, team_parameters=10**5, rungs=rungs)
    assert ladder.verdict == sentence
