"""Lesson files: named errors, and nothing worse than a refusal."""

import contextlib
import random
import re
import shutil
from pathlib import Path

import pytest

from nnbuilder.errors import Refusal
from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.checks import MEASURES
from nnbuilder.lessons.file import parse_lesson
from nnbuilder.lessons.lesson import Setup
from nnbuilder.lessons.setups import Setups
from nnbuilder.lessons.vocabulary import CONTROLS

MANUAL = (Path(__file__).parents[2] / "docs/lessons.md").read_text("utf-8")
EXAMPLE = MANUAL.split("```toml")[1].split("```")[0]
ODD = ["nan", "-1", "0", "1e999", "true", '""', "[]", "[[1]]", "{}", '"ring"', "9" * 30, "2020-01-01", "0.5"]


def rehearse(text, folder):
    Setups(folder).of(parse_lesson(text.encode()))


def test_the_manual_names_every_word_and_its_example_works(tmp_path):
    rehearse(EXAMPLE, tmp_path)
    words = [*MEASURES, *Setup.__struct_fields__, *filter(str.islower, CONTROLS)]
    assert [word for word in words if f"`{word}`" not in MANUAL] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hidden =", "hiden =", "In step 1, setup: There is no key `hiden`"),
        ("0.95", "95", "write 0.9 for 90%"),
        ("check.layers", "check.shape", 'no check "shape"'),
        ('"training"', '"sidebar"', 'no control "sidebar"'),
        ("[[step]]", "[[step]", "not TOML"),
        ('"ring"', '"rung"', 'set-up of step 1: There is no sample "rung"'),
        ('sample = "ring"', 'table = "../other.csv"', "beside the lesson"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        rehearse(EXAMPLE.replace(old, new), tmp_path)


def test_a_damaged_lesson_is_a_lesson_or_a_refusal(tmp_path):
    for table in course()[0].parent.glob("*.csv"):
        shutil.copy(table, tmp_path)
    rng, texts, tried, read = random.Random(0), [path.read_text("utf-8") for path in course()], 400, 0
    for _ in range(tried):
        text = rng.choice(texts)
        start, end = rng.choice(list(re.finditer(r'(?<== )(?:[\d.]+|"[\w-]*"|\[[\d, ]*\])', text))).span()
        with contextlib.suppress(Refusal):
            rehearse(text[:start] + rng.choice(ODD) + text[end + rng.choice([0, 0, 0, 9]) :], tmp_path)
            read += 1
    assert 0 < read < tried
