"""What is worth pointing out about data that was read without trouble."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.cells import is_number, label_key, loose_key, may_be_missing, quoted
from nnbuilder.data.options import Origin, line_of, line_ranges, line_ranges_text
from nnbuilder.data.reader.encodings import ENCODINGS
from nnbuilder.data.reader.labels import grouped
from nnbuilder.data.table import Column, number_text
from nnbuilder.data.wild import tame_range
from nnbuilder.errors import Remedy

MOST_CELLS_EXAMINED = 300_000
MOST_OF_A_KIND = 3
NO_REMEDY = Remedy("", {})


@dataclass(frozen=True)
class Remark:
    """`loading.apply_remedy` carries out the remedy."""

    message: str
    remedy: Remedy = field(default=NO_REMEDY, compare=False)
    """Any other with no keywords removes the rows that have no target, which only the window needs to do."""


def find_remarks(
    features: Sequence[Column],
    targets: Sequence[Column],
    classify: bool,
    has_target: NDArray[np.bool_],
    origin: Origin | None,
) -> Iterator[Remark]:
    if lacking := int(np.count_nonzero(~has_target)):
        yield _lacking_target(lacking, targets, classify and origin is not None and origin.can_be_read_again)
    if origin:
        yield from _about_labels([*targets, *features], origin)
        yield from about_sheet(origin)
    count = min(len(has_target), max(300, MOST_CELLS_EXAMINED // (len(features) + 1)))
    some = np.random.default_rng(0).choice(len(has_target), count, replace=False)
    numbers = [column for column in (*features, *([] if classify else targets)) if column.kind == "number"]
    yield from (codes := list(_missing_codes(numbers, some)))
    coded = {pair for code in codes for pair in code.remedy.keywords["missing_in"].items()}
    wild = (remark for column in numbers if (remark := _wild_cell(column, origin)))
    yield from islice(
        (remark for remark in wild if coded.isdisjoint(remark.remedy.keywords["missing_in"].items())), MOST_OF_A_KIND
    )
    for column in features:
        numeric = sum(map(is_number, column.labels)) if len(column.labels) <= 40 else 0
        if 2 * numeric >= len(column.labels) > numeric and not (origin and column.name in origin.options.kinds):
            word = next(label for label in column.labels if not is_number(label))
            message = f"{quoted(column.name)} mixes numbers with words such as {quoted(word)}, so it is a category."
            yield Remark(message, leaving_out(column.name))
    some = some[has_target[some]]
    telling = [column.name for column in features if _gives_away(column, targets[0], classify, some)]
    # Where many columns each tell the answer, the task is simply easy.
    for name in telling if len(telling) <= min(MOST_OF_A_KIND, len(features) / 2) else ():
        message = f"{quoted(name)} alone gives the target away. Leave it out, unless it is known before the target is."
        yield Remark(message, leaving_out(name))
    if origin:
        yield from _about_file(origin, [*targets, *features])


def about_sheet(origin: Origin) -> Iterator[Remark]:
    """What a workbook holds that its rows do not show."""
    sheet = quoted(origin.detected.sheet or "")
    if origin.options.sheet is None and len(origin.sheets) > 1:
        other = origin.sheets[1]
        message = f"The workbook has {len(origin.sheets)} sheets; this is {sheet}."
        yield Remark(message, Remedy(f"Open {quoted(other)}", {"sheet": other}))
    if origin.hidden:
        ranges, count = line_ranges(origin.hidden), len(origin.hidden)
        rows = "1 hidden row, which was" if count == 1 else f"{count:,} hidden rows, which were"
        shown = line_ranges_text(ranges[:5]) + "…" * (len(ranges) > 5)
        skipping = origin.options.skipping("Leave them out" if count > 1 else "Leave it out", ranges)
        yield Remark(f"The sheet {sheet} has {rows} read too ({shown}).", skipping)
    if origin.uncalculated:
        yield Remark(uncalculated_text(origin))


def uncalculated_text(origin: Origin) -> str:
    count, first = len(origin.uncalculated), origin.uncalculated[0]
    cells = f"{first} holds a formula" if count == 1 else f"{count:,} cells, from {first} on, hold formulas"
    return (
        f"{cells} with no saved value, which counts as missing. To work out the values, open the workbook in a "
        f"spreadsheet program and save it."
    )


def keeping_labels(column: Column) -> Iterator[Remedy]:
    """The way to keep, as classes, the words that were read as missing cells."""
    asked = [word for word in column.notation.missing if column.kind != "number" or not may_be_missing(word)]
    words = tuple(word for word in column.blanked if word[0].isalpha() and word.lower() != "nan" and word not in asked)
    if words:
        yield Remedy(f"Keep {_listed(words)} as a class", {"label_in": {column.name: words}})


def _lacking_target(count: int, targets: Sequence[Column], can_keep: bool) -> Remark:
    spellings = dict.fromkeys(word for column in targets for word in column.blanked)
    rows = "1 row has no target and is" if count == 1 else f"{count:,} rows have no target and are"
    why = f": {_listed(spellings)} counts as missing" if spellings else ""
    keeping = next(keeping_labels(targets[0]), None) if can_keep else None
    return Remark(f"{rows} not used{why}.", keeping or Remedy("Remove these rows", {}))


def _about_labels(columns: Sequence[Column], origin: Origin) -> Iterator[Remark]:
    options = origin.options
    chosen = {label_key(name) for name in (*options.spelling, *options.label_in)}
    categories = (column for column in columns if column.kind == "category" and label_key(column.name) not in chosen)
    for remark in islice((remark for column in categories for remark in _about_spellings(column)), 3 * MOST_OF_A_KIND):
        yield remark if origin.can_be_read_again else Remark(remark.message)


def _about_spellings(column: Column) -> Iterator[Remark]:
    name = quoted(column.name)
    if column.respelled:
        spelling, more = column.respelled[0], len(column.respelled) - 1
        label = next((label for label in column.labels if loose_key(label) == loose_key(spelling)), None)
        if label is not None:
            others = f" So {'is 1 more spelling' if more == 1 else f'are {more:,} more'} of its labels." * bool(more)
            message = f"In {name}, {quoted(spelling)} is read as {quoted(label)}.{others}"
            yield Remark(message, Remedy("Keep them apart", {"spelling": {column.name: "exact"}}))
    for group in (group for group in grouped(column.labels, "loose") if len(group) > 1):
        how = "in letter case" if len(set(map(label_key, group))) == 1 else "in how they are written"
        how = "by a final dot" if len({label.removesuffix(".") for label in group}) == 1 else how
        message = f"In {name}, {_listed(group, 'and')} differ only {how}, and are read as different labels."
        yield Remark(message, Remedy("Make them one", {"spelling": {column.name: "loose"}}))
        break
    for word in column.notation.labels[:1]:
        remedy = Remedy(f"Treat {quoted(word)} as missing", {"missing_in": {column.name: (word,)}})
        yield Remark(f"In {name}, {quoted(word)} is read as a label, since the others are codes of places.", remedy)


def _about_file(origin: Origin, columns: Sequence[Column]) -> Iterator[Remark]:
    if origin.described:
        lines = line_ranges_text(line_ranges(origin.described))
        start = f"Line {lines} describes" if len(origin.described) == 1 else f"Lines {lines} describe"
        yield Remark(f"{start} the columns, so the data starts below.")
    encoding = origin.detected.encoding
    if encoding and origin.options.encoding is None and not encoding.startswith("utf"):
        texts = (text for column in columns for text in (column.name, *column.labels[:200]) if not text.isascii())
        example = next((f", as in {quoted(text)}" for text in texts), "")
        script = ENCODINGS.get(encoding, "not Unicode")
        yield Remark(f"The file was read as {encoding} ({script}){example}. If that is wrong, name its encoding.")


def _listed(words: Iterable[str], joint: str = "or") -> str:
    *first, last = map(quoted, islice(words, 5))
    return f"{', '.join(first)} {joint} {last}" if first else last


def leaving_out(name: str) -> Remedy:
    return Remedy(f"Leave out {quoted(name)}", {"ignore": name})


def _wild_cell(column: Column, origin: Origin | None) -> Remark | None:
    if (tame := tame_range(column.values)) is None:
        return None
    rows = np.flatnonzero((column.values < tame[0]) | (column.values > tame[1]))
    row, has_lines = int(rows[0]), origin is not None and sum(map(len, origin.lines)) == len(column.values)
    where = f"Line {line_of(row, origin.lines)}" if origin and has_lines else f"Row {row + 1:,}"
    cell, more = column.text(row), f" So do {len(rows) - 1:,} more." * (len(rows) > 1)
    return Remark(
        f"{where} has {cell} in {quoted(column.name)}, which lies far from the rest ({tame[0]:.6g} to {tame[1]:.6g})."
        f"{more.replace('do 1 more', 'does one more')} Training holds such cells close to the rest.",
        Remedy(f"Treat {cell} as missing", {"missing_in": {column.name: (cell,)}}),
    )


def _missing_codes(columns: Sequence[Column], rows: NDArray[np.intp]) -> Iterator[Remark]:
    found: dict[str, list[str]] = {}
    for column in columns:
        if code := _likely_code(column.values[rows]):
            found.setdefault(code, []).append(column.name)
    for code, names in list(found.items())[:MOST_OF_A_KIND]:
        where = quoted(names[0]) if len(names) == 1 else f"{len(names)} columns, such as {quoted(names[0])}"
        message = f"{code} stands apart from the other values in {where}, and may be a code for a missing cell."
        yield Remark(message, Remedy(f"Treat {code} as missing", {"missing_in": dict.fromkeys(names, (code,))}))


def _likely_code(values: NDArray[np.float64]) -> str | None:
    """A round or all-nines extreme that recurs, far from the other values or on the other side of zero."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) < 5:
        return None
    for end, inner, far in [(0, 1, -1), (-1, -2, 0)]:
        code, gap = number_text(levels[end]), abs(float(levels[end]) - float(levels[inner]))
        spread = abs(float(levels[far]) - float(levels[inner]))
        nines = re.fullmatch(r"-9+(\.9+)?|99+(\.9+)?", code)
        if counts[end] < (1 if nines and len(code) > 2 else 3) or not (nines or re.fullmatch(r"-(1|\d0+)", code)):
            continue
        # In a scale such as -1, 0, 1, 2 the lowest step is nothing special.
        lone_negative = levels[end] < 0 <= levels[inner] and (gap > 1 or len(levels) > 20)
        if gap > spread or lone_negative:
            return code
    return None


def _gives_away(column: Column, target: Column, classify: bool, rows: NDArray[np.intp]) -> bool:
    x, y = column.values[rows], target.values[rows]
    if column.kind == "number":
        x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if len(x) < max(30, len(rows) / 2):
        return False
    levels, x = np.unique(x, return_inverse=True)
    classes, y = np.unique(y, return_inverse=True)
    if min(len(levels), len(classes)) < 2:
        return False
    if not classify and column.kind == "number":
        return bool(abs(np.corrcoef(x, y)[0, 1]) > 0.9995)
    if len(levels) <= len(x) / 10:
        pairs, counts = np.unique(x * len(classes) + y, return_counts=True)
        commonest = np.zeros(len(levels))
        np.maximum.at(commonest, pairs // len(classes), counts)
        return bool(len(x) - commonest.sum() <= 0.01 * (len(y) - np.bincount(y).max()))
    # Sorted by the column, each class comes in one run.
    return column.kind == "number" and int(np.count_nonzero(np.diff(y[np.argsort(x, kind="stable")]))) < len(classes)
