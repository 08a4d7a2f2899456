"""Output that is redirected, missing or held by another program loses no text and no training."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from nnbuilder.cli import training
from nnbuilder.model.model import load_model

COMMAND = [sys.executable, "-m", "nnbuilder"]
TRAINING = ["train sample:xor --epochs 1", "search sample:xor --epochs 1 --hidden 2", "best few.csv"]
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows guards a file that is open.")


@pytest.fixture
def few_rows(run):
    Path("few.csv").write_text("x,y\n" + "".join(f"{n % 17 / 3},{'ab'[n % 17 > 8]}\n" for n in range(60)))


def test_redirected_output_keeps_every_sign(run):
    Path("t.csv").write_text("x,Класс\n" + "".join(f"{n % 7},{'да' if n % 2 else '否'}\n" for n in range(40)), "utf-8")
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done, refused = (
        subprocess.run([*COMMAND, "train", "t.csv", "--epochs", "1", *more], capture_output=True, env=western)
        for more in ([], ["--target", "Ω"])
    )
    assert "Класс" in done.stdout.decode() and "→" in done.stdout.decode()
    assert "Ω" in refused.stderr.decode()


def test_a_command_works_with_no_console(run):
    code = "import sys; sys.stdout = sys.stderr = None; from nnbuilder.__main__ import main; sys.exit(main())"
    for line in "train sample:xor --epochs 1 --out new.json", "predict new.json sample:xor":
        assert subprocess.run([sys.executable, "-c", code, *line.split()]).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
@pytest.mark.parametrize("flag", ["--predictions", "--report"])
@pytest.mark.parametrize("line", TRAINING)
def test_the_weights_are_saved_though_another_result_is_not(run, few_rows, line, flag):
    done = run(f"{line} --out new.json {flag} /dev/full")
    assert done.status == 2 and "Saved new.json" in done.err and "No space" in done.err
    assert load_model("new.json").is_bound


@windows_only
@pytest.mark.parametrize(
    "line",
    [
        *(f"{verb} absent.csv --out held.json" for verb in ("train", "search", "best")),
        "train absent.csv --predictions held.csv",
        "train absent.csv --report held.html",
        "predict absent.json penguins.csv --out held.csv",
        "predict absent.json penguins.csv --out held.xlsx",
        "score absent.json penguins.csv --report held.html",
        "export absent.json held.onnx",
    ],
)
def test_a_file_that_is_open_elsewhere_is_refused_before_anything_is_read(run, line):
    with Path(line.split()[-1]).open("wb"):
        done = run(line)
    assert done.status == 2 and "open in another program" in done.err
    assert not list(Path().glob(".nnbuilder-*"))


@windows_only
def test_weights_go_beside_a_file_that_was_opened_during_the_training(run, monkeypatch):
    earlier, load = Path("weights.json").read_bytes(), training.load
    with ExitStack() as held:

        def hold_and_load(*arguments, **keywords):
            held.enter_context(Path("weights.json").open("rb"))
            return load(*arguments, **keywords)

        monkeypatch.setattr(training, "load", hold_and_load)
        done = run("train sample:xor --epochs 1 --out weights.json")
    assert done.status == 2 and "the weights are in weights-2.json" in done.err
    assert load_model("weights-2.json").is_bound and Path("weights.json").read_bytes() == earlier


@windows_only
def test_a_name_that_windows_forbids_is_not_taken_for_a_closed_pipe(run):
    done = run("predict weights.json penguins.csv --out what?.csv")
    assert done.status == 2 and "what?.csv" in done.err
