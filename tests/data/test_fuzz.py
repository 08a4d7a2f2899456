"""Whatever a file holds, reading it gives a sound result or a refusal."""

import csv
import io
import json
import os
import re
import zipfile
from datetime import UTC, datetime
from random import Random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nnbuilder.data import cells
from nnbuilder.data.arrays import as_table
from nnbuilder.data.loading import apply_remedy, load, load_text, read_new_rows
from nnbuilder.data.options import KINDS, Ambiguity, ReadOptions, line_ranges, line_ranges_text, parse_line_ranges
from nnbuilder.data.roles import with_kind, with_missing_code, with_role, with_target
from nnbuilder.data.splitting.plan import SplitPlan, split_rows
from nnbuilder.data.writing import write_csv
from nnbuilder.errors import Refusal
from tests.data.test_sources import FILES, zipped
from tests.data.test_workbooks import merged_workbook

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

NUMBERS = ["0", "1", "2", "7", "-200", "1.5", "1e300", "-1.7e308", "1.7e308", ""]
ODD = [*NUMBERS, "1,5", "1.234", "1,234", "inf", "NA", "-", " ", "a", "A", "b", "Total", "#", "# x", "é", "True", "5%"]
ODD += ['"', '""', '"a,b"', '"x\ny"', '5"', "=1+1", "2024-01-02", "9" * 30, "\t", "\r", "\ufeff", "column1", "id", "²"]


@st.composite
def tables(draw):
    width = draw(st.integers(1, 4))
    pools = [draw(st.sampled_from([NUMBERS, NUMBERS, ["a", "b", ""], ODD])) for _ in range(width)]
    row = st.tuples(*map(st.sampled_from, pools))
    rows = draw(st.lists(row, max_size=8)) * draw(st.sampled_from([1, 1, 12]))
    for odd in draw(st.lists(st.lists(st.sampled_from(ODD), max_size=5), max_size=2)):
        rows.insert(draw(st.integers(0, len(rows))), odd)
    header = [list("wxyz"[:width])] * draw(st.booleans())
    return "\n".join(map(draw(st.sampled_from(",,;\t |")).join, header + rows))


def check(data):
    for column in data.table.columns:
        assert len(column.values) == len(data.table) > 0
        assert not np.isinf(column.values).any()
        assert column.kind == "number" or column.values.max() < len(column.labels)
    assert len(set(data.table.names)) == len(data.table.columns)
    assert data.has_target.any()
    assert data.task == "regression" or len(data.classes) > 1
    assert all(data.table[name].kind != "text" for name in data.features)
    write_csv(io.BytesIO(), data.table)


def attempt(work, *arguments, **keywords):
    try:
        return work(*arguments, **keywords)
    except Refusal as refusal:
        assert str(refusal)
        return refusal


@seeded
@given(tables(), st.sampled_from([None, None, True, False]), st.sampled_from(KINDS))
def test_any_table(content, header, kind):
    data = attempt(load_text, content, options=ReadOptions(header=header))
    for _ in range(3):
        if isinstance(data, Ambiguity) and data.remedies:
            assert all(1 <= line <= len(content.splitlines()) + 1 for line in data.lines)
            data = attempt(load_text, content, options=data.remedies[0].options)
    if not isinstance(data, Refusal):
        name = data.table.names[0]
        edits = [(with_kind, name, kind), (with_role, name, True), (with_target, name), (with_missing_code, "1")]
        edits += [(apply_remedy, remark) for remark in data.remarks]
        for edited in [data, *(attempt(edit, data, *arguments) for edit, *arguments in edits)]:
            if not isinstance(edited, Refusal):
                check(edited)


@seeded
@given(tables())
def test_any_table_to_predict_from(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzz.csv").write_bytes(content.encode())
    result = attempt(read_new_rows, path, {"w": "number", "x": "category"}, ["", "NA", "-200"], {})
    if not isinstance(result, Refusal):
        table, echo = result.table, result.echo
        write_csv(file := io.BytesIO(), echo, table.columns)
        rows = list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))
        assert [len(row) for row in rows] == [len(echo.names) + 2] * (len(table) + 1)


@seeded
@given(st.sampled_from([b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"x,y\n1,a\n2,b\n"]), st.binary())
def test_any_bytes(tmp_path_factory, start, rest):
    (path := tmp_path_factory.getbasetemp() / "fuzz.bin").write_bytes(start + rest)
    if not isinstance(data := attempt(load, path), Refusal):
        check(data)


@seeded
@given(st.lists(st.lists(st.sampled_from([*ODD, None, True, 1, 10**400, 2.5, np.nan, np.inf, b"a"]), max_size=3)))
def test_any_rows(rows):
    if not isinstance(table := attempt(as_table, rows, {"a": "number", "b": "category"}, ["", "-200"]), Refusal):
        assert len(table) == len(rows)
        assert not np.isinf(table["a"].values).any()


def check_if_read(work, *arguments, **keywords):
    if not isinstance(data := attempt(work, *arguments, **keywords), Refusal):
        check(data)
        assert all(remark.message for remark in data.remarks)
        assert len(split_rows(data, SplitPlan()).training)


SPLINTERS = [b"", b"0", b"-1", b"99999", b"9" * 20, b"\0", b"\xff", b"\n", b"null", b"[]", b"{}", b"\\ud800", b"1e999"]
SPLINTERS += [bytes([sign]) for sign in b"\"'{}[]<>,:%\\\t"]


