import numpy as np
import pytest

from nnbuilder import deduce, from_arrays
from nnbuilder.boundary.deduce import work_out
from nnbuilder.boundary.drawing import Drawing, RegionClass, Stroke
from nnbuilder.boundary.plane import Plane
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.data.splitting.plan import SplitPlan, split_rows
from nnbuilder.engine.settings import Settings
from nnbuilder.errors import Refusal
from nnbuilder.model.fitting import continue_fit
from nnbuilder.model.model import load_model
from tests.boundary.boundaries import STAR, TRIANGLE, WEDGE, ZIGZAG, closed, dataset, parity, square, star

X, PROBES = square(), square(20_000, seed=1)
LINE = [(-1, -0.4), (1, 0.6)]
CROSS = [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]]


def box(left, bottom, right, top):
    return closed([(left, bottom), (right, bottom), (right, top), (left, top)])


def data_for(*boundaries):
    return dataset(X, parity(X, *boundaries))


def worked_out(data, *strokes, choices=()):
    plane = Plane.of(data, None, np.arange(len(data.table)))
    return work_out(plane, Drawing(plane.columns, strokes, choices))


@pytest.mark.parametrize(
    ("boundaries", "by_rule", "smallest"),
    [
        ([LINE], (2, 1), (2, 1)),
        ([WEDGE], (2, 2, 1), (2, 2, 1)),
        ([[(-1, -0.7), (1, 0.1)], [(-1, -0.1), (1, 0.7)]], (2, 2, 1), (2, 2, 1)),
        ([closed(TRIANGLE)], (2, 3, 1), (2, 3, 1)),
        ([ZIGZAG], (2, 4, 2, 1), (2, 4, 1)),
        (CROSS, (2, 2, 2, 1), (2, 2, 2, 1)),
        ([[(-1, -1), (0, 0), (0.5, 0.5), (1, 1)]], (2, 1), (2, 1)),
        ([box(-0.8, -0.3, -0.2, 0.3), box(0.2, -0.3, 0.8, 0.3)], (2, 6, 2, 1), (2, 6, 1)),
        ([box(-0.8, -0.8, 0.8, 0.8), box(-0.3, -0.3, 0.3, 0.3)], (2, 8, 2, 1), None),
        ([closed([(-0.7, -0.7), (0.7, -0.7), (0.7, 0), (0, 0), (0, 0.7), (-0.7, 0.7)])], (2, 6, 2, 1), (2, 6, 1)),
    ],
    ids=["line", "wedge", "band", "triangle", "zigzag", "cross", "collinear", "two boxes", "hole", "concave"],
)
@pytest.mark.parametrize("swapped", [0, 1])
def test_the_worked_examples(boundaries, by_rule, smallest, swapped):
    data = from_arrays(X, parity(X, *boundaries) ^ swapped)
    for is_smallest, layers in (False, by_rule), (True, smallest):
        model = deduce(data, boundaries, is_smallest)
        assert model.layers == (layers or model.layers)
        assert model.network.activations == ("step",) * (len(model.layers) - 2) + ("sigmoid",)
        assert (model.predict(PROBES) == parity(PROBES, *boundaries) ^ swapped).all()
        assert model.report.held_out.value == 1


@pytest.mark.parametrize("inner", [0.15, 0.3, 0.4, 0.5, 0.65])
def test_a_star_needs_at_most_five_joins(inner):
    outline = closed(star([0.95, inner] * 5))
    model, smallest = (deduce(data_for(outline), [outline], each) for each in (False, True))
    assert model.layers[:2] == (2, 10)
    assert model.layers[2] <= 5
    assert smallest.parameters <= model.parameters
    assert (model.predict(PROBES) == parity(PROBES, outline)).all()


def test_a_regular_star_shares_each_neuron_between_two_edges():
    outline = closed(star([0.95, 0.95 * np.cos(0.4 * np.pi) / np.cos(0.2 * np.pi)] * 5))
    assert deduce(data_for(outline), [outline]).layers[1] == 5


