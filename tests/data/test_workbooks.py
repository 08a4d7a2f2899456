import datetime
import zipfile

import openpyxl
import pytest
import xlwt

from nnbuilder.data.loading import apply_remedy, load, sheet_names
from nnbuilder.data.options import Ambiguity, ReadOptions
from nnbuilder.errors import Refusal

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
    for data in (load(path, options=ReadOptions(sheet=name)) for name in ("two", "2")):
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


def test_a_range_that_is_only_claimed_or_formatted_does_no_harm(tmp_path):
    def stretch(xml):
        styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        return xml.replace(b"A1:C4", b"A1:XFD1048576").replace(b"</sheetData>", styled)

    assert len(load(with_part(workbook(tmp_path / "book.xlsx", Data=ROWS), SHEET, stretch)).table) == 3