def damaged(random, content, by_word):
    """With a few bytes overwritten; or, in text, with a few words and signs replaced."""
    pieces = re.findall(rb"\w+|\W", content) if by_word else [bytes([byte]) for byte in content]
    for _ in range(random.randint(1, 3)):
        pieces[random.randrange(len(pieces))] = (
            random.choice(SPLINTERS + pieces[:9]) if by_word else random.randbytes(1)
        )
    return b"".join(pieces)


def trials():
    """Hypothesis favours the ends of a range, but damage should fall anywhere."""
    return map(Random, range(seeded.max_examples // 3))


@pytest.mark.parametrize("name", [*FILES, "merged.xlsx", "merged.xls"])
def test_any_damage_to_a_file(tmp_path, name):
    content = FILES[name]() if name in FILES else merged_workbook(tmp_path / name).read_bytes()
    for random in trials():
        (path := tmp_path / "damaged").write_bytes(damaged(random, content, name.endswith((".json", ".arff"))))
        check_if_read(load, path)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("merged.ods", "content.xml"),
        *(
            ("merged.xlsx", f"xl/{part}")
            for part in ("worksheets/sheet1.xml", "workbook.xml", "_rels/workbook.xml.rels")
        ),
    ],
)
def test_any_damage_inside_a_workbook(tmp_path, name, part):
    with zipfile.ZipFile(merged_workbook(tmp_path / name)) as archive:
        parts = {each: archive.read(each) for each in archive.namelist()}
    for random in trials():
        # Most damage to XML stops its parser at once, but another number gets further.
        numbers = re.split(rb"([0-9]+)", parts[part])
        numbers[random.randrange(1, len(numbers), 2)] = random.choice(SPLINTERS[:5])
        for content in damaged(random, parts[part], by_word=True), b"".join(numbers):
            (path := tmp_path / "damaged").write_bytes(zipped(**parts | {part: content}))
            check_if_read(load, path)


JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, 2.5, float("inf"), 10**30, "", "a", "b", 'x\n\t"', "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", " a", "", "columns", "data"]), inner)
    ),
)


@seeded
@given(st.lists(st.dictionaries(st.sampled_from(["x", "y", "columns", "data"]), JSON), max_size=4), st.booleans())
def test_any_json(records, is_list):
    check_if_read(load_text, json.dumps(records) if is_list else "\n".join(map(json.dumps, records)))


TOP = ["", "", "A", "A", "x", "y", "2020", "400", "c", "d", "class", "meta", "float64", "Response", "Why?", "a b", "kg"]


@seeded
@given(st.lists(st.lists(st.sampled_from(TOP), min_size=2, max_size=4), max_size=4), st.integers(0, 12))
def test_any_rows_above_a_table(top, rows):
    body = [[str(row * 7 % 5 / 2), str(row % 3), "ab"[row % 2]] for row in range(rows)]
    check_if_read(load_text, "\n".join(map(",".join, top + body)))


def joined(*parts):
    return st.lists(st.sampled_from(parts), max_size=6).map("".join)


MEASURES = joined("1", "25", "0", ".", ",", " ", "-", "km", "KMS", "k", "°C", "m²", "%", "$", "e9", "İ", "５")
DATES = joined(
    "2024", "0000", "1", "13", "99", "-", "/", ".", " ", "Mar", "ſep", "T", "10:30", ":61", "pm", "+25:00", "٣"
)


@seeded
@given(
    st.sampled_from(["x", "date", "time", "year", "zip", "patient"]),
    st.sampled_from(["{} km", "${}", "2024-01-{:02}", "{}/3/24", "Mar {}, 2024 10:30", "202401{:02}", "453{:02}"]),
    st.lists(MEASURES | DATES, max_size=3),
    st.sampled_from([None, *KINDS]),
)
def test_any_cells_among_units_or_dates(name, form, odd, kind):
    column = [*map(form.format, range(1, 25)), *odd]
    content = f"{name};z;y\n" + "".join(f"{cell};{row % 5};{'ab'[row % 2]}\n" for row, cell in enumerate(column))
    check_if_read(load_text, content, kinds={name: kind} if kind else {})


@seeded
@given(DATES | st.from_regex(cells._DATE, fullmatch=True), st.booleans())
def test_any_date_is_a_moment_or_nan(cell, day_first):
    assert not np.isinf(cells.read_date(cell, day_first))


@seeded
@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2099, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S", "%a, %d %b %Y %I:%M:%S %p", "%Y%m%d%H%M%S"]),
)
def test_a_date_reads_back(moment, form):
    assert cells.read_date(moment.strftime(form), day_first=True) == moment.replace(microsecond=0).timestamp()


OPTIONS = joined(
    "x", "y", "=", "exact", "1", "3", "-", ",", " ", "\0", "²", "٣", "tab", "comma", "groups", "latest", ":"
)
OPTIONS |= st.sampled_from([0, 2, -1.5, True, [], [2, "x"], [(3, 1)], {"x": 1}, {1: "date"}, "utf-16", "hex", "idna"])


@seeded
@given(st.sampled_from(list(vars(ReadOptions()))), OPTIONS)
def test_any_option(tmp_path_factory, name, value):
    (path := tmp_path_factory.getbasetemp() / "options.csv").write_bytes("x,y\n1,é\n2,b\n4,b\n".encode())
    check_if_read(load, path, **{name: value})
    attempt(SplitPlan.of, 0.2, 0, str(value))


@seeded
@given(st.sets(st.integers(1, 30), min_size=1))
def test_lines_read_back(lines):
    ranges = parse_line_ranges(line_ranges_text(line_ranges(lines)))
    assert {line for first, last in ranges for line in range(first, last + 1)} == lines
