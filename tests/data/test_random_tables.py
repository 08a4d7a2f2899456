"""Seeded tables with columns of every sort and of few to many values. Each is refused, or else trained."""

from contextlib import suppress

import numpy as np
import pytest

import nnbuilder
from nnbuilder.data.loading import load_text
from nnbuilder.data.roles import with_kind

NAMES = ["zip", "id", "date", "year", "a", "b", "patient_id", "class", "month", "size"]
FORMS = ["{}", "0{}", "{}.5", "c{}", "{}%", "{} km", "1e{}", "20240{}", "{}+", "2{:03}-03-01"]


def random_cells(rng, rows):
    form, numbers = rng.choice(FORMS), rng.integers(rng.choice([1, 2, 3, 10, 19, 21, 30, 41, 100, 250]), size=rows)
    cells = [form.format(number) for number in (np.sort(numbers) if rng.random() < 0.2 else numbers)]
    for odd in rng.choice(["", "NA", "3+", "-999", "none"], rng.choice([0, 0, 0, 1, 5])):
        cells[rng.integers(rows)] = odd
    return cells


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_table_is_refused_or_trained(seed):
    rng, trained = np.random.default_rng(seed), 0
    for _ in range(40):
        rows, names = rng.choice([5, 25, 80, 300]), rng.choice(NAMES, 4, replace=False).tolist()
        lines = [names, *zip(*(random_cells(rng, rows) for _ in names), strict=True)]
        with suppress(nnbuilder.Refusal):
            data = load_text("\n".join(map(",".join, lines)))
            if rng.random() < 0.5:
                data = with_kind(data, names[0], str(rng.choice(["date", "category", "number"])))
            assert all(remark.message for remark in data.remarks)
            assert nnbuilder.train(data, hidden=(2,), epochs=1).network.is_finite
            trained += 1
    assert trained >= 5
