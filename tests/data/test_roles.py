import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from nnbuilder.data.loading import apply_remedy, from_arrays, load, load_text, reread
from nnbuilder.data.roles import UnfitTarget, with_kind, with_missing_code, with_role, with_target
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.errors import Refusal

COUNT = 120
RNG = np.random.default_rng(0)
X = RNG.normal(size=COUNT).round(3)
Y = RNG.choice(["no", "yes"], COUNT)
EACH = np.arange(COUNT)


def dataset(rows=COUNT, y=Y, **columns):
    return load_text(pd.DataFrame({**columns, "x": X, "y": y}).head(rows).to_csv(index=False))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", EACH + 1, "row numbers"),
        ("n", RNG.permutation(EACH), "row numbers"),
        ("CustomerID", EACH**2 + 7, "a different value in every row"),
        ("ref", [f"A-{row}" for row in EACH], "a different value in every row"),
        ("remark", [f"said {row // 2} things" for row in EACH], "free text or codes, 60 different"),
        ("ticket", [f"PC {row}" if row % 3 == 0 else row * 31 for row in EACH], "a different value in every row"),
        ("on", [f"{row % 28 + 1}/3/2024" for row in EACH], "dates or times"),
        ("on", [f"Mar {row % 28 + 1}, 2024" for row in EACH], "dates or times"),
        ("at", [f"2024-03-01T{row % 24:02}:00:00Z" for row in EACH], "dates or times"),
        ("sale_date", 20240301 + EACH % 9, "dates or times"),
        ("year", 2012, "the same value in every row"),
        ("blank", "", "no values"),
        ("salary", EACH**2 * 13 + 30_000, None),
        ("paid", EACH**2, None),
        ("store_id", EACH % 4, None),
        ("ages", np.array(["10-19", "20-29"])[EACH % 2], None),
        ("ticked", np.array(["x", ""])[EACH % 2], None),
    ],
)
def test_what_is_left_out(name, values, reason):
    assert dataset(**{name: values}).ignored.get(name) == reason


def test_a_small_table_keeps_its_distinct_numbers():
    assert dataset(8, age=EACH + 20, hours=EACH + 1, id=EACH + 1).features == ("age", "hours", "x")
    assert load_text("x,y\n" + "".join(f"{row},{row + 1}\n" for row in range(30))).features == ("x",)


def test_an_image_keeps_its_constant_pixels():
    digits = make_sample("digits").table
    frame = pd.DataFrame({"id": range(200)} | {column.name: column.values[:200] for column in digits.columns})
    data = load_text(frame.to_csv(index=False))
    assert (list(data.ignored), data.image_side, len(data.classes)) == (["id"], 8, 10)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (EACH % 2 * 2 - 1, ("-1", "1")),
        (EACH % 3 + 0.0, ("0", "1", "2")),
        (X * 2, ()),
        (EACH**2, ()),
        (EACH % 9 * 50, ()),
    ],
)
def test_the_task_comes_from_the_target(y, classes):
    assert dataset(y=y).classes == classes


@pytest.mark.parametrize("last", [[f"name {row}" for row in EACH], "same", EACH, ""])
def test_an_unfit_last_column_suggests_another(last):
    with pytest.raises(UnfitTarget, match="target=") as caught:
        dataset(a=X**2, y=last)
    assert caught.value.instead == "x"


def test_changing_targets():
    data = dataset(id=EACH, z=X**3)
    several = with_target(data, [" Z", "x"])
    assert (several.targets, several.task, several.features) == (("z", "x"), "regression", ("y",))
    assert with_target(with_target(data, "id"), "y").ignored == data.ignored
    for names, task, cause in [("y", "regression", "needs numbers"), (["x", "y"], "classification", "one target")]:
        with pytest.raises(Refusal, match=cause):
            with_target(data, names, task)
    with pytest.raises(Refusal, match='no column "zz"'):
        with_target(data, "zz")


def test_changing_roles_and_kinds():
    data = dataset(grade=EACH % 3 * 5, on=[f"2024-01-0{row % 2 + 1}" for row in EACH])
    assert with_role(data, "grade", False).features == ("x",)
    assert with_role(data, "on", True).features == ("grade", "on", "x")
    labelled = with_kind(data, "grade", "category")
    assert labelled.table["grade"].labels == ("0", "5", "10")
    assert reread(labelled, labelled.origin.options).table["grade"].labels == ("0", "5", "10")
    assert np.array_equal(with_kind(labelled, "grade", "number").table["grade"].values, EACH % 3 * 5)
    assert with_kind(with_target(data, "grade"), "grade", "number").task == "regression"
    with pytest.raises(Refusal, match="2024-01-01"):
        with_kind(data, "on", "number")
    assert data.features == ("grade", "x")


