"""From a file to a typed table: the steps that every source goes through."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import BinaryIO, TypeVar

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from nnbuilder import files, limits
from nnbuilder.data import cells
from nnbuilder.data.dates import with_numbered_dates
from nnbuilder.data.options import Ambiguity, Origin, ReadOptions, for_columns
from nnbuilder.data.reader.bad_rows import BadRow, Examined, ambiguity, ragged_rows
from nnbuilder.data.reader.blocks import Body, Splitter
from nnbuilder.data.reader.columns import as_labels, as_numbers, keeping_places, with_mark, with_missing, without_codes
from nnbuilder.data.reader.decode import Text, survey
from nnbuilder.data.reader.echo import Echo
from nnbuilder.data.reader.layout import COLUMNS, FileLayout, find_layout
from nnbuilder.data.reader.number_codes import FEW_VALUES, may_be_codes, may_hide_zeros, odd_spellings
from nnbuilder.data.reader.sources.archives import unpacked
from nnbuilder.data.reader.sources.converted import Converted
from nnbuilder.data.reader.sources.detection import converted, with_random_access
from nnbuilder.data.reader.sources.workbooks import other_sheets
from nnbuilder.data.reader.text_column import TextColumn
from nnbuilder.data.table import PLAIN, Column, Kind, Notation, Notations, Table, find_names, name_key, unique_names
from nnbuilder.errors import Progress, Refusal

Value = TypeVar("Value")


@dataclass(frozen=True)
class Purpose:
    """What the caller already knows about the columns."""

    unused: Collection[str] = ()
    """Columns in which a stray word does no harm."""
    targets: Collection[str] = ()
    """With none, the target is the last column."""
    is_for_classes: bool = False
    inputs: Mapping[str, Kind] | None = None
    """When predicting, the only columns to read."""
    missing: Sequence[str] = cells.MISSING
    notations: Notations = field(default_factory=dict)
    """How the inputs were written in training."""

    @property
    def most_columns(self) -> limits.Limit:
        if self.inputs is not None:
            return COLUMNS
        spare = len(self.unused) + max(1, len(self.targets))
        return limits.Limit(limits.NEURONS.most + spare, f"columns ({limits.NEURONS.most:,} of them inputs) in a table")


@dataclass(frozen=True)
class Reading:
    table: Table
    origin: Origin
    echo: Echo
    """Holds the rows only when predicting."""
    roles: Mapping[str, str]
    """The columns that the file itself calls "target" or "unused"."""
    odd_rows: Sequence[BadRow]
    """When predicting, the rows that look like totals or rules. In training they are refused."""


@contextmanager
def opened(path: files.PathLike) -> Iterator[BinaryIO]:
    """A file's unpacked bytes, which can be read more than once, even if it is a pipe."""
    with files.reading(path) as file, unpacked(file if file.seekable() else with_random_access(file)) as inner:
        yield inner


@contextmanager
def naming_sheet(sheet: str | None, sheets: Sequence[str], options: ReadOptions) -> Iterator[None]:
    """Let a refusal say which sheet it is about, and offer the others."""
    try:
        yield
    except Refusal as refusal:
        if sheet is not None:
            refusal.cause = f"In the sheet {cells.quoted(sheet)}: {refusal.cause}"
            refusal.remedies += tuple(other_sheets([name for name in sheets if name != sheet], options))
        raise


