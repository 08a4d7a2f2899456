import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest
from sklearn import datasets
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from nnbuilder.data.samples.catalog import SAMPLES, generate_for_shape, make_sample, regenerate
from nnbuilder.errors import Refusal

GENERATED = [name for name, sample in SAMPLES.items() if sample.generated]


def matrix(data, names=None):
    return np.column_stack([data.table[name].values for name in names or data.features]).astype(float)


def line_accuracy(data, names=None):
    x = scale(matrix(data, names))
    return LogisticRegression().fit(x, data.class_codes).score(x, data.class_codes)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_what_its_entry_says(name):
    sample, data = SAMPLES[name], make_sample(name)
    assert (len(data.table), len(data.classes)) == (sample.rows, sample.classes)
    assert data.has_target.all()
    assert data.image_side == (8 if name == "digits" else None)


@pytest.mark.parametrize("name", ["ring", "xor", "spirals"])
@pytest.mark.parametrize("seed", range(3))
def test_no_line_solves_it(name, seed):
    assert line_accuracy(make_sample(name, seed=seed)) < 0.7


@pytest.mark.parametrize("name", [name for name in GENERATED if SAMPLES[name].most_classes > 2])
def test_every_number_of_classes_is_present_and_learnable(name):
    for classes in range(2, SAMPLES[name].most_classes + 1):
        data = make_sample(name, classes=classes, rows=1500)
        assert len(set(data.class_codes)) == len(data.classes) == classes
        assert data.classes[:2] == make_sample(name).classes[:2]
        assert cross_val_score(KNeighborsClassifier(1), matrix(data), data.class_codes, cv=5).mean() > 0.9
    with pytest.raises(Refusal, match="classes"):
        regenerate(data, classes=classes + 1)


def test_spirals_make_over_one_and_a_half_turns():
    data = make_sample("spirals", noise=0)
    arm = matrix(data)[data.class_codes == 0] @ [1, 1j]
    assert np.ptp(np.unwrap(np.angle(arm[np.argsort(abs(arm))]))) > 3 * np.pi


def test_the_ring_has_its_second_class_inside():
    data = make_sample("ring")
    assert data.classes == ("outside", "inside")
    assert ((np.hypot(*matrix(data).T) < 0.57) == data.class_codes).all()


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("wedge", lambda x, y: y > 1.3 * abs(x) - 0.5),
        ("zigzag", lambda x, y: y > np.maximum(0.5 - 2.2 * abs(x), 2.8 * abs(x) - 2)),
        ("band", lambda x, y: abs(y - 0.6 * x) < 0.45),
        ("xor", lambda x, y: x * y < 0),
    ],
)
def test_straight_boundaries_on_the_square(name, rule):
    data = make_sample(name)
    assert (rule(*matrix(data).T) == data.class_codes).all()
    assert abs(matrix(make_sample(name, noise=1))).max() <= 1


@pytest.mark.parametrize("name", GENERATED)
def test_noise_moves_the_same_points(name):
    calm, near, rough = (make_sample(name, noise=noise) for noise in (0.2, 0.201, 0.9))
    names = calm.table.names
    assert np.mean(abs(matrix(calm, names) - matrix(near, names)) < 0.1) > 0.999
    assert not np.array_equal(matrix(calm, names), matrix(rough, names))
    assert np.array_equal(matrix(regenerate(calm, noise=0.9), names), matrix(rough, names))


def test_marks_help_placement():
    data = make_sample("placement")
    assert data.features == ("cgpa", "iq", *data.spare)
    two, three = (line_accuracy(data, data.features[:count]) for count in (2, 3))
    assert 0.8 < two < 0.92
    assert three > two + 0.04


def test_real_samples_match_their_source():
    for name, source in [("iris", datasets.load_iris()), ("digits", datasets.load_digits())]:
        data = make_sample(name)
        assert np.array_equal(matrix(data), source.data)
        assert np.array_equal(data.class_codes, source.target)
    with pytest.raises(Refusal, match="real data"):
        make_sample("iris", rows=20)


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (1, 4), (4, 2), (64, 30), (3072, 10)])
def test_data_for_a_shape_is_learnable(inputs, outputs):
    data = generate_for_shape(inputs, outputs)
    assert (len(data.features), len(data.classes), data.image_side) == (inputs, max(2, outputs), None)
    assert cross_val_score(KNeighborsClassifier(), matrix(data), data.class_codes, cv=2).mean() > 0.9
    assert len(regenerate(data, classes=31).classes) == 31


def test_regression_data_for_a_shape():
    data = generate_for_shape(5, 3, "regression")
    x, y = matrix(data), matrix(data, data.targets)
    assert y.shape[1] == 3
    assert LinearRegression().fit(x, y).score(x, y) > 0.8


@pytest.mark.parametrize("change", [{"rows": 0}, {"rows": 10**9}, {"noise": 2}, {"noise": np.nan}, {"seed": -1}])
def test_impossible_recipes_are_refused(change):
    with pytest.raises(Refusal):
        make_sample("ring", **change)


def test_samples_need_no_pandas():
    code = "import sys; from nnbuilder.data.samples.catalog import *; [*map(make_sample, SAMPLES)]; print(*sys.modules)"
    assert "pandas" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize("classes", range(2, SAMPLES["ring"].most_classes + 1))
def test_rings_are_named_for_where_they_lie(classes):
    data = make_sample("ring", classes=classes, noise=0)
    radii = np.hypot(*matrix(data).T)
    outwards = sorted(data.classes, key=lambda name: radii[data.class_codes == data.classes.index(name)].mean())
    assert outwards == ["inside", *(f"ring {number}" for number in range(1, classes - 1)), "outside"]


@pytest.mark.parametrize("classes", range(2, SAMPLES["band"].most_classes + 1))
def test_bands_are_named_for_where_they_lie(classes):
    data = make_sample("band", classes=classes)
    upwards = groupby(data.classes[code] for code in data.class_codes[np.argsort(matrix(data) @ (-0.6, 1))])
    bands = ["inside", *(f"inside {number}" for number in range(2, classes))]
    assert [name for name, _ in upwards] == ["outside", *bands, "outside"]
