"""Seeded damage to what version 2 added to the weights file and the project file."""

import json
import os
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from msgspec import structs

import nnbuilder
from nnbuilder.data.loading import load_text
from nnbuilder.errors import Refusal
from nnbuilder.formats.export.catalog import EXPORTS
from nnbuilder.formats.project.file import load_with_homework, save_project
from nnbuilder.formats.report.page import write_report
from nnbuilder.lessons.file import lesson_of
from nnbuilder.lessons.marking import marks
from nnbuilder.model.inputs import PieceInput
from nnbuilder.model.model import load_model
from nnbuilder.model.outputs import Classes
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.edits.pieces import cut_into_pieces
from nnbuilder.project.edits.rows import use_every_row
from nnbuilder.project.edits.runs import pin_run, take_run, with_threshold
from nnbuilder.project.homework import Homework, Proof, Visit
from nnbuilder.project.run import Run, obstacle
from nnbuilder.project.sizing import problem_of, resumed_search, with_search
from nnbuilder.sizing.candidates import recommend
from nnbuilder.sizing.problem import finish
from nnbuilder.sizing.search import Search
from tests.formats.capped import refusals_within_half_a_gigabyte
from tests.formats.fixtures.make import trained
from tests.formats.mutations import damaged_json
from tests.formats.test_new_rows import HEADER, MODEL, WRITTEN
from tests.formats.test_project_file import assert_same, packed

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::nnbuilder.PredictionWarning")


@pytest.mark.parametrize("output", [MODEL.output, Classes("y", ("0", "1"), True, 0.3)], ids=["values", "classes"])
def test_damaged_weights_are_refused_or_predict_and_export(output, tmp_path):
    density, rate, *others = MODEL.inputs
    inputs = PieceInput(density.column, low=1, high=1.5), structs.replace(rate, low=0.0, high=0.1), *others
    file, path = json.loads(replace(MODEL, inputs=inputs, output=output).weights_file()), tmp_path / "w.json"
    random, row, predicted = Random(0), dict(zip(HEADER.split(";"), WRITTEN, strict=False)), 0
    for _ in range(ROUNDS):
        key = random.choice(["columns", "inputs", "inputs", "missing", "output"])
        path.write_text(json.dumps({name: file[name] for name in file if name != key} | part(file, key, random)))
        with suppress(Refusal):
            model = nnbuilder.load_model(path)
            predicted += len(model.predict([row, dict.fromkeys(row, "")]))
            random.choice(list(EXPORTS.values())).content(model)
    assert predicted > 20


def part(document, key, random):
    return damaged_json({key: document[key]}, random)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Groups, pieces, a threshold, runs, a search and a lesson. Its second step has had a final run."""
    x = np.random.default_rng(0).normal(size=(120, 2)).round(2)
    rows = (f"p{row // 3},{a},{b},{'yes' if a > 0 else 'no'}" for row, (a, b) in enumerate(x))
    start = with_hidden(start_project(load_text("\n".join(["patient_id,a,b,y", *rows]))), [2], ["tanh"])
    project = pin_run(trained(with_threshold(cut_into_pieces(start, 0).project, 0.4), 1), "first")
    finish((search := Search(problem_of(project), "tanh", [(), (2,)], 2, 1)).run())
    final = use_every_row(project)
    project = replace(with_search(trained(project, 1), search, search.snapshot()), earlier=final.earlier)
    visits = {0: Visit(start, final, proof=Proof(final, {"answer": 1.0})), 1: Visit(start, project)}
    path = tmp_path_factory.mktemp("saved") / "project.nnb"
    save_project(project, path, homework=Homework("title", "", {0: start}, 1, visits))
    assert project.split.kind == "groups" and project.runs[0].spares_validation
    assert_same(replace(project, data=None), replace(load_with_homework(path)[0], data=None))
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json")), archive.read("arrays.bin")


def use(project, folder):
    if project.data and obstacle(project) is None:
        Run(project).advance()
        write_report(folder / "report.html", project)
    if project.search and resumed_search(project):
        recommend(project.search.candidates)
        for each in project.search.candidates:
            each.example and each.example.outputs(project.data)
    for run in project.runs:
        take_run(project, run).report()
    save_project(project, folder / "again.nnb")


def test_a_damaged_project_is_refused_or_works(saved, tmp_path):
    random, (description, arrays), opened = Random(0), saved, 0
    for turn in range(ROUNDS):
        if turn % 8:
            key = random.choice(["runs", "search", "lesson", "earlier", "data", "encodings", "settings"])
            damaged = {name: description[name] for name in description if name != key} | part(description, key, random)
            path = packed(tmp_path / "fuzzed.nnb", damaged, arrays)
        else:
            content = bytearray(arrays)
            content[random.randrange(len(content))] = random.choice([0, 1, 3, 127, 255])
            path = packed(tmp_path / "fuzzed.nnb", description, content)
        with suppress(Refusal):
            project, homework = load_with_homework(path)
            use(homework.visits[0].left if homework and key == "lesson" else project, tmp_path)
            opened += 1
    assert opened > 10


HUGE = {"sizes": [3, 4_000, 4_000, 1]}
OUTSIZED = {
    "10,000 neurons": lambda d: d["runs"][0]["model"].update(sizes=[3, 10_001, 1]),
    "20,000,000 parameters": lambda d: d["search"]["model"].update(sizes=[3, 9_000, 9_000, 1]),
    "64 hidden layers": lambda d: d["lesson"]["works"][0]["model"].update(sizes=[3, *[1] * 65, 1]),
    "parameters in a project's history": lambda d: d.update(runs=[d["runs"][0] | {"model": d["model"] | HUGE}] * 6),
    "100,000,000 cells": lambda d: d["runs"][0].update(trained=[0, 10**9, "u1"]),
    "length <= 24": lambda d: d.update(runs=d["runs"] * 25),
    "length <= 500": lambda d: d["search"].update(candidates=d["search"]["candidates"] * 251),
    "length <= 120": lambda d: d["lesson"].update(works=d["lesson"]["works"] * 121),
    "wrong length": lambda d: d["runs"][0].update(losses=[0, 3 * 10**9, "u1"]),
    "length that it should": lambda d: d["data"]["split"].update(units=[0, 10**12, "u1"]),
}


def test_outsized_parts_are_refused_in_little_memory(saved, tmp_path):
    paths = []
    for enlarge in OUTSIZED.values():
        enlarge(description := json.loads(json.dumps(saved[0])))
        paths.append(packed(tmp_path / f"{len(paths)}.nnb", description, saved[1]))
    for expected, message in zip(OUTSIZED, refusals_within_half_a_gigabyte(paths), strict=True):
        assert expected in message


def test_the_fixtures_of_version_2_still_open():
    folder, row = Path(__file__).with_name("fixtures"), [[39.1, 18.7, 181, "Torgersen", "male"]]
    project, homework = load_with_homework(folder / "project-v2.nnb")
    assert (project.model.layers, project.history.epoch) == ((22, 4, 3), 12)
    assert [run.pin for run in project.runs] == ["pieces"] and len(project.split.held_out) == 69
    assert marks(lesson_of(homework), homework) == [True, False, False]
    for model in project.model, load_model(folder / "weights-v2.json"):
        assert model.predict_proba(row)[0] == pytest.approx([0.9615054, 0.0208602, 0.0176345], abs=1e-6)