@pytest.mark.parametrize("seed", range(60))
def test_the_network_agrees_with_counting_crossings(seed):
    rng, classes = np.random.default_rng(seed), 2 + seed % 3
    groups = [[] for _ in range(classes - 1)]
    for index in range(rng.integers(1, 4) + classes - 2):
        corners = rng.uniform(-1, 1, (rng.integers(2, 6), 2))
        # Corners on a coarse grid make lines overlap, share corners and meet three at a time.
        corners = list(dict.fromkeys(map(tuple, (corners * 3).round() / 4 if seed % 2 else corners)))
        if len(corners) > 1:
            groups[index % len(groups)].append(closed(corners) if len(corners) > 2 and rng.random() < 0.5 else corners)
    low, size = rng.normal(0, 100, 2), 10 ** rng.uniform(-3, 4, 2)
    drawn = [np.array(boundary) * size + low for group in groups for boundary in group]
    strokes = [Stroke(tuple(map(tuple, corners))) for corners in drawn]

    def truth(points):
        return sum(parity(points, *group) for group in groups)

    # Every probe is a training row too, so no region that is probed is empty.
    points = np.vstack([PROBES[:4000], [[-1, -1 + 1e-4], [1, 1 - 1e-4]]])
    data = dataset([*points * size + low, *[low] * classes], [*truth(points), *range(classes)])
    plane = Plane.of(data, None, np.arange(len(points)))
    deduction = work_out(plane, Drawing(plane.columns, tuple(strokes)))
    assert deduction.by_rule or len(set(truth(points))) == 1
    for model in filter(None, [deduction.by_rule, deduction.smallest]):
        assert (model.predict(points * size + low) == truth(points)).all()


@pytest.mark.parametrize("corners", [TRIANGLE, STAR])
def test_corners_are_closed_when_the_data_follows_the_closed_shape(corners):
    for boundary in corners, closed(corners):
        model = deduce(data_for(boundary), [corners])
        assert (model.predict(PROBES) == parity(PROBES, boundary)).all()


def test_a_short_stroke_runs_on_to_the_edge_and_a_long_one_is_cut():
    for reach in 0.01, 1e6:
        model = deduce(dataset(X, X[:, 1] > X[:, 0]), [[(-reach, -reach), (reach, reach)]])
        assert (model.predict(PROBES) == (PROBES[:, 1] > PROBES[:, 0])).all()


def test_three_classes_and_one_with_no_region():
    y = np.digitize(X[:, 0], [-0.3, 0.3])
    lines = [[(-0.3, 0), (-0.3, 1)], [(0.3, 0), (0.3, 1)]]
    model = deduce(dataset(X, y), lines)
    assert (model.layers, model.network.activations) == ((2, 3), ("softmax",))
    assert (model.predict(X) == y).all()
    assert deduce(dataset(X, y), [[(0.1, 0), (0.1, 1)]]).layers == (2, 3)
    assert set(deduce(dataset(X, y), [[(0.1, 0), (0.1, 1)]]).predict(PROBES * 50)) == {0, 2}


