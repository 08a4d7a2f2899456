import codecs
import csv
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from random import Random

import jsonschema
import numpy as np
import pytest

from nnbuilder.api import train
from nnbuilder.data.loading import load
from nnbuilder.errors import Refusal
from nnbuilder.model.model import load_model
from nnbuilder.model.weights_file import schema
from tests.formats.capped import refusals_within_half_a_gigabyte
from tests.formats.models import HEADS, model_with
from tests.formats.mutations import damaged_bytes, damaged_json

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "resources/weights.schema.json"
PENGUINS = ROOT / "resources/tables/penguins.csv"


def by_hand():
    return {
        "format": "nnbuilder-weights",
        "version": 1,
        "missing": ["", "NA", "?", "-200"],
        "inputs": [
            {"kind": "number", "column": "size", "fill": 5, "mean": 3, "scale": 2},
            {"kind": "category", "column": "colour", "value": "red"},
        ],
        "layers": [
            {"activation": "tanh", "weights": [[0.5, -1], [0.25, 2]], "biases": [0, 0.1]},
            {"activation": "sigmoid", "weights": [[3], [-2]], "biases": [0.2]},
        ],
        "output": {"task": "classification", "column": "ripe", "classes": ["no", "yes"]},
    }


def written(content, path):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=1).encode())
    return path


def test_a_file_written_by_hand_predicts_the_hand_sum(tmp_path):
    model = load_model(written(codecs.BOM_UTF8 + json.dumps(by_hand()).encode(), tmp_path / "w.json"))
    total = 3 * math.tanh(0.5 + 0.25) - 2 * math.tanh(-1 + 2 + 0.1) + 0.2
    assert model.predict_proba([[5, "red"], ["-200", " RED "]])[:, 1] == pytest.approx([1 / (1 + math.exp(-total))] * 2)
    jsonschema.validate(by_hand(), schema())


def test_version_1_still_opens():
    model = load_model(ROOT / "tests/formats/fixtures/weights-v1.json")
    assert (model.layers, model.classes) == ((7, 4, 3), ("Adelie", "Chinstrap", "Gentoo"))
    assert model.predict_proba([[50, 15, 220, "Biscoe", None]])[0] == pytest.approx([0.03372332, 0.1053846, 0.8608921])


def test_a_reader_written_from_the_description_agrees(tmp_path):
    def predict(file, row):
        x = []
        for node in file["inputs"]:
            cell = row[node["column"]].strip()
            cell = None if cell in file["missing"] else cell
            if node["kind"] == "number":
                x.append(((node["fill"] if cell is None else float(cell)) - node["mean"]) / node["scale"])
            elif "otherwise" in node and cell not in (node["value"], node["otherwise"]):
                x.append(node["unknown"])
            else:
                x.append((cell and cell.lower()) == (node["value"] and node["value"].lower()))
        for layer in file["layers"]:
            z = np.dot(x, layer["weights"]) + layer["biases"]
            x = {"tanh": np.tanh(z), "softmax": np.exp(z) / np.exp(z).sum()}[layer["activation"]]
        return x

    model = train(load(PENGUINS, "species"), (6,), activation="tanh", epochs=20)
    model.save(tmp_path / "w.json")
    file = json.loads((tmp_path / "w.json").read_text("utf-8"))
    rows = list(csv.DictReader(PENGUINS.read_text().splitlines()))
    np.testing.assert_allclose([predict(file, row) for row in rows], model.predict_proba(rows), rtol=1e-9)


def test_the_published_schema_is_current():
    """To renew it, run the tests with RENEW_SCHEMA=1."""
    current = json.dumps(schema(), indent=2) + "\n"
    if os.environ.get("RENEW_SCHEMA"):
        SCHEMA.write_text(current)
    assert json.loads(SCHEMA.read_text()) == json.loads(current)
    jsonschema.Draft202012Validator.check_schema(json.loads(current))


@pytest.mark.parametrize("head", HEADS)
def test_saved_files_follow_the_schema(head, tmp_path):
    model_with(head=head).save(tmp_path / "w.json")
    jsonschema.validate(file := json.loads((tmp_path / "w.json").read_bytes()), schema())
    file["layers"][0]["activation"] = "swish"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(file, schema())


FAULTS = {
    "newer nnbuilder": lambda file: file.update(version=3, layers="changed beyond recognition"),
    "not a weights file": lambda file: file.pop("format"),
    'no "output"': lambda file: file.pop("output"),
    "one input and one layer": lambda file: file.update(layers=[]),
    "not a valid weights file: JSON is malformed": lambda file: file["layers"][0].update(biases=[0, math.nan]),
    "in layer 2: Expected `float`": lambda file: file["layers"][1].update(biases=["0"]),
    "2 rows of 2 weights": lambda file: file["layers"][0].update(weights=[[1, 2, 3], [4]]),
    "1 biases": lambda file: file["layers"][1].update(biases=[]),
    'no activation "swish"': lambda file: file["layers"][0].update(activation="swish"),
    "length <= 100": lambda file: file["layers"][0].update(activation="x" * 10**6),
    "scale": lambda file: file["inputs"][0].update(scale=0),
    "both as numbers and as categories": lambda file: file["inputs"][1].update(column="size"),
    "does not match": lambda file: file["output"].update(classes=["a", "b", "c"]),
    "class twice": lambda file: file["output"].update(classes=["a", "a"]),
    "whole numbers": lambda file: file["output"].update(integers=True),
    "1,000 classes": lambda file: file["output"].update(classes=list(map(str, range(1_001)))),
    "10,000 neurons": lambda file: file["layers"][0].update(biases=[0] * 10_001),
    "64 hidden layers": lambda file: file.update(layers=file["layers"][:1] * 65 + file["layers"][1:]),
    "20,000,000 parameters": lambda file: [layer.update(biases=[0] * 5_000) for layer in file["layers"]],
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(message, tmp_path):
    FAULTS[message](file := by_hand())
    with pytest.raises(Refusal, match=message):
        load_model(written(file, tmp_path / "w.json"))


def test_outsized_files_are_refused_in_little_memory(tmp_path):
    text = json.dumps(by_hand()).encode()
    contents = {
        "20,000,000 parameters": text.replace(b"[[3]", b"[[" + b"0," * 22_000_000 + b"3]"),
        "rows of 1 weights": text.replace(b"[[3]", b"[" + b"[]," * 10_000_000 + b"[3]"),
        "hidden layers": text.replace(b'"layers": [', b'"layers": [' + b"{}," * 10_000_000),
        "inputs and output": text.replace(b'"NA"', b'"NA",' * 5_000_000 + b'"NA"'),
        "nested too deeply": text.replace(b"[[3]", b"[" * 500_000),
    }
    paths = [written(content, tmp_path / f"{number}.json") for number, content in enumerate(contents.values())]
    for expected, message in zip(contents, refusals_within_half_a_gigabyte(paths), strict=True):
        assert expected in message


@pytest.mark.filterwarnings("ignore::nnbuilder.PredictionWarning")
def test_a_damaged_file_is_refused_or_predicts(tmp_path):
    random, path, predicted = Random(0), tmp_path / "w.json", 0
    for head in HEADS:
        model_with(head=head).save(path)
        content = path.read_bytes()
        for turn in range(int(os.environ.get("FUZZ_ROUNDS", 120))):
            damaged = damaged_json(json.loads(content), random) if turn % 4 else damaged_bytes(content, random)
            with suppress(Refusal):
                model = load_model(written(damaged, path))
                predicted += len(model.predict([["1"] * len(model.columns)]))
    assert predicted > 50
