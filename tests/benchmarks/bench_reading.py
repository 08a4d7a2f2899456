"""Reading large files, against pandas: time, and for CSV the peak memory and the longest hold of the GIL."""

import subprocess
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import pandas as pd
import xlwt
from scipy.io.arff import loadarff

from nnbuilder.data.loading import load
from tests.benchmarks.timing import interleaved, print_table

# Both sides import the same things first, so that the difference is what reading takes.
MEMORY_SCRIPT = """
import re, sys, pandas, chardet
from nnbuilder.data.loading import load
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
(load if sys.argv[1] == "ours" else pandas.read_csv)(sys.argv[2])
print((peak() - before) / 1024)
"""


def tables():
    """Each table's title, a tenth of its rows, and its size."""
    rng = np.random.default_rng(1)
    numbers = pd.DataFrame(rng.normal(size=(100_000, 9)).round(6), columns=list("abcdefghi"))
    yield "1,000,000 × 10, numbers", numbers.assign(label=rng.integers(0, 2, len(numbers)))
    words = {name: rng.choice(["north", "south", "east", "west"], len(numbers)) for name in ("h", "i", "label")}
    yield "1,000,000 × 10, text and gaps", numbers.mask(rng.random(numbers.shape) < 0.02).assign(**words)
    pixels = rng.integers(0, 256, (6_000, 784)) * (rng.random((6_000, 784)) < 0.2)
    yield "60,000 × 785", pd.DataFrame(pixels).add_prefix("pixel").assign(label=rng.integers(0, 10, len(pixels)))


def peak_megabytes(side, path):
    return float(subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT, side, path]))


def longest_wait(path):
    """The longest that another thread waits for its turn while the file is read."""
    reader = threading.Thread(target=load, args=[path])
    reader.start()
    longest, last = 0, perf_counter()
    while reader.is_alive():
        sleep(0.001)
        longest, last = max(longest, perf_counter() - last), perf_counter()
    return longest


def measure(title, path):
    ours, peer = interleaved(lambda: load(path), lambda: pd.read_csv(path), rounds=3)
    yield f"{title}: time", f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f}×"
    if sys.platform == "linux":
        ours, peer = peak_megabytes("ours", path), peak_megabytes("pandas", path)
        yield f"{title}: peak memory", f"{ours:.0f} MB", f"{peer:.0f} MB", f"{ours / peer:.2f}×"
    yield f"{title}: longest wait", f"{1000 * longest_wait(path):.0f} ms", "", ""


def write_arff(table, path):
    attributes = "".join(f"@attribute {name} real\n" for name in table)
    path.write_text(f"@relation table\n{attributes}@data\n{table.to_csv(index=False, header=False)}")


def write_xls(table, path):
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, cells in enumerate([list(table), *table.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def other_formats(folder):
    to_csv, to_json = partial(pd.DataFrame.to_csv, index=False), partial(pd.DataFrame.to_json, orient="records")
    to_excel, read_excel = partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")
    formats = [
        *((f".csv.{ending}", 100_000, to_csv, pd.read_csv) for ending in ("gz", "bz2", "xz", "zip")),
        (".json", 100_000, to_json, pd.read_json),
        (".parquet", 100_000, pd.DataFrame.to_parquet, pd.read_parquet),
        (".arff", 100_000, write_arff, loadarff),
        (".xlsx", 50_000, to_excel, read_excel),
        (".xls", 50_000, write_xls, read_excel),
        (".ods", 5_000, to_excel, read_excel),
    ]
    _, table = next(tables())
    for ending, rows, write, read in formats:
        write(table[:rows], path := Path(folder, f"table{ending}"))
        ours, peer = interleaved(partial(load, path), partial(read, path), rounds=3)
        yield f"{ending}, {rows:,} × 10", f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f}×"


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for title, tenth in tables():
            header, body = tenth.to_csv(index=False).split("\n", 1)
            path.write_text(header + "\n" + body * 10)
            rows += measure(title, path)
        print_table("Reading a CSV file", ["What", "nnbuilder", "pandas", "Ratio"], rows)
        print_table("Other formats", ["File", "nnbuilder", "pandas, or SciPy for ARFF", "Ratio"], other_formats(folder))


if __name__ == "__main__":
    main()
