import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from nnbuilder.api import train
from nnbuilder.cli import console
from nnbuilder.cli.arguments import parse
from nnbuilder.data.loading import load
from nnbuilder.model.model import load_model

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, str(ROOT / "main.py")]
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs signals or devices.")


def without_progress(err):
    """On a busy machine, even a short command reports its progress."""
    return [
        line
        for line in err.splitlines()
        if not line.startswith((b"Reading:", b"Training:", b"Predicting:", b"Scoring:"))
    ]


def write_messy_table():
    rows = [f"p{n};{-200 if n % 9 == 0 else n * 7 % 31};{n % 5},5;{'ab'[n % 2]};{'NY'[n % 2]}" for n in range(90)]
    Path("messy.csv").write_text("\n".join(["id;size;share;leak;sold", *rows, "p90;3;1,5;a;"]))


def test_train_prints_the_object_of_the_interface_and_writes_nothing_unasked(run):
    before = sorted(Path().iterdir())
    report = run("train penguins.csv --target species --ignore year --hidden 8 --epochs 30 --json").json
    assert list(report.pop("ignored")) == ["year"]
    assert report == {
        "rows": 344,
        "task": "classification",
        "target": "species",
        "classes": ["Adelie", "Chinstrap", "Gentoo"],
        "columns": ["island", "bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g", "sex"],
        "layers": [8, 8, 3],
        "parameters": 9 * 8 + 9 * 3,
        "epochs": 30,
        "split": {"kind": "random", "column": None},
        "held_out": {
            "rows": 69,
            "loss": pytest.approx(0.05, abs=0.05),
            "accuracy": pytest.approx(1, abs=0.03),
            "interval": pytest.approx([0.94, 1], abs=0.04),
            "baseline": pytest.approx(30 / 69, abs=0.02),
        },
    }
    assert sorted(Path().iterdir()) == before


def test_regression_has_r2_and_no_classes(run):
    report = run("train sample:plane --hidden none --json").json
    assert report["layers"] == [2, 1]
    assert list(report["held_out"]) == ["rows", "loss", "r2", "interval", "baseline", "rmse", "mae"]
    assert "classes" not in report
    assert run("train sample:plane --held-out 0 --epochs 1 --json").json["held_out"] is None


