"""What the benchmarks share: interleaved medians, and a Markdown table."""

from statistics import median
from time import perf_counter


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def interleaved(*sides, rounds=5):
    """The median seconds of each side. Sides take turns, so that a noisy machine slows them alike."""
    times = [[seconds(side) for side in sides] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header)]:
        print("| " + " | ".join(row) + " |")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