def read_table(file: BinaryIO, options: ReadOptions, purpose: Purpose, progress: Progress) -> Reading:
    source = converted(file, options, purpose.inputs or purpose.targets, purpose.most_columns, _part(progress, 0, 0.7))
    if source:
        progress = _part(progress, 0.7, 1)
        text = survey(source.text, replace(options, encoding="utf-8"), progress)
        text = replace(text, options=options, decimal=source.decimal or options.decimal)
    else:
        text = replace(survey(file, options, progress), decimal=options.decimal)
    known = source or Converted(file)
    with naming_sheet(known.sheet, known.sheets, options):
        separator = source.separator if source else options.separator
        layout = find_layout(text, purpose.inputs or (), separator, purpose.most_columns, known.names)
        limits.CELLS.check((text.most_lines - layout.first_line - 3) * layout.needed)
        reader = _Reader(text, layout, purpose, known.kinds or layout.kinds)
        reading = reader.read(progress)
    detected = replace(options, header=None if known.names else layout.header is not None, decimal=reader.mark)
    if source:
        detected = replace(detected, sheet=source.sheet)
    else:
        detected = replace(detected, separator=layout.separator, encoding=text.encoding)
    hidden = tuple(line for line in known.hidden if line >= layout.first_line and not options.skips(line, line))
    origin = replace(reading.origin, detected=detected, sheets=known.sheets)
    progress(1)
    return replace(reading, origin=replace(origin, hidden=hidden, uncalculated=known.uncalculated))


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)