def test_a_missing_code_reaches_every_column():
    data = with_missing_code(dataset(a=EACH % 5 - 1, b=np.array(["p", "q", "-1"])[EACH % 3]), "-1")
    assert (data.table["a"].is_missing.sum(), data.table["b"].labels) == (24, ("p", "q"))
    assert "-1" in data.table.missing
    with pytest.raises(Refusal, match="one class"):
        with_missing_code(data, "YES")


@pytest.mark.parametrize(
    ("columns", "keywords"),
    [
        ({"y": np.where(EACH < 3, "", Y)}, {}),
        ({"a": np.where(EACH % 9, EACH * 7, -200)}, {"missing_in": {"a": ("-200",)}}),
        ({"a": np.where(EACH % 30, X, 999)}, {"missing_in": {"a": ("999",)}}),
        ({"a": np.where(Y == "yes", "paid", "unpaid")}, {"ignore": "a"}),
        ({"a": (Y == "yes") * 20 + X}, {"ignore": "a"}),
        ({"a": X**2 * 3 + 1, "y": X**2}, {"ignore": "a"}),
        ({"a": np.array(["0", "1", "2", "3+"])[EACH % 4]}, {"ignore": "a"}),
    ],
)
def test_a_remark_and_its_remedy(columns, keywords):
    data = dataset(**columns)
    assert [remark.remedy.keywords for remark in data.remarks] == [keywords]
    assert apply_remedy(data, data.remarks[0]).remarks == ()


def test_ordinary_tables_get_no_remarks():
    assert dataset(scale=EACH % 7 - 1, score=EACH % 100).remarks == ()
    assert load("resources/tables/penguins.csv").remarks == load("resources/tables/synthetic_houses.csv").remarks == ()


def test_a_sample_takes_the_same_keywords():
    data = load("sample:penguins", "Body_Mass_g", ignore=["sex"])
    assert (data.task, data.has_target.sum(), "sex" in data.features) == ("regression", 342, False)


@pytest.mark.parametrize(
    ("y", "task", "kind", "targets"),
    [
        (EACH % 40, "classification", "number", ("y",)),
        (X > 0, "classification", "number", ("y",)),
        (list(Y), "classification", "category", ("y",)),
        (pd.Series(Y, name="sold"), "classification", "category", ("sold",)),
        (pd.Series([None, *EACH[1:] % 2], dtype="Int64"), "classification", "number", ("y",)),
        (EACH % 2 + 0.0, "regression", "number", ("y",)),
        (X[:, None], "regression", "number", ("y",)),
        (np.column_stack([X, -X]), "regression", "number", ("y1", "y2")),
        (pd.DataFrame({"x1": X}), "regression", "number", ("x1_2",)),
    ],
)
def test_from_arrays(y, task, kind, targets):
    data = from_arrays(np.column_stack([EACH, X, 0 * X]), y)
    assert (data.task, data.targets, data.table[targets[0]].kind) == (task, targets, kind)
    assert data.features == ("x1", "x2", "x3")


def test_from_a_data_frame():
    frame = pd.DataFrame({"size": X, "name": [f"n{row}" for row in EACH], "flag": X > 0, 7: pd.Categorical(EACH % 2)})
    kinds = {column.name: column.kind for column in from_arrays(frame, Y).table.columns}
    assert kinds == {"size": "number", "name": "category", "flag": "category", "7": "category", "y": "category"}


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (X, Y[1:], "same number of rows"),
        ([[1], [np.inf]], [0, 1], "infinite"),
        ([], [], "a row"),
        (X, 0 * EACH, "one class"),
    ],
)
def test_bad_arrays(x, y, cause):
    with pytest.raises(Refusal, match=cause):
        from_arrays(x, y)


def test_arrays_need_no_heavy_imports():
    code = (
        "import sys; from nnbuilder.data import arrays, loading; loading.from_arrays([[1.], [2.]], ['a', 'b']);"
        "arrays.as_table([[1.]], {'x': 'number'}, ['']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "chardet", "python_calamine"} & set(loaded)


def test_free_text_that_was_the_target_is_left_out_again():
    data = load_text("a,b,name\n" + "".join(f"{n % 7},{n % 2},car {n // 2}\n" for n in range(200)), target="name")
    assert "free text" in with_target(data, "b").ignored["name"]


@pytest.mark.parametrize("count", [20, 21, 40, 41])
def test_any_number_of_postcodes_is_no_mix_of_numbers_and_words(count):
    data = load_text("zip,x,y\n" + "".join(f"0{1000 + row % count},{row % 7},{row % 3 % 2}\n" for row in range(200)))
    assert data.table["zip"].kind == "category" and not any("mixes" in remark.message for remark in data.remarks)
