import datetime
import zipfile

import openpyxl
import pytest
import xlwt
from odf import table as odf
from odf.opendocument import OpenDocumentSpreadsheet
from odf.text import P

from nnbuilder.data.loading import apply_remedy, load, sheet_names
from nnbuilder.data.options import Ambiguity, ReadOptions
from nnbuilder.errors import Refusal
from tests.formats.capped import refusals_within_half_a_gigabyte

ROWS = [["x", "cost", "y"], [1.234, "1,5", True], [None, "#N/A", False], [7, "2,25", True]]


def workbook(path, corner=(0, 0), **sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        add, put = book.add_sheet, lambda sheet, row, column, cell: sheet.write(row, column, cell)
    else:
        book = openpyxl.Workbook()
        book.remove(book.active)
        add, put = book.create_sheet, lambda sheet, row, column, cell: sheet.cell(row + 1, column + 1, cell)
    for name, rows in sheets.items():
        sheet = add(name)
        for row, cells in enumerate(rows, corner[0]):
            for column, cell in enumerate(cells, corner[1]):
                put(sheet, row, column, cell)
    book.save(path)
    return path


def with_part(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    parts[name] = change(parts[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return path


@pytest.fixture(params=["book.xlsx", "book.xls"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_cells_mean_what_they_do_in_text(path):
    data = load(workbook(path, (2, 1), Empty=[], Notes=[["Read me"], ["first"]], Data=[["A title"], [], *ROWS]))
    cells = [[column.text(row) for row in range(3)] for column in data.table.columns]
    assert cells == [["1.234", "", "7"], ["1.5", "", "2.25"], ["TRUE", "FALSE", "TRUE"]]
    assert (data.table.names, data.origin.detected.sheet) == (("x", "cost", "y"), "Data")


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_numbers_typed_as_text_beside_true_numbers(path, decimal):
    rows = [["price", "size", "y"], ["123.400", "1,5", 1], ["98.000", "2", 0]]
    assert list(load(workbook(path, Data=rows)).table["price"].values) == [123_400, 98_000]
    assert load(workbook(path, Data=ROWS), options=ReadOptions(decimal=decimal)).table["x"].values[0] == 1.234


def test_a_choice_of_sheet(path):
    workbook(path, One=ROWS, Two=[["a", "b"], [5, 0], [3, 1]])
    assert sheet_names(path) == ("One", "Two")
    first = load(path)
    for data in (load(path, options=ReadOptions(sheet=name)) for name in ("two", "2", 2)):
        assert data.table.names == apply_remedy(first, first.remarks[0]).table.names == ("a", "b")
        assert data.origin.sheets == ("One", "Two")
    with pytest.raises(Refusal, match="One, Two"):
        load(path, options=ReadOptions(sheet="Three"))


def test_lines_are_the_sheets_rows(path):
    with pytest.raises(Ambiguity) as caught:
        load(workbook(path, (3, 2), Data=[["x\nwrapped", "y"], [1, "a"], [2.5, "b"], ["oops", "a"], [4, "b"]]))
    assert caught.value.lines == (7,)


def test_dates_are_left_out(tmp_path):
    rows = [[datetime.datetime(2024, 1, day, day), datetime.date(2024, 2, day), day**2, day % 2] for day in (1, 2, 5)]
    assert load(workbook(tmp_path / "book.xlsx", Data=[["at", "on", "x", "y"], *rows])).features == ("x",)


def test_a_truncated_workbook(path):
    content = workbook(path, Data=ROWS).read_bytes()
    for size in (8, 600, len(content) // 2):
        path.write_bytes(content[:size])
        with pytest.raises(Refusal, match="damaged"):
            load(path)


SHEET = "xl/worksheets/sheet1.xml"


@pytest.mark.parametrize(
    "rows",
    [
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        b'<row r="1000000"><c r="CA1000000"><v>1</v></c></row>',
        b'<row r="1048576">' + b"<c><v>1</v></c>" * 1000 + b"</row>",
        b"<row><c><v>1</v></c></row>" * 1_500_000,
    ],
    ids=["far corner", "mostly empty", "no references", "expands hugely"],
)
def test_a_small_file_cannot_take_much_memory(tmp_path, rows):
    path = workbook(tmp_path / "book.xlsx", Data=ROWS)
    with pytest.raises(Refusal, match="The limit is"):
        load(with_part(path, SHEET, lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")))


def ods_with(path, *sheets):
    """Each sheet is one cell of text, which stands for so many rows and columns."""
    book = OpenDocumentSpreadsheet()
    for place, (text, rows, columns) in enumerate(sheets):
        book.spreadsheet.addElement(sheet := odf.Table(name=f"s{place}"))
        sheet.addElement(row := odf.TableRow(numberrowsrepeated=rows))
        row.addElement(cell := odf.TableCell(valuetype="string", numbercolumnsrepeated=columns))
        cell.addElement(P(text=text))
    book.save(str(path))
    return path


def test_nor_can_an_ods_or_an_xls(tmp_path):
    paths = [
        ods_with(tmp_path / "cells.ods", ("a", 1_000_000, 1_000)),
        ods_with(tmp_path / "sheets.ods", *[("a", 3_000, 1_000)] * 40),
        ods_with(tmp_path / "text.ods", ("a" * 5_000, 100_000, 1)),
        tmp_path / "corners.xls",
    ]
    book = xlwt.Workbook()
    for sheet in map(book.add_sheet, "abc"):
        sheet.write(0, 0, 1)
        sheet.write(65_535, 255, 1)
    book.save(paths[-1])
    assert [line[:12] for line in refusals_within_half_a_gigabyte(paths)] == ["The limit is"] * 4


def test_a_range_that_is_only_claimed_or_formatted_does_no_harm(tmp_path):
    def stretch(xml):
        styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        return xml.replace(b"A1:C4", b"A1:XFD1048576").replace(b"</sheetData>", styled)

    assert len(load(with_part(workbook(tmp_path / "book.xlsx", Data=ROWS), SHEET, stretch)).table) == 3


def test_notes_are_passed_over_and_the_sheet_is_named(path):
    notes = [["Topic", "parts"], ["x", "the length"], ["y", "the verdict"]]
    rows = [["x", "y"], *([row * 1.5, "ab"[row % 2]] for row in range(12))]
    data = load(workbook(path, First=notes, Parts=rows))
    assert (len(data.table), 'this is "Parts"' in data.remarks[0].message) == (12, True)
    assert load(path, "y").origin.detected.sheet == "Parts"
    assert load(workbook(path, One=ROWS, Two=[["a", "b"], [5, 0], [3, 1]]), "b").origin.detected.sheet == "Two"
    with pytest.raises(Refusal, match='In the sheet "Parts": Line 14'):
        load(workbook(path, First=notes, Parts=[*rows, ["oops", "a"]]))


MERGED = [
    ["A survey of two sites"],
    ["site", "Before", None, "Result"],
    [None, "mass", "pulse", None],
    *([["North", "South"][row // 3] if row % 3 == 0 else None, row * 1.5, 70 - row, "ab"[row % 2]] for row in range(6)),
]
RANGES = [(0, 0, 0, 3), (1, 2, 0, 0), (1, 1, 1, 2), (1, 2, 3, 3), (3, 5, 0, 0), (6, 8, 0, 0)]


def merged_workbook(path):
    """`MERGED`, one row down and one column in."""
    ranges = [tuple(end + 1 for end in each) for each in RANGES]
    cells = {
        (row, place): cell
        for row, each in enumerate(MERGED, 1)
        for place, cell in enumerate(each, 1)
        if cell is not None
    }
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(workbook(path, (1, 1), Data=MERGED))
        for top, bottom, left, right in ranges:
            book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    elif path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for top, bottom, left, right in ranges:
            sheet.write_merge(top, bottom, left, right, cells.pop((top, left)))
        for (row, place), cell in cells.items():
            sheet.write(row, place, cell)
    else:
        spans = {(top, left): (bottom - top + 1, right - left + 1) for top, bottom, left, right in ranges}
        (book := OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet := odf.Table(name="Data"))
        for row in range(len(MERGED) + 1):
            sheet.addElement(line := odf.TableRow(visibility="collapse" if row == 5 else "visible"))
            for place in range(5):
                cell, (down, across) = cells.get((row, place)), spans.get((row, place), (1, 1))
                value = (
                    {"valuetype": "string", "stringvalue": cell}
                    if isinstance(cell, str)
                    else {"valuetype": "float", "value": cell}
                )
                value = {} if cell is None else value
                line.addElement(odf.TableCell(numberrowsspanned=down, numbercolumnsspanned=across, **value))
    book.save(str(path))
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_merged_cells_fill_their_range_and_two_header_rows_join(tmp_path, suffix):
    data = load(merged_workbook(tmp_path / f"book{suffix}"))
    assert data.table.names == ("site", "Before mass", "Before pulse", "Result")
    assert [data.table["site"].text(row) for row in range(6)] == ["North"] * 3 + ["South"] * 3
    assert data.origin.hidden == ((6,) if suffix == ".ods" else ())


def test_hidden_rows_and_formulas_without_values_are_pointed_out(tmp_path):
    rows = [["x", "z", "y"], *([row * 1.5, row % 3 if row != 4 else "=A6*2", "ab"[row % 2]] for row in range(8))]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "book.xlsx", Data=rows))
    book.active.row_dimensions[3].hidden = book.active.row_dimensions[4].hidden = True
    book.save(path)
    hidden, formula = (data := load(path)).remarks
    assert "2 hidden rows" in hidden.message and "(3-4)" in hidden.message
    assert formula.message.startswith("B6 holds a formula with no saved value")
    assert list(apply_remedy(data, hidden).table["x"].values[:2]) == [0, 4.5]
    with pytest.raises(Refusal, match=r"No row has a value.*formulas with no saved value"):
        load(workbook(path, Data=[["x", "y"], [1, "=A2"], [5, "=A3"]]))
