"""A table with further columns as an .xlsx workbook."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from nnbuilder.data.cells import is_plain_number, read_number
from nnbuilder.data.reader.echo import Echo
from nnbuilder.data.table import Column
from nnbuilder.errors import Progress
from nnbuilder.limits import Limit

ROWS = Limit(1_048_576, "rows in an .xlsx sheet (a CSV file may have more)")
COLUMNS = Limit(16_384, "columns in an .xlsx sheet (a CSV file may have more)")
# Excel would drop leading zeros, and digits after the fifteenth.
_CODE = re.compile(r"\+.*|0[0-9].*|-?[0-9]{16,}")
_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


def write_xlsx(
    file: BinaryIO,
    echo: Echo,
    extra: Sequence[Column],
    marks: Sequence[str | None],
    as_text: Collection[int],
    progress: Progress,
) -> None:
    """Numbers and dates become such, by each column's decimal mark. All else is text, and never a formula."""
    from xlsxwriter import Workbook

    names = [*echo.names, *(column.name for column in extra)]
    ROWS.check(len(echo) + 1)
    COLUMNS.check(len(names))
    with TemporaryDirectory(prefix="nnbuilder-") as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, bold, count = book.add_worksheet("Predictions"), book.add_format({"bold": True}), len(echo)
        day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        for place, (name, cell) in enumerate(zip(names, [*next(echo.rows(), []), *[""] * len(names)], strict=False)):
            sheet.set_column(place, place, min(max(len(name), len(cell), 9) + 2, 40))
            _write_text(sheet, 0, place, name, bold)
        try:
            for row, cells in enumerate(echo.rows()):
                if row % 200 == 0:
                    progress(row / count)
                own = (text if i in as_text else _value(text.strip(), marks[i] or ".") for i, text in enumerate(cells))
                added = (each.values[row] if each.kind == "number" else each.text(row) for each in extra)
                for place, value in enumerate([*own, *added]):
                    if isinstance(value, datetime):
                        sheet.write_datetime(row + 1, place, value, moment if len(cells[place]) > 10 else day)
                    elif not isinstance(value, str):
                        sheet.write_number(row + 1, place, value)
                    elif value:
                        _write_text(sheet, row + 1, place, value)
        finally:
            book.close()
    progress(1)


def _write_text(sheet: Any, row: int, place: int, text: str, *style: object) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter 3.2 would copy this into the sheet as XML. In parts, it is escaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)


def _value(text: str, mark: str) -> Any:
    if is_plain_number(text, mark) and not _CODE.fullmatch(text) and math.isfinite(number := read_number(text, mark)):
        return number
    try:
        return datetime.fromisoformat(text) if _DATE.fullmatch(text) else text
    except ValueError:
        return text
