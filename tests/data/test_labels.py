"""Labels are never erased or merged without a word."""

import pytest

from nnbuilder.data.loading import apply_remedy, load_text
from nnbuilder.errors import Refusal


def table(labels, name="y", x=None):
    x = x or [f"{row * 37 % 101 / 10}" for row in range(len(labels))]
    return f"x,{name}\n" + "".join(f"{cell},{label}\n" for cell, label in zip(x, labels, strict=True))


def remark_with(data, words):
    (remark,) = [remark for remark in data.remarks if words in remark.message]
    return remark


def test_a_word_is_missing_in_its_own_column_only():
    data = load_text(table(["None", "Mild", "-"] * 4, x=["None", "-", *"1234567890"]))
    assert (data.classes, data.table["x"].is_missing.sum()) == (("-", "Mild", "None"), 2)


def test_the_remedy_for_a_code_leaves_the_class_of_that_name():
    data = load_text(table([-1, 1] * 40, x=[-1 if row % 9 == 0 else 50 + row * 7 % 41 for row in range(80)]))
    mended = apply_remedy(data, remark_with(data, "-1 stands apart"))
    assert (mended.classes, mended.has_target.all(), mended.table["x"].is_missing.sum()) == (("-1", "1"), True, 9)


@pytest.mark.parametrize("option", [{"X": 99}, {"x": ["99.0"]}, "x=99", ["x=99"]])
def test_missing_in_one_column(option):
    data = load_text("x,z,y\n99,99,a\n3,4,b\n5,1,a\n", missing_in=option)
    assert [data.table[name].text(0) for name in "xz"] == ["", "99"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [({"missing_in": "99"}, "height=99"), ({"missing_in": "q=1"}, 'no column "q"'), ({"spelling": "y=odd"}, "exact")],
)
def test_a_bad_option_for_a_column(keywords, cause):
    with pytest.raises(Refusal, match=cause):
        load_text(table("abab"), **keywords)


def test_names_and_values_may_hold_equals_signs():
    data = load_text("k=1,band,y\n9,<=5,a\n3,=7,b\n5,x,a\n", missing_in=["k=1=9", "band=<=5", "band==7"])
    assert [data.table[name].is_missing.sum() for name in data.table.names] == [1, 2, 0]


def test_na_among_regions_is_kept_and_can_be_dropped():
    data = load_text(table(["NA", "EU", "APAC"] * 4))
    assert data.classes == ("APAC", "EU", "NA")
    assert apply_remedy(data, remark_with(data, '"NA" is read as a label')).classes == ("APAC", "EU")


def test_rows_with_no_target_name_the_spelling_which_can_be_kept():
    data = load_text(table(["NA", "yes", "no"] * 4))
    assert data.classes == ("no", "yes")
    assert apply_remedy(data, remark_with(data, '"NA" counts as missing')).classes == ("NA", "no", "yes")
    data = load_text(table(["0", "1", "None"] * 4))
    assert apply_remedy(data, remark_with(data, '"None" counts as missing')).classes == ("0", "1", "None")
    assert remark_with(load_text(table([row * 1.5 for row in range(300)] + ["N/A"])), '"N/A" counts as missing')


@pytest.mark.parametrize(
    ("labels", "classes", "other_way"),
    [
        (["Male", "male", "male", "female"] * 5, "female male", "female Male male"),
        (["Yes", "yes", "yes", "No", "no", "no"] * 5, "no yes", "No no Yes yes"),
        (["BB", "Bb", "Bb", "bb", "AA"] * 5, "AA BB Bb bb", "AA Bb"),
        (["BB"] * 20 + ["Bb"] * 21 + ["bb", "AA"], "AA BB Bb bb", "AA Bb"),
        (["Q"] * 18 + ["q"] * 2 + ["S"] * 9, "Q S", "Q q S"),
        (["Q"] * 17 + ["q"] * 3 + ["S"] * 9, "Q q S", "Q S"),
        (["1", "01", "2"] * 9, "1 2", "01 1 2"),
        (["1", "2"] * 200 + ["01"], "1 2", "01 1 2"),
        (["0.5", "0.50", "2"] * 9, "0.5 2", "0.5 0.50 2"),
        ([">50K", ">50K", ">50K.", "<=50K"] * 5, "<=50K >50K >50K.", "<=50K >50K"),
    ],
)
def test_the_user_is_told_of_spellings_and_can_choose(labels, classes, other_way):
    data = load_text(table(labels))
    assert data.classes == tuple(classes.split())
    chosen = apply_remedy(data, remark_with(data, 'In "y"'))
    assert chosen.classes == tuple(other_way.split())
    assert not [remark for remark in chosen.remarks if 'In "y"' in remark.message]


@pytest.mark.parametrize(
    ("classes", "task"),
    [
        (("01234", "20456"), None),
        (("01", "02", "03"), None),
        (("3.1", "3.10", "3.9"), None),
        (("3.10", "3.11"), None),
        (("1.50", "2.25", "3.10"), "classification"),
    ],
)
def test_a_label_keeps_its_spelling(classes, task):
    assert load_text(table(classes * 10), task=task).classes == classes


def test_a_leading_zero_far_down_a_sorted_file():
    assert load_text(table(["90876"] * 300 + ["01234"] * 9)).classes == ("01234", "90876")