def test_three_classes_that_meet_in_a_y_have_no_hidden_layer():
    def third(points):
        return (np.arctan2(points[:, 1], points[:, 0]) % (2 * np.pi) // (2 * np.pi / 3)).astype(int)

    rays = [[(0, 0), (np.cos(angle), np.sin(angle))] for angle in 2 * np.pi / 3 * np.arange(3)]
    models = [deduce(dataset(X, third(X)), rays, smallest) for smallest in (False, True)]
    assert [model.layers for model in models] == [(2, 3), (2, 3)]
    assert all((model.predict(PROBES) == third(PROBES)).all() for model in models)
    two = [box(-0.8, -0.3, -0.2, 0.3), box(0.2, -0.3, 0.8, 0.3)]
    assert deduce(dataset(X, parity(X, two[0]) + 2 * parity(X, two[1])), two, True).layers == (2, 6, 3)


@pytest.mark.parametrize("loops", [2, 3, 6])
@pytest.mark.parametrize("classes", [2, 3, 7])
def test_each_of_some_nested_loops_is_one_join(loops, classes):
    outlines = [closed(star([radius] * 7)) for radius in np.linspace(0.95, 0.25, loops)]

    def truth(points):
        return sum(parity(points, outline) for outline in outlines) % classes

    model, soft = (deduce(dataset(X, truth(X)), outlines, soften=soften) for soften in (False, True))
    # Where each loop has a class of its own, its output neuron is its join.
    assert model.layers[1:-1] == (7 * loops, loops)[: 1 + (classes <= loops)]
    assert (model.predict(PROBES) == truth(PROBES)).all()
    assert (soft.predict(PROBES) == truth(PROBES)).mean() > 0.99


def test_a_hole_in_a_wedge_and_a_ring_with_a_stroke_through_it_take_two_joins():
    hole, outer = closed(star([0.2] * 6)), closed(star([0.8] * 9))
    for boundaries, idle in ([WEDGE, hole], []), ([outer, hole], [[(-1, 0.01), (1, 0.05)]]):
        model = worked_out(data_for(*boundaries), *(Stroke(tuple(each)) for each in boundaries + idle)).model()
        assert model.layers[2] == 2 and (model.predict(PROBES) == parity(PROBES, *boundaries)).all()


def test_named_columns_in_their_own_units_export_like_any_model(tmp_path):
    data = make_sample("placement")
    model = deduce(data, [[(80, 8.5), (110, 7), (140, 6.5)]], columns=("iq", "cgpa"))
    assert (model.columns, model.layers) == (("iq", "cgpa"), (2, 2, 1))
    model.save(tmp_path / "weights.json")
    rows = {"cgpa": [7.1, 6.9, 8.4, 6.7], "iq": [110, 110, 80, 135]}
    no, yes = data.classes
    assert load_model(tmp_path / "weights.json").predict(rows).tolist() == [yes, no, no, yes]


def test_a_category_can_be_an_axis():
    data = make_sample("penguins")
    model = deduce(data, [[(-1, 206), (0.5, 206), (0.5, 240)]], columns=("island", "flipper_length_mm"))
    rows = {"island": ["Biscoe", "Biscoe", "Dream"], "flipper_length_mm": [215, 195, 215]}
    assert model.predict(rows).tolist() == ["Gentoo", "Adelie", "Adelie"]
    assert deduce(data, [[(206, 0), (206, 1)]], columns=("flipper_length_mm", "sex")).layers == (2, 3)


def test_held_out_rows_influence_nothing():
    y = parity(X, ZIGZAG)
    held = split_rows(dataset(X, y), SplitPlan(0.2, 0)).held_out
    moved = X.copy()
    moved[held] *= -30
    models = [deduce(dataset(x, y), [ZIGZAG], soften=True) for x in (X, moved)]
    assert all(map(np.array_equal, *(model.network.matrices for model in models)))


def test_an_empty_region_follows_its_nearest_point():
    data = dataset([(-1, 0), (-0.9, 1), (0.35, 0), (1, 1)], [0, 0, 1, 1])
    deduction = worked_out(data, Stroke(((-0.3, 0), (-0.3, 1))), Stroke(((0.3, 0), (0.3, 1))))
    assert deduction.model().predict([(-0.31, 0.5), (-0.29, 0.5)]).tolist() == [0, 1]
    assert deduction.note.startswith("Stroke 2 separates nothing")


def test_a_choice_overrides_the_majority_until_it_comes_round_again():
    data, strokes = data_for(*CROSS), [Stroke(tuple(line)) for line in CROSS]
    drawing = worked_out(data, *strokes).regions.with_class((0.5, 0.5))
    assert drawing.choices == (RegionClass((0.5, 0.5), "1"),)
    chosen = worked_out(data, *strokes, choices=drawing.choices)
    assert chosen.model().layers == (2, 2, 1)
    assert chosen.model().predict([(0.2, 0.9), (-0.5, -0.5)]).tolist() == [1, 0]
    assert chosen.regions.mistakes == (X > 0).all(1).sum()
    assert chosen.regions.with_class((0.1, 0.1)).choices == ()


@pytest.mark.parametrize(
    ("boundaries", "message"),
    [
        ([], "no boundary"),
        ([[]], "no corners"),
        ([LINE, [(0, 0)]], "Stroke 2 is a lone point"),
        ([[(0, 0), (0, 0), (0, 0)]], "lone point"),
        ([box(0.5, -0.9, 0.9, -0.5)], 'separates nothing: both sides are "0"'),
        ([[(5, 0), (5, 1)]], "separates nothing"),
        ([[(0, 0), (0.5, 0.5), (0, 0)]], "separates nothing"),
        ([closed(star([0.9] * 201))], "limit is 200 lines"),
        ([[(0, 0), (np.nan, 1)]], "not a finite number"),
        (LINE, r"not a list of \(x, y\) corners"),
        ([[(0, 0, 0), (1, 1, 1)]], r"not a list of \(x, y\) corners"),
    ],
)
def test_bad_boundaries_get_a_clear_message(boundaries, message):
    with pytest.raises(Refusal, match=message):
        deduce(data_for(LINE), boundaries)


def test_unfit_data_gets_a_clear_message():
    for data, columns, message in [
        (make_sample("plane"), None, "number to predict"),
        (dataset(X[:, :1], X[:, 0] > 0), None, "two input columns"),
        (dataset(X, [1] * len(X)), None, "at least two"),
        (data_for(LINE), ("x1", "x1"), "two different columns"),
        (data_for(LINE), ("x1", "y"), "is the target"),
        (data_for(LINE), ("x1", "z"), "no column"),
    ]:
        with pytest.raises(Refusal, match=message):
            deduce(data, [LINE], columns=columns)


def test_an_idle_stroke_gets_a_warning_and_no_neuron():
    with pytest.warns(UserWarning, match="Stroke 2 separates nothing"):
        assert deduce(data_for(LINE), [LINE, box(0.5, -0.9, 0.9, -0.5)]).layers == (2, 1)


def test_two_hundred_lines_are_allowed():
    outline = closed(star([0.9] * 200))
    assert deduce(data_for(outline), [outline]).layers == (2, 200, 1)


@pytest.mark.parametrize("boundaries", [[WEDGE], [ZIGZAG], CROSS, [closed(STAR)], [closed(star([0.9, 0.6] * 15))]])
@pytest.mark.parametrize("smallest", [False, True])
def test_the_softened_network_starts_at_the_drawing(boundaries, smallest):
    model = deduce(data_for(*boundaries), boundaries, smallest, soften=True)
    assert model.network.untrainable_level() is None
    assert (model.predict(PROBES) == parity(PROBES, *boundaries)).mean() >= 0.99


@pytest.mark.parametrize("boundaries", [[LINE], [WEDGE], [ZIGZAG], CROSS, [closed(TRIANGLE)]])
@pytest.mark.parametrize("smallest", [False, True])
def test_training_corrects_an_offset_drawing(boundaries, smallest):
    data = dataset(X[:600], parity(X[:600], *boundaries))
    model = deduce(data, [np.add(boundary, (0.15, -0.15)) for boundary in boundaries], smallest, soften=True)
    trained = continue_fit(model, data, split_rows(data, SplitPlan(0.2, 0)), Settings())
    assert trained.report.held_out.value >= model.report.held_out.value + 0.05


def test_softening_keeps_three_classes():
    data = make_sample("ring", classes=3)
    boundaries = [closed(star([radius] * 8)) for radius in (0.35, 0.68)]
    hard, soft = (deduce(data, boundaries, soften=each) for each in (False, True))
    assert hard.report.training.value > 0.9
    assert (hard.predict(data) == soft.predict(data)).mean() >= 0.99