def test_every_training_option_reaches_the_engine(run):
    keywords = {"optimizer": "rmsprop", "learning_rate": 0.02, "batch_size": 7, "held_out": 0.3, "seed": 4, "epochs": 2}
    keywords |= {"l1": 0.001, "l2": 0.01, "dropout": 0.1, "initializer": "uniform"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    assert run("train sample:xor --hidden 3,2 --activation relu,sine --out w.json", *options).status == 0
    train(load("sample:xor"), (3, 2), activation=("relu", "sine"), **keywords).save("api.json")
    assert Path("w.json").read_bytes() == Path("api.json").read_bytes()


def test_the_summary_is_for_people(run):
    done = run("train penguins.csv --target species")
    assert all(text in done.out for text in ["344 rows", "Adelie, Chinstrap, Gentoo", "Held out  accuracy", "falling"])
    assert "--out weights.json" in done.err


def test_remarks_go_to_standard_error_with_options_that_work(run):
    write_messy_table()
    done = run("train messy.csv --epochs 1 --json")
    assert all(text in done.err for text in ['Left out "id"', "1 row has no target", "size=-200", "--ignore=leak"])
    assert done.json["rows"] == 91
    done = run(
        "train messy.csv --epochs 1 --missing -200 --missing -1,5 --missing=-- --ignore leak --out w.json --json"
    )
    assert done.json["columns"] == ["size", "share"] and "--" not in done.err
    assert {"-200", "-1,5", "--"} <= set(load_model("w.json").missing)


def test_reading_options(run):
    rows = [f"{n * 7 % 11}|{n % 3}|é{n % 2}" for n in range(40)]
    Path("odd.txt").write_text("\n".join([*rows[:9], "a note", *rows[9:], "4|1"]), "cp850")
    options = "--encoding cp850 --separator pipe --header no --decimal point --pad-rows --type column2=category"
    assert "Line 10" in run(f"train odd.txt {options}").err
    report = run(f"train odd.txt {options} --skip-lines 10 --epochs 1 --json").json
    assert (report["rows"], report["classes"], report["layers"][0]) == (41, ["é0", "é1"], 4)


def test_predict_finds_columns_by_name_and_warns_of_unknown_values(run):
    Path("new.csv").write_text(
        "sex,island,flipper_length_mm,bill_depth_mm,bill_length_mm\nmale,Torgersen,181,18.7,39.1\n"
    )
    done = run("predict weights.json new.csv")
    assert done.out.splitlines()[1] == "male,Torgersen,181,18.7,39.1,Adelie,0.948474,0.0284087,0.0231168"
    assert run("predict", str(ROOT / "tests/formats/fixtures/project-v1.nnb"), "new.csv") == done
    Path("new.csv").write_text(Path("new.csv").read_text().replace("Torgersen", "Mars\x9b2J"), "utf-8")
    done = run("predict weights.json new.csv --out out.csv")
    assert (done.status, done.out) == (0, "") and r'"Mars\x9b2J"' in done.err
    assert list(next(csv.DictReader(Path("out.csv").read_text().splitlines())))[-4:-2] == ["prediction", "p_Adelie"]


def test_export_goes_by_the_suffix_unless_told(run):
    for line in "a.onnx", "b.py", "c.py --to torch":
        assert run(f"export weights.json {line}").status == 0
    assert b"Gemm" in Path("a.onnx").read_bytes()
    assert "import numpy" in Path("b.py").read_text("utf-8") and "import torch" in Path("c.py").read_text("utf-8")


def test_search_reports_its_candidates_and_saves_its_pick(run):
    report = run("search sample:ring --hidden none --hidden 8 --folds 3 --epochs 60 --out w.json --json").json
    assert report["layers"] == list(load_model("w.json").layers) == [2, 8, 1]
    assert [each["hidden"] for each in report["candidates"]] == [[], [8]]
    assert "chosen" in run("search sample:ring --hidden 2 --epochs 2").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train absent.csv", "Cannot read absent.csv"),
        ("train .", "Cannot read"),
        ("train sample:donut", "The samples are"),
        ("train weights.json", "needs a table"),
        ("train penguins.csv --target specis", 'Did you mean "species"'),
        ("train penguins.csv --skip-lines x", "does not name lines"),
        ("train penguins.csv --type year", "zip=category"),
        ("train penguins.csv --encoding klingon", "klingon"),
        ("train sample:xor --hidden 8x8", "none for no hidden layer"),
        ("train sample:xor --hidden 99999", "10,000 neurons"),
        ("train sample:xor --activation step", "cannot be trained"),
        ("train sample:xor --learning-rate nan", "learning rate"),
        ("train sample:xor --epochs -1", "epochs"),
        ("train sample:xor --epochs 1000000000 --out absent/w.json", "Cannot write"),
        ("train sample:xor --epochs 1000000000 --out .", "Cannot write"),
        ("train sample:xor --out model.onnx", "nnbuilder export"),
        ("train penguins.csv --out ./penguins.csv", "would replace"),
        ("search sample:xor --folds 1", "folds"),
        ("predict weights.json penguins.csv --out penguins.csv", "would replace"),
        ("predict weights.json penguins.csv --out weights.json", "would replace"),
        ("predict penguins.csv weights.json", "not a valid weights file"),
        ("export weights.json model.pt", "--to"),
        ("export weights.json weights.json --to onnx", "would replace"),
        ("trian penguins.csv", "usage"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(run, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    assert (done.status, done.out) == (2, "") and message in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_shows_the_window_and_the_commands(run):
    assert all(word in run("--help").out for word in ["window", "train", "search", "predict", "export"])
    assert "--learning-rate" in run("search --help").out
    assert run("--version").out.startswith("nnbuilder 0.")
    assert [vars(parse(argv))["source"] for argv in ([], ["sample:ring"])] == [None, "sample:ring"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_gets_a_bar_and_a_log_gets_lines(is_terminal, run, monkeypatch):
    monkeypatch.setattr(console, "SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr(console, "SECONDS_BEFORE_LINE", 0)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    screen.isatty = lambda: is_terminal
    assert run("train sample:xor --epochs 300 --json").json and run("train sample:xor --json").json
    shown = screen.getvalue()
    assert "%" in shown and "Training: epoch" in shown
    assert ("\r" in shown) == is_terminal and shown.count("\n") < 50


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_the_earlier_file(stop, run):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    line = "train penguins.csv --target species --ignore year --epochs 1000000000 --out weights.json"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job starts with it ignored.
    ) as process:
        assert any(b"Left out" in line for line in process.stderr)
        process.send_signal(stop)
        assert (without_progress(process.stderr.read()), process.wait()) == ([b"Stopped."], 130)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "line", ["predict weights.json penguins.csv", "score weights.json penguins.csv", "train sample:xor --epochs 1"]
)
def test_a_closed_pipe_is_quiet(line, run):
    with subprocess.Popen([*COMMAND, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (without_progress(process.stderr.read()), process.wait()) == ([], 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
def test_a_full_disk_is_named(run):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*COMMAND, "predict", "weights.json", "penguins.csv"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2 and len(without_progress(done.stderr)) == 1 and b"No space" in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "train sample:xor --epochs 1 --out mine.nnb",
        "train sample:xor --epochs 1 --out penguins.csv",
        "train sample:xor --epochs 1 --out records.json",
        "search sample:xor --epochs 1 --out mine.nnb",
        "predict weights.json penguins.csv --out mine.nnb",
        "predict mine.nnb penguins.csv --out weights.json",
        "export weights.json mine.nnb --to json",
        "export weights.json penguins.csv --to numpy",
    ],
)
def test_a_file_of_another_kind_is_not_replaced(run, line):
    shutil.copy(ROOT / "tests/formats/fixtures/project-v1.nnb", "mine.nnb")
    Path("records.json").write_text('{"rows": []}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    assert done.status == 2 and "another kind" in done.err and not done.out
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_weights_replace_weights(run):
    assert run("train sample:xor --epochs 1 --out weights.json").status == 0
    assert load_model("weights.json").columns == ("x1", "x2")
