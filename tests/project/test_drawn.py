import numpy as np
import pytest

from nnbuilder.boundary.deduce import work_out
from nnbuilder.boundary.drawing import Drawing, RegionClass, Stroke
from nnbuilder.boundary.plane import Plane
from nnbuilder.boundary.reasons import reasons
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.errors import Refusal
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.drawing import as_drawn, from_random, softened, with_drawing
from nnbuilder.project.edits.settings import reset
from nnbuilder.project.edits.shape import made_trainable
from nnbuilder.project.run import obstacle
from tests.boundary.boundaries import WEDGE, ZIGZAG, closed, square, star


def project_with(sample, *strokes, columns=("x1", "x2"), **options):
    drawing = Drawing(columns, tuple(Stroke(tuple(corners)) for corners in strokes))
    return with_drawing(start_project(make_sample(sample, **options)), drawing)


def told(project, smallest=False):
    plane = Plane.of(project.data, project.drawing.columns, project.split.training)
    found = reasons(work_out(plane, project.drawing), smallest)
    return {reason.heading: list(reason.neurons.values()) for reason in found}


def test_the_zigzag_is_explained():
    lines = ["x2 > −2.8·x1 − 2", "x2 > 2.2·x1 + 0.5", "x2 > −2.2·x1 + 0.5", "x2 > 2.8·x1 − 2"]
    assert told(project_with("zigzag", ZIGZAG)) == {
        "These 4 lines are 4 first-layer neurons": lines,
        "These 2 joins are 2 second-layer neurons": ["when N1 and N2", "when N3 and N4"],
        "The output makes the last join": ["above where N5 or N6; otherwise below"],
    }
    assert told(project_with("zigzag", ZIGZAG), smallest=True)["The output makes the joins alone"] == [
        "above where N1 + N2 + N3 + N4 > 2.5; otherwise below"
    ]


def test_a_wedge_and_an_upright_line_are_explained():
    assert told(project_with("wedge", WEDGE))["The output joins the lines"] == [
        "above where N1 and N2; otherwise below"
    ]
    project = project_with("placement", [(7.25, 90), (7.25, 120)], columns=("cgpa", "iq"))
    no, yes = project.data.classes
    [[sentence]] = told(project).values()
    assert sentence in (f"{yes} where cgpa > 7.25; otherwise {no}", f"{no} where cgpa < 7.25; otherwise {yes}")


def test_each_of_three_classes_is_explained():
    bands = [[(-1, edge - 0.6), (1, edge + 0.6)] for edge in (-0.8, 0, 0.8)]
    *_, outputs = told(project_with("band", *bands, classes=3)).values()
    assert [text.split(" where ")[0] for text in outputs] == ["outside everywhere else", "inside", "inside 2"]


def test_the_three_ways_onto_the_canvas():
    project, x = project_with("zigzag", ZIGZAG), square()
    hard, soft, fresh = (edit(project) for edit in (as_drawn, softened, from_random))
    assert {each.model.layers for each in (hard, soft, fresh)} == {(2, 4, 2, 1)}
    assert [obstacle(each) is None for each in (hard, soft, fresh)] == [False, True, True]
    for trainable in soft, made_trainable(hard):
        assert obstacle(trainable) is None
        assert (trainable.model.predict(x) == hard.model.predict(x)).mean() >= 0.99
    assert all(map(np.array_equal, fresh.network.matrices, reset(soft).network.matrices))
    with pytest.raises(Refusal, match="No boundary"):
        as_drawn(project_with("zigzag"))


def test_nested_loops_are_explained():
    def loops(*radii):
        return [closed(star([radius] * 8)) for radius in radii]

    *_, outputs = told(project_with("ring", *loops(0.69, 0.35), classes=3)).values()
    assert outputs[0] == "outside everywhere else" and outputs[1].endswith("N16")
    assert outputs[2].startswith("ring 1 where N1 and") and outputs[2].endswith("N8 but not in inside")
    project = project_with("ring", *loops(0.55, 0.2))
    project = with_drawing(project, Drawing(("x1", "x2"), project.drawing.strokes, (RegionClass((0, 0), "outside"),)))
    assert told(project)["The output makes the last join"] == ["inside where N17 but not N18; otherwise outside"]
