"""A model reads new rows as it read its training rows: in the app, from its files, and in every export."""

import codecs
import csv
import io
import math
import runpy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nnbuilder
from nnbuilder.data.loading import load_text
from nnbuilder.data.writing import CsvStyle
from nnbuilder.engine.network import Network
from nnbuilder.explain.prediction import typed_table
from nnbuilder.formats.export.predictions import predict_table
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.model.inputs import CategoryInput, DateInput, NumberInput, PieceInput, encode
from nnbuilder.model.outputs import Classes, Target, Values
from nnbuilder.project.edits.data import start_project
from tests.formats.models import onnx_outputs

START = datetime(2023, 1, 1, tzinfo=UTC)
HEADER = "Density;Rate;Driven;Height;Grade;Month;Member;Gene;Region;Smoker;When;y"


def training_row(row):
    cells = [
        f"{1 + row % 17 / 16:.4f}".replace(".", ",").removesuffix("0"),
        f"{row % 19}%",
        f"{100 * (row % 23)} km",
        99 if row % 10 == 0 else 60 + row % 13,
        1 + row % 3,
        f"0{1 + row % 4}",
        ["TRUE", "FALSE"][row % 2],
        ["BB", "Bb", "bb"][row // 3 % 3],
        ["NA", "EU", "APAC"][row // 2 % 3],
        ["no", "yes"][row // 5 % 2],
        (START + timedelta(days=row * 3, hours=row * 5)).strftime("%d/%m/%Y %H:%M"),
        row % 7 * 1.5,
    ]
    return ";".join(map(str, cells)).replace(".", ",")


TRAINING = "\n".join([HEADER, *map(training_row, range(120))])
KINDS = {"Grade": "category", "Month": "category", "When": "date"}
DATA = load_text(TRAINING, kinds=KINDS, missing_in={"Height": 99})
MODEL = nnbuilder.train(DATA, (4,), epochs=2, split="random")
# The same row as a file has it, in other words, and as plain values.
WRITTEN = ["1,250", "5%", "1.200 km", "99", "3", "01", "TRUE", "Bb", "NA", "yes", "01/02/2024 09:30"]
REWORDED = ["\u200b1,250 ", "5 %", "1.200KM", "-", "3.0", "1", "1", " Bb\xa0", "NA", "YES", "2024-02-01T09:30"]
PLAIN = [1.25, 0.05, 1200, None, 3.0, 1, True, "Bb", "NA", "Yes", datetime(2024, 2, 1, 9, 30)]
ODD = ["2", "", "none", 61, "7", "?", None, "bB", "N/A", "sometimes", "soon"]


def outputs(rows, model=MODEL):
    return model.decode(model.outputs(rows))


def predicted(folder, content, model=MODEL, **keywords):
    (path := folder / "new.csv").write_text(content, "utf-8")
    doubts = predict_table(model, path, out := io.BytesIO(), **keywords)
    return out.getvalue(), doubts


def test_the_nodes_get_the_values_worked_out_by_hand():
    table = MODEL.table_of([WRITTEN, ODD])
    raw = {node.label: node.raw(table, slice(None)).tolist() for node in MODEL.inputs}
    assert [raw[name][0] for name in ("Density", "Rate", "Driven")] == [1.25, 0.05, 1200]
    assert 60 < raw["Height"][0] < 73
    assert [raw[f"Gene = {each}"] for each in ("BB", "Bb", "bb")] == [[0, 0], [1, 0], [0, 0]]
    assert (raw["Region = NA"], raw["Smoker = yes"], raw["Member = TRUE"]) == ([1, 0], [1, 0.5], [1, 0.5])
    # 1 February 2024 was a Thursday.
    for part, turn in {"weekday": 3 / 7, "month": 1 / 12, "hour": 9 / 24}.items():
        assert raw[f"When {part} (sin)"] == pytest.approx([math.sin(2 * math.pi * turn), 0])
        assert raw[f"When {part} (cos)"] == pytest.approx([math.cos(2 * math.pi * turn), 0])


def test_every_wording_means_the_same_after_saving_too(tmp_path):
    MODEL.save(tmp_path / "w.json")
    save_project(replace(start_project(DATA), model=MODEL), tmp_path / "p.nnb")
    project = load_project(tmp_path / "p.nnb")
    assert project.data.table.notations == DATA.table.notations
    for model in MODEL, nnbuilder.load_model(tmp_path / "w.json"), project.model:
        for row in WRITTEN, REWORDED, PLAIN:
            assert outputs([row], model) == pytest.approx(outputs([PLAIN]))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("row", [WRITTEN, REWORDED, ["1.250", "0.05", "1200", *WRITTEN[3:]]])
def test_a_file_is_read_alike(tmp_path, separator, row):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([[name.upper() for name in MODEL.columns], row])
    content, _ = predicted(tmp_path, file.getvalue(), keep=[])
    assert float(content.split()[1]) == pytest.approx(outputs([PLAIN])[0, 0], rel=1e-5)


def test_a_typed_number_has_a_point_whatever_the_file_had():
    assert typed_table(MODEL, {"Density": "1.234"})["Density"].values[0] == 1.234


@pytest.mark.parametrize("to", ["numpy", "torch"])
def test_the_scripts_agree_cell_for_cell(tmp_path, to):
    pytest.importorskip(to)
    nnbuilder.export(MODEL, tmp_path / "script.py", to)
    script = runpy.run_path(str(tmp_path / "script.py"))
    predict = script["predict"] if to == "numpy" else script["Network"]().predict
    names = [f"\ufeff{name.lower()} " for name in MODEL.columns]
    training = pd.read_csv(io.StringIO(TRAINING), sep=";", keep_default_na=False)
    for rows in [WRITTEN, REWORDED, ODD], [PLAIN], [dict(zip(names, WRITTEN, strict=True))], training:
        assert list(predict(rows)) == pytest.approx(outputs(rows)[:, 0], rel=1e-9)
    assert outputs(training) == pytest.approx(outputs(DATA))


def test_onnx_takes_raw_columns(tmp_path):
    seconds = PLAIN[-1].replace(tzinfo=UTC).timestamp()
    rows = [
        [1.25, 0.05, 1200, 99, "3.0", "1", "true", "Bb", "NA", "YES ", seconds],
        [2, np.nan, np.nan, 61, "7", "?", "", "bB", "N/A", "sometimes", np.nan],
    ]
    (values,) = onnx_outputs(MODEL, dict(zip(MODEL.columns, zip(*rows, strict=True), strict=True)), tmp_path)
    assert values == pytest.approx(outputs([WRITTEN, ODD]), rel=1e-4)


def test_fences_pieces_floors_and_thresholds_hold_in_onnx(tmp_path):
    nodes = NumberInput("x", 1, 1, 2, -1, 5), PieceInput("x", 1, low=0, high=4, mean=0.5, scale=0.25)
    weights, x = [np.array([[1.0], [1.0], [0.0]])], {"x": [-9, 3, 9, np.nan]}
    sums = np.array([-1 - 2, 1 + 1, 2 + 2, 0 - 1])
    floored = nnbuilder.Model(Network.of(weights, ["linear"]), nodes, Values((Target("y", low=-2.0),)))
    assert onnx_outputs(floored, x, tmp_path)[0][:, 0] == pytest.approx(sums.clip(-2))
    wary = nnbuilder.Model(Network.of(weights, ["sigmoid"]), nodes, Classes("y", ("no", "yes"), threshold=0.9))
    assert list(onnx_outputs(wary, x, tmp_path)[1]) == ["no", "no", "yes", "no"]


def test_onnx_knows_the_calendar_and_any_column_name(tmp_path):
    nodes = tuple(DateInput("values", part, wave) for part in ("weekday", "month", "hour") for wave in ("sin", "cos"))
    network = Network.of([np.eye(7, 6)], ["linear"])
    model = nnbuilder.Model(network, nodes, Values(tuple(Target(f"y{n}") for n in range(6))))
    dates = pd.date_range("1899-12-25", "2101-01-01", periods=5_000, unit="s")
    turns = [dates.day_of_week / 7, (dates.month - 1) / 12, dates.hour / 24]
    wanted = np.transpose([wave(2 * np.pi * turn) for turn in turns for wave in (np.sin, np.cos)])
    assert onnx_outputs(model, {"values": dates.astype("int64")}, tmp_path)[0] == pytest.approx(wanted, abs=1e-6)
    assert outputs({"values": dates}, model) == pytest.approx(wanted)


def test_a_blank_among_zeros_and_ones_is_neither():
    (node,) = nnbuilder.train(nnbuilder.from_arrays(np.arange(40) % 9 == 0, np.arange(40) % 2), (), epochs=1).inputs
    assert node.fill == 0.5


def test_a_version_1_input_matches_as_it_always_did():
    model = replace(MODEL, inputs=(CategoryInput("g", "3", "Low"),), notations={})
    assert encode(model.inputs, model.table_of(["3", "3.0", "LOW", "", "other"]), slice(None))[:, 0].tolist() == [
        1,
        0,
        0,
        0,
        0,
    ]


FRAME = pd.DataFrame(
    {"part": [f"p{row}" for row in range(40)], "a": np.arange(40) * 7 % 11 + 0.5, "b": np.arange(40) % 9}
)
SMALL = nnbuilder.train(nnbuilder.from_arrays(FRAME[["a", "b"]], np.arange(40) % 2), (2,), epochs=1)


@pytest.mark.parametrize(
    ("change", "in_a_file", "in_python"),
    [
        (lambda rows: rows.assign(a=rows.a.where(rows.index != 2, 500)), 'Line 4: 500 in "a" lies far', "Row 3: 500"),
        (lambda rows: rows.assign(b=np.nan), '"b" has no values', '"b" has no values'),
        (
            lambda rows: pd.concat([rows, rows.sum().to_frame().T.assign(part="Total")]),
            'Line 42 has "Total"',
            "Row 41 ",
        ),
        (lambda rows: rows.astype(object).mask(rows.part == "p5", "---"), "Line 7 holds only dashes", "Row 6: "),
    ],
)
def test_what_is_unlike_training_is_named_once(tmp_path, change, in_a_file, in_python):
    rows = change(FRAME)
    (doubt,) = predicted(tmp_path, rows.to_csv(index=False, lineterminator="\n"), SMALL)[1]
    assert in_a_file in doubt
    with pytest.warns(nnbuilder.PredictionWarning, match=in_python) as caught:
        assert len(SMALL.predict(rows)) == len(rows)
    assert (len(caught), caught[0].filename) == (1, __file__)


def test_a_far_cell_in_a_long_matrix_is_named():
    (matrix := np.ones((1_000, 2), np.float32))[300, 1] = -80
    with pytest.warns(nnbuilder.PredictionWarning, match='Row 301: -80 in "b"'):
        SMALL.predict_proba(matrix)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["penguins", "digits", "churn"])
def test_ordinary_rows_get_no_remark(name):
    model = nnbuilder.train(nnbuilder.load(f"sample:{name}"), (2,), epochs=1)
    doubts = predict_table(model, f"sample:{name}", io.BytesIO())
    assert doubts == []
    assert len(SMALL.predict([{"a": 12, "b": None}])) == len(SMALL.predict(np.array([[-1.0, 9]]))) == 1


def test_a_saved_csv_is_like_its_source(tmp_path):
    content, _ = predicted(tmp_path, "Größe;b;a\n1,5;2;0,5\nx, y;3;1\n", SMALL, style_for=CsvStyle.like)
    assert content.startswith(codecs.BOM_UTF8)
    saved = pd.read_csv(io.BytesIO(content), sep=";", decimal=",")
    assert list(saved["Größe"]) == ["1,5", "x, y"]
    assert saved.p_1.to_numpy() == pytest.approx(SMALL.predict_proba([[0.5, 2], [1, 3]])[:, 1], rel=1e-5)
    assert predicted(tmp_path, "a,b\n1,2\n", SMALL, style_for=CsvStyle.like)[0].startswith(b"a,b,prediction")


def test_pasted_cells_are_not_saved_with_the_clipboards_tabs():
    assert CsvStyle.like(load_text("a\ty\n1,5\tp\n2,5\tq\n").origin) == CsvStyle(";", ",", True)


def test_only_chosen_columns(tmp_path):
    content, _ = predicted(tmp_path, "a,Id,b\n1,007,2\n", SMALL, keep=["b", "id"])
    assert content.decode().startswith("b,Id,prediction,p_0,p_1\n2,007,")
    with pytest.raises(nnbuilder.Refusal, match='no column "name"'):
        predicted(tmp_path, "a,b\n1,2\n", SMALL, keep=["name"])


def test_a_workbook_holds_numbers_dates_and_text_but_no_formula(tmp_path):
    (tmp_path / "new.csv").write_text(
        "id;note;on;a;b\n007;=1+1;2024-02-01;1,5;\n12345678901234567;é;<r>&</r>;2;3\n", "utf-8"
    )
    predict_table(SMALL, tmp_path / "new.csv", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, first, second = sheet.values
    assert header == ("id", "note", "on", "a", "b", "prediction", "p_0", "p_1")
    assert (first[:5], second[0]) == (("007", "=1+1", datetime(2024, 2, 1), 1.5, None), "12345678901234567")
    assert second[1:3] == ("é", "<r>&</r>")
    assert (sheet["B2"].data_type, second[-1]) == ("s", pytest.approx(SMALL.predict_proba([[2, 3]])[0, 1]))
