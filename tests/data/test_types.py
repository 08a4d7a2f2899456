"""What a column holds: codes, counts, measures and dates."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from nnbuilder.data.dates import seconds_of
from nnbuilder.data.loading import from_arrays, load_text
from nnbuilder.data.roles import with_kind, with_role
from nnbuilder.errors import Refusal

RNG = np.random.default_rng(0)
EACH = np.arange(60)
X = RNG.normal(size=60).round(2)
DAYS = [datetime(2023, 12, 20, tzinfo=UTC) + timedelta(days=3 * row) for row in range(60)]


def dataset(y=EACH % 2, **columns):
    return load_text(pd.DataFrame({**columns, "x": X, "y": y}).to_csv(index=False))


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("area", ["01890", "60321", "20456"], "category"),
        ("Zip Code", ["10001", "60321", "20456"], "category"),
        ("month", ["01", "02", "11"], "number"),
        ("start time", ["0930", "1200", "1745"], "number"),
        ("bearing", [f"{row * 6:03}" for row in EACH], "number"),
        ("price", ["2.50", "3.10", "4.00"], "number"),
        ("class", ["5th", "6th", "7th"], "category"),
        ("room", ["3B", "4B", "5B"], "category"),
        ("size", ["5 kg", "300 g", "2 kg"], "category"),
        ("views", ["5k", "7k", "500"], "category"),
        ("when", ["45000", "45310", "44100"], "date"),
        ("pay when hired", ["45000", "45310", "44100"], "number"),
        ("weight", ["45000", "45310", "44100"], "number"),
        ("amount", ["20240301", "20240302", "20240415"], "number"),
    ],
)
def test_kinds(name, cells, kind):
    assert dataset(**{name: np.resize(cells, 60)}).table[name].kind == kind


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["6235 km", "12,500 km", "0.5 KM"], [6235, 12500, 0.5]),
        (["5kg", "7.5kg", "0"], [5, 7.5, 0]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["-3 °C", "21,5 °C", "-"], [-3, 21.5, np.nan]),
        (["74 bhp", "88.5 bhp", "null bhp"], [74, 88.5, np.nan]),
        (["900 sq ft", "1200 sq ft", "50 sq ft"], [900, 1200, 50]),
    ],
)
def test_numbers_that_share_a_unit(cells, values):
    np.testing.assert_array_equal(dataset(a=cells * 20).table["a"].values[:3], values)


def test_a_target_with_a_unit_is_a_value():
    assert dataset(y=["1 kg", "2 kg", "3 kg"] * 20).task == "regression"


@pytest.mark.parametrize(
    ("name", "values", "is_left_out"),
    [
        ("", RNG.choice(500, 60, replace=False), True),
        ("Unnamed: 0", RNG.choice(500, 60, replace=False), True),
        ("plant", RNG.permutation(60), True),
        ("plant", np.delete(np.arange(1, 63), [7, 30]), True),
        ("plant", RNG.choice(500, 60, replace=False), False),
    ],
)
def test_an_index(name, values, is_left_out):
    assert (dataset(**{name: values}).features == ("x",)) == is_left_out


def test_a_counting_first_column_stays_if_it_is_the_only_input():
    assert load_text("week,a,y\n" + "".join(f"{row},{row % 3},{row / 2}\n" for row in range(1, 9))).features == ("a",)
    assert load_text("week,y\n" + "".join(f"{row},{row / 2}\n" for row in range(1, 9))).features == ("week",)


@pytest.mark.parametrize(
    "write",
    [
        *(lambda day, form=form: day.strftime(form) for form in ["%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y"]),
        *(lambda day, form=form: day.strftime(form) for form in ["%a, %d %b %Y", "%B %d, %Y", "%Y-%m-%d 12:00 AM"]),
        lambda day: day.strftime("%Y-%m-%dT02:00:00+02:00"),
        lambda day: (day.date() - datetime(1899, 12, 30).date()).days,
        lambda day: int(day.timestamp()),
        lambda day: day.strftime("%d/%m/%Y" if day.day % 2 else "%Y-%m-%d"),
        lambda day: day.strftime("%d/%m/%Y") if day.day % 2 else (day.date() - datetime(1899, 12, 30).date()).days,
    ],
)
def test_dates_in_any_form(write):
    data = dataset(order_date=[write(day) for day in DAYS])
    assert data.left_out == {"order_date": "dates"}
    assert seconds_of(data.table["order_date"]).tolist() == [day.timestamp() for day in DAYS]
    assert with_role(data, "order_date", True).table["order_date"].kind == "date"


def test_a_frames_dates_stay_dates():
    data = from_arrays(pd.DataFrame({"on": pd.date_range("2024-01-01", periods=60), "x": X}), EACH % 2)
    assert (data.table["on"].kind, data.features) == ("date", ("on", "x"))


def test_words_cannot_be_made_dates():
    with pytest.raises(Refusal, match="does not hold dates"):
        with_kind(dataset(a=["red", "blue"] * 30), "a", "date")