class _Reader:
    def __init__(self, text: Text, layout: FileLayout, purpose: Purpose, declared: Mapping[int, Kind]) -> None:
        self.text, self.layout, self.purpose, self.options = text, layout, purpose, text.options
        self.declared, self.is_training = declared, purpose.inputs is None
        self.points_are_decimal = layout.separator == ","
        self.missing = dict.fromkeys(map(cells.trim, ("", *purpose.missing, *self.options.missing)))
        self.head = [set(column) - self.missing.keys() for column in zip(*layout.head, strict=True)]
        self.marks = self._marks_in_head()
        """The decimal marks that the table's number columns prove."""
        self.mark = text.decimal or ("," if self.marks == {","} else ".")
        self.is_mark_usual = all(notation.decimal in (None, self.mark) for notation in purpose.notations.values())

    def read(self, progress: Progress) -> Reading:
        body, names, kinds = self._split(progress)
        texts = {index: replace(body.spelled[index], name=names[index]) for index in names if index in body.spelled}
        notations = self._notations(names, body, texts)
        wanted = {index: name for index, name in names.items() if self.is_training or index in kinds}
        free = wanted.keys() - kinds.keys()
        for index in wanted.keys() & texts.keys():
            texts[index], kinds[index] = self._judged(texts[index], kinds.get(index), notations[index])
        marks = self._column_marks({index: texts.get(index) for index in wanted}, kinds, notations)

        roles = {names[index]: role for index, role in self.layout.roles.items() if index in names}
        unused = set(map(name_key, [*self.purpose.unused, *(name for name in roles if roles[name] == "unused")]))
        spelling = _by_place(self.options.spelling, names)
        strays: dict[str, NDArray[np.intp]] = {}
        columns, undecided = [], []
        for index, name in wanted.items():
            notation = notations[index]
            if index not in texts:
                column = self._plain_column(name, index, body, notation)
            elif kinds[index] != "number":
                column = self._labels(texts[index], kinds[index], notation, spelling.get(index))
            else:
                column, rows = as_numbers(texts[index], marks[index] or ".", self.missing, notation)
                if name_key(name) in unused and (len(rows) or not marks[index]):
                    column = self._labels(texts[index], "text", notation, None)
                else:
                    strays |= {name: rows} if len(rows) else {}
                    undecided += [] if marks[index] else [texts[index]]
            if self.is_training and column.kind == "number" and name not in strays:
                column = self._with_tables_mark(column)
                column = with_numbered_dates(column) if index in free else column
            columns.append(column)

        examined = Examined(columns, {text.name: text for text in texts.values()}, strays, body.lines)
        self._refuse_oddities(examined, body)
        if undecided:
            raise self._which_mark(undecided[0], examined)
        odd_rows = []
        if self.purpose.inputs is not None:
            whole = replace(examined, columns=list(_in_order(examined, names, body)))
            odd_rows = sorted([*whole.rules(), *whole.totals()], key=lambda row: row.line)
            read, found = {column.name: column for column in columns}, find_names(self.purpose.inputs, names.values())
            columns = [replace(read[found[name]], name=name) for name in self.purpose.inputs]
        header = self.layout.header or [""] * self.layout.width
        echo = Echo(tuple(header[index] or name for index, name in names.items()), tuple(names), body.blocks)
        origin = Origin(None, self.options, self.options, lines=body.lines, described=self.layout.described)
        return Reading(Table(tuple(columns), tuple(self.missing)), origin, echo, roles, odd_rows)

    def _judged(self, text: TextColumn, kind: Kind | None, notation: Notation) -> tuple[TextColumn, Kind]:
        """With its unit and its kind. New rows have the unit of the training rows."""
        absent = set(notation.absent(self.missing))
        if kind in ("number", None):
            text = text.with_unit(absent) if self.is_training else replace(text, unit=notation.unit)
        return text, kind or text.kind(absent)

    def _column_marks(
        self, wanted: Mapping[int, TextColumn | None], kinds: Mapping[int, Kind], notations: Mapping[int, Notation]
    ) -> dict[int, str | None]:
        """The marks of the number columns that were read as text. Training's hold unless some column shows another."""
        numbers = {index: text for index, text in wanted.items() if text and kinds[index] == "number"}
        shown = {index: text.proven_mark for index, text in numbers.items() if text.proven_mark}
        self.marks |= {mark for mark in shown.values() if mark}
        shown |= {index: self.mark for index, text in wanted.items() if text is None and self._shows_mark(index)}
        is_as_trained = all(notations[index].decimal in (mark, None) for index, mark in shown.items())
        return {i: self._mark_for(text, notations[i].decimal if is_as_trained else None) for i, text in numbers.items()}

    def _with_tables_mark(self, column: Column) -> Column:
        """Whole numbers show no mark, so those of new rows will go by the table's."""
        marks = {self.text.decimal} if self.text.decimal else self.marks
        if column.notation.decimal or len(marks) != 1:
            return column
        return replace(column, notation=with_mark(column.notation, min(marks)))

    def _labels(self, text: TextColumn, kind: Kind, notation: Notation, spelling: str | None) -> Column:
        if self.is_training and kind == "category" and "NA" not in self.options.missing:
            notation = keeping_places(text, self.missing, notation)
        # A model matches labels for itself, so new rows keep theirs as they are.
        return as_labels(text, kind, self.missing, notation, spelling if self.is_training else "exact")

    def _plain_column(self, name: str, index: int, body: Body, notation: Notation) -> Column:
        head = self.head[index] if self.head else set()
        blanked = tuple(sorted(body.blanked.get(index, set()) - {""}))
        column = Column(name, "number", body.numbers[index], blanked=blanked, respelled=odd_spellings(head, self.mark))
        return without_codes(
            column, self.missing, with_mark(notation, self.mark) if self._shows_mark(index) else notation
        )

    def _shows_mark(self, index: int) -> bool:
        return bool(self.head) and self.mark in "".join(self.head[index])

    def _notations(self, names: Mapping[int, str], body: Body, texts: Mapping[int, TextColumn]) -> dict[int, Notation]:
        """From training and from the options. What is asked to be missing is so in any spelling that the file has."""
        trained = {name: self.purpose.notations.get(name, PLAIN) for name in self.purpose.inputs or ()}
        notations = dict.fromkeys(names, PLAIN) | _by_place(trained, names)
        for index, kept in _by_place(for_columns(self.options.label_in, names.values()), names).items():
            notations[index] = structs.replace(notations[index], labels=(*notations[index].labels, *kept))
        for index, own in _by_place(for_columns(self.options.missing_in, names.values()), names).items():
            notations[index] = with_missing(notations[index], own)
        if self.is_training:
            asked = [code for code in self.missing if code not in cells.MISSING]
            found = body.code_spellings.union(*(text.spellings_of(asked) for text in texts.values()))
            self.missing |= dict.fromkeys(sorted(found))
            for index, text in texts.items():
                notations[index] = with_missing(notations[index], text.spellings_of(notations[index].missing))
        return notations

    def _marks_in_head(self) -> set[str]:
        marked = ([cell for cell in column if "." in cell or "," in cell][:20] for column in self.head)
        columns = (TextColumn.of("", some) for some in marked if some)
        return {column.proven_mark for column in columns if column.proven_mark and column.is_number.mean() > 0.5}

    def _split(self, progress: Progress) -> tuple[Body, dict[int, str], dict[int, Kind]]:
        """Read plain numbers as numbers and all else as text, going again if the head was misleading."""
        names = self._names(empty=[index for index, column in enumerate(self.head) if not column])
        wanted = set(map(name_key, self.purpose.targets))
        targets = [index for index, name in names.items() if name_key(name) in wanted] if wanted else list(names)[-1:]
        as_text = {index for index, column in enumerate(self.head) if not self._is_plain(column, names.get(index, ""))}
        # As text, a 01 shows among the 1s even far below the head. That would slow a large table by a fifth or more.
        is_small = self.is_training and self.head and self.text.most_lines * self.layout.width <= 4_000_000
        may_be_classes = is_small and all(len(self.head[index]) <= FEW_VALUES for index in targets)
        as_text |= set(targets) if self.purpose.is_for_classes or may_be_classes else set()
        if self.layout.header:
            as_text |= {index for index, kind in self._forced_kinds(names).items() if kind != "number"}
        start = 0.0
        while True:
            end = start + 0.8 * (1 - start)
            splitter = Splitter(self.text, self.layout, self.mark, as_text, self.missing, targets * self.is_training)
            body = splitter.read(_part(progress, start, end), keep_blocks=not self.is_training)
            if not body.rows and not body.ragged:
                raise Refusal(f"The table has a header on line {self.layout.first_line - 1}, but no rows.")
            names = self._names(empty=[index for index in range(self.layout.width) if self._is_empty(body, index)])
            kinds = self._forced_kinds(names)
            again = body.not_numbers | {index for index, kind in kinds.items() if kind != "number"}
            if not self.is_training:
                again &= kinds.keys() | set(list(names)[:1])  # The first column may say "Total".
            elif self.head:
                again |= {index for index, values in body.numbers.items() if may_hide_zeros(self.head[index], values)}
            if self._comma_came_late(body):
                again = set(range(self.layout.width))
            if again <= as_text:
                return body, names, kinds
            as_text, start = as_text | again, end
            del body

    def _is_plain(self, head: Collection[str], name: str) -> bool:
        is_whole = (digits := "".join(head)).isascii() and digits.isdigit()
        if not is_whole and not all(cells.is_plain_number(cell, self.mark) for cell in head):
            return False
        if self.is_training and may_be_codes(name, head):
            return False
        trusted = self.text.decimal or self.marks == {self.mark} or (self.mark == "." and self.points_are_decimal)
        if self.is_mark_usual and (trusted or (not self.marks and self.layout.separator != ";")):
            return True
        column = TextColumn.of("", head)
        return bool(column.proven_mark) or not column.two_way.any()

    def _comma_came_late(self, body: Body) -> bool:
        """Whether decimal commas below the head put in doubt the points that were taken for decimals."""
        if self.marks or self.text.decimal or self.points_are_decimal:
            return False
        late = (column.spellings[-20:] for column in body.spelled.values())
        return any(cells.is_plain_number(cell, ",") and "," in cell for some in late for cell in some)

    def _is_empty(self, body: Body, index: int) -> bool:
        if (self.head and self.head[index]) or index in body.not_numbers or not body.rows:
            return False
        if index in body.spelled:
            return not any(body.spelled[index].spellings)
        written = any(row[index] for row in self.layout.head)
        return not written and bool(np.isnan(body.numbers[index]).all())

    def _names(self, empty: Collection[int]) -> dict[int, str]:
        """Name the columns by their position in the file, leaving out those with neither a name nor a cell."""
        header = self.layout.header or [""] * self.layout.width
        blank = set(empty)
        kept = [index for index, name in enumerate(header) if name or index not in blank]
        inputs = list(self.purpose.inputs or ())
        if self.layout.header is None and inputs and all(re.fullmatch(r"column\d{1,6}", name) for name in inputs):
            inputs.sort(key=lambda name: int(name[6:]))
            if len(kept) < int(inputs[-1][6:]):
                # The rows have an empty input, or they hold the inputs alone.
                kept = list(range(self.layout.width))
                if len(kept) == len(inputs):
                    return dict(enumerate(inputs))
        return dict(zip(kept, unique_names([header[index] for index in kept]), strict=True))

    def _forced_kinds(self, names: Mapping[int, str]) -> dict[int, Kind]:
        if self.purpose.inputs is not None:
            return _by_place(self.purpose.inputs, names)
        exact = {name: () for name, way in self.options.spelling.items() if way == "exact"}
        places = _by_place(for_columns(self.options.label_in, names.values()) | exact, names)
        labelled: dict[int, Kind] = dict.fromkeys(places, "category")
        return {**self.declared, **labelled, **_by_place(self.options.kinds, names)}

    def _mark_for(self, column: TextColumn, trained: str | None) -> str | None:
        """A column's decimal mark, or None if its cells can be read in two ways and nothing says which."""
        if mark := self.text.decimal or column.proven_mark:
            return mark
        if not column.two_way.any():
            return "."
        has_point = "." in column.bare[int(column.two_way.argmax())]
        if trained and (trained == "," or has_point or self.layout.separator != ";"):
            return trained
        if has_point and self.points_are_decimal and self.marks != {","}:
            return "."
        if self.marks:
            return next(iter(self.marks)) if len(self.marks) == 1 else None
        # Spreadsheets separate with commas where the decimal mark is a point, and with semicolons where it is not.
        return "." if self.points_are_decimal or (has_point and self.layout.separator != ";") else None

    def _which_mark(self, column: TextColumn, table: Examined) -> Ambiguity:
        row = int(column.rows(column.two_way)[0])
        line, cell = table.line(row), column.cell(row)
        point, comma = cells.read_both_ways(cells.without_unit(cell, column.unit))
        return Ambiguity(
            f"Line {line} has {cells.quoted(cell)} in the column {cells.quoted(column.name)}, which could be "
            f"{point:g} or {comma:g}.",
            [line],
            self.options.remedy(f"Read {cell} as {comma:g}", decimal="comma"),
            self.options.remedy(f"Read {cell} as {point:g}", decimal="point"),
        )

    def _refuse_oddities(self, table: Examined, body: Body) -> None:
        found = [*ragged_rows(body.ragged, self.layout.needed), *table.stray_words()]
        if self.is_training and table.columns:
            found += [*table.rules(), *table.repeated_headers()]
            found += () if self.options.keep_totals else table.totals()
        if found:
            raise ambiguity(found, table, self.options, retype=self.is_training)


def _in_order(inputs: Examined, names: Mapping[int, str], body: Body) -> Iterator[Column]:
    """The other columns too, as they stand: any of them may hold the word "Total"."""
    read = {column.name: column for column in inputs.columns}
    for index, name in names.items():
        if name in read:
            yield read[name]
        elif name in inputs.spelled:
            yield Column(name, "text", inputs.spelled[name].codes)
        else:
            yield Column(name, "number", body.numbers[index])


def _by_place(by_name: Mapping[str, Value], names: Mapping[int, str]) -> dict[int, Value]:
    places = {name: index for index, name in names.items()} if by_name else {}
    return {places[found]: by_name[name] for name, found in find_names(by_name, places).items()}
