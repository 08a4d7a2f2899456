"""Synthetic tables of values and names that are legal but far from usual."""

import numpy as np

from tests.ui.files import write_table

MARKUP = "<b>x</b>"
NAMES = [MARKUP, "=1+1", 'a"; import os', "two\nlines", "long " * 400 + "name", "R&D {0} %s \\ '''", "\u202eمرحبا 🙂"]
ROWS = 60


def _tables():
    random = np.random.default_rng(0)
    side = np.arange(ROWS) % 2
    a, b, c = np.round(random.normal(2.0 * side - 1, 0.3, (3, ROWS)), 3)
    label, words = np.array(["no", "yes"])[side], np.array(NAMES)
    return {
        "huge": {"a": a * 1e300, "b": b * 1e300, "y": label},
        "tiny": {"a": a * 1e-300, "b": b * 1e-300, "y": label},
        "huge and tiny": {"a": a * 1e300, "b": b * 1e-300, "c": c * 1e160, "y": label},
        "near the largest": {"a": a * 4e307, "b": np.abs(b) * 9e307, "y": label},
        "near the smallest": {"a": a * 1e-320, "b": b, "y": label},
        "huge target": {"a": a, "y": a * 1e300},
        "tiny target": {"a": a * 1e300, "b": b, "y": (a + b) * 1e-300},
        "far from zero": {"a": 1e15 + a * 4, "b": b, "y": label},
        "outliers": {"a": [*a[:-8], *(1e300 * a[-8:])], "b": [1e-300, -1e300, *b[2:]], "c": c, "y": label},
        "outlying target": {"a": a, "y": [*a[:-1], 1e300]},
        "infinite": {"a": ["inf", "-inf", "1e999", *a[3:]], "b": b, "y": label},
        "constant and missing": {"a": a, "same": [7] * ROWS, "none": [""] * ROWS, "one": [1, *[""] * 59], "y": label},
        "names": {NAMES[0]: a, NAMES[1]: b, NAMES[2]: c, NAMES[3]: a + b, NAMES[4]: words[np.arange(ROWS) % 7]}
        | {NAMES[5]: b + c, NAMES[6] + MARKUP: words[np.arange(ROWS) % 7]},
        "named values": {NAMES[4]: a, NAMES[3]: b, MARKUP: a + b},
    }


TABLES = _tables()


def write_extreme(name, folder):
    columns = TABLES[name]
    return write_table(folder / f"{name}.csv", list(columns), zip(*map(list, columns.values()), strict=True))
