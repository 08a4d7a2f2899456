"""Every ordinary form of a table reads like the clean file, and every ambiguous one names its line."""

import csv
import io
import os
import re
import threading
from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.data.cells import read_number
from nnbuilder.data.loading import load, load_text, reread
from nnbuilder.data.options import Ambiguity, ReadOptions, line_ranges_text, parse_line_ranges
from nnbuilder.errors import Cancelled, Refusal
from nnbuilder.formats.flags import as_flags

HEADER = ["size", "price", "town", "sold"]
ROWS = [
    ["1.5", "1200.5", "Orléans", "yes"],
    ["2.25", "980", "Le Mans", "no"],
    ["", "15300", "Orléans", "yes"],
    ["-0.75", "2100", "Nice", "no"],
    ["4", "1234567", "Le Mans", "yes"],
    ["3.125", "640", "Nice", "yes"],
]


def text(rows=None, separator=",", **style):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n", **style).writerows(rows or [HEADER, *ROWS])
    return out.getvalue()


def changed(change, columns):
    return [HEADER, *([change(cell) if place in columns else cell for place, cell in enumerate(row)] for row in ROWS)]


def cells_of(data):
    return [[column.text(row) for column in data.table.columns] for row in range(len(data.table))]


def european(cell):
    return cell and f"{float(cell):,}".removesuffix(".0").translate(str.maketrans(",.", ".,"))


CLEAN = text()
LINES = CLEAN.splitlines(keepends=True)
SPACED = text(changed(lambda cell: cell or "?", [0]), " ")
FORMS = {
    "clean": CLEAN,
    **{f"separator {sign!r}": text(separator=sign) for sign in ";\t|"},
    "spaces": SPACED,
    "runs of spaces and tabs": "".join(f"  {line.replace(' ', '   ' + chr(9), 2)} \n" for line in SPACED.splitlines()),
    "a tab among spaces": SPACED.replace(" yes", "\tyes").replace(" no", "\tno").replace(" sold", "\tsold"),
    "space after comma": CLEAN.replace(",", ", "),
    "declared separator": "sep=;\n" + text(separator=";"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "decimal commas": text(separator=";").replace(".", ","),
    "decimal commas and tabs": text(separator="\t").replace(".", ","),
    "quoted decimal commas": text(changed(lambda cell: cell.replace(".", ","), [0, 1])),
    "thousands": text(changed(lambda cell: f"{float(cell):,}", [1])),
    "thousands with points": text(changed(european, [0, 1]), ";"),
    "thousands with spaces": text(changed(lambda cell: f"{float(cell):,}".replace(",", "\u00a0"), [1])),
    "currency": text(changed(lambda cell: f"${float(cell):,.2f}", [1])),
    "percent": text(changed(lambda cell: cell and f"{100 * float(cell):g}%", [0])),
    **{f"in {name}": CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("2.25", "２．２５"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "titles": "Houses of France\nExported: 3 May, by the office\n\n" + CLEAN,
    "padded titles": "Houses,,,\nYear:,2024,,\n,,,\n" + CLEAN,
    "comments": "# made by hand\n" + "".join(LINES[:3]) + "# checked, twice\n" + "".join(LINES[3:]) + "#end\n",
    "header in a comment": "# " + CLEAN,
    "empty rows": "\n" + "\n,,,\n  \n".join(CLEAN.splitlines()) + "\n\n",
    "empty columns": text([["", *row[:2], "", *row[2:], "", ""] for row in [HEADER, *ROWS]]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "trailing separator on the header": CLEAN.replace("\n", ",\n", 1),
    "stray spaces": text([[f" {cell}  " for cell in row] for row in [HEADER, *ROWS]]),
    "letter case": CLEAN.replace("yes", "YES", 1),
    "separate accent": CLEAN.replace("é", "e\u0301", 1),
    **{f"missing as {word}": CLEAN.replace("\n,", f"\n{word},") for word in ["NA", "?", "#N/A", " ", "-", "None"]},
}


@pytest.fixture
def read(tmp_path):
    def read(content, **keywords):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **keywords)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_like_the_clean_file(read, form):
    data = read(FORMS[form])
    assert list(data.table.names) == HEADER
    assert [[cell.replace("e\u0301", "é") for cell in row] for row in cells_of(data)] == ROWS
    assert [column.kind for column in data.table.columns] == ["number", "number", "category", "category"]
    assert (data.targets, data.classes, data.ignored) == (("sold",), ("no", "yes"), {})


@pytest.mark.parametrize("form", ["clean", "decimal commas", "spaces", "thousands", "trailing separator", "percent"])
def test_no_header(form):
    data = load_text(FORMS[form].split("\n", 1)[1])
    assert data.table.names == ("column1", "column2", "column3", "column4")
    assert cells_of(data) == ROWS


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("a,b\nred,yes\nblue,no\nred,no\n", "a b", 3),
        ("red,yes\nblue,no\nred,no\nblue,yes\n", "column1 column2", 4),
        ("0,1,2\n.5,.7,1\n.2,.1,0\n.3,.3,0\n", "0 1 2", 3),
        ("1,2,3\n4,7,1\n2,1,0\n", "column1 column2 column3", 3),
        ("kind,2020,2021\na,5,7\nb,2,1\na,4,4\n", "kind 2020 2021", 3),
        ("1,5;2,5;0\n3,5;4,25;1\n0,5;1,5;1\n", "column1 column2 column3", 3),
        ("1,5 2,5 0\n3,5 4,25 1\n0,5 1,5 1\n", "column1 column2 column3", 3),
        ("1, 5, 0\n3, 4, 1\n7, 1, 1\n", "column1 column2 column3", 3),
        ("1\t5\t\t0\n3\t4\t1\n7\t\t1\t1\n", "column1 column2 column3", 3),
        ("NA,2.5,a\n3,1,b\n7,4,a\n", "column1 column2 column3", 3),
        (",2.5\n3,1\n7,4\n5,6\n", "column1 column2", 4),
        ("a,a,,a_2,y\n1,5,3,4,0\n4,2,8,1,1\n", "a a_3 column3 a_2 y", 2),
        ('"x","y"\n"1",.5,0\n"2",.7,1\n"3",.1,1\n', "column1 x y", 3),
        ('"two\nlines",y\n5,0\n7,1\n', "two lines y", 2),
        ("Title\nSubtitle\nMore\nx,y\n5,0\n7,1\n", "x y", 2),
        ('size,y\n5",0\n7",1\n5",1\n', "size y", 3),
        ("Inputs,,Output\nx,z,y\n1.5,2,a\n2.5,7,b\n", "x z y", 2),
        ("x,y\n1,good\n2,poor\n3,good\n5,poor\n9,average\n", "x y", 5),
        ("#,x,y\n1,5,0\n2,7,1\n", "# x y", 2),
        ("# of rooms,x,y\n4,5,0\n2,7,1\n", "# of rooms x y", 2),
        ("colour,y\n#fff,0\n#000,1\n#fff,1\n", "colour y", 3),
        ("when,x,y\n2020-01-01 10:00,5,0\n2020-01-02 11:00,7,1\n", "when x y", 2),
    ],
)
def test_where_the_header_is(content, names, rows):
    table = load_text(content).table
    assert (" ".join(table.names), len(table)) == (names, rows)


def inserted(line, extra):
    return "".join([*LINES[: line - 1], extra + "\n", *LINES[line - 1 :]])


@pytest.mark.parametrize(
    ("content", "lines", "cause"),
    [
        (inserted(4, "1,2,Nice"), (4,), "3 cells"),
        (inserted(2, "1,2,Nice"), (2,), "3 cells"),
        (inserted(4, "1,2,3,Nice,no"), (4,), "5 cells"),
        (inserted(2, "m,EUR,,"), (2,), "units"),
        (inserted(2, "(m),(EUR),name,yes/no"), (2,), "units"),
        (inserted(2, "-,-,-,-"), (2,), "dashes"),
        (inserted(2, "-,-,,"), (2,), "dashes"),
        (inserted(8, "Total,1254787.5,,"), (8,), "totals"),
        (inserted(8, "2,209131,Average,"), (8,), "totals"),
        (inserted(8, "10.125,1254787.5,,"), (8,), "totals"),
        (inserted(8, "Source: the land registry"), (8,), "only"),
        (inserted(8, "\nSecond table,,,\n" + CLEAN), (9, 10), "second table"),
        (inserted(8, "\na,b\n1,2"), (9, 10), "2 cells"),
        (inserted(5, '1,2,Nice,"no'), (5,), "quote"),
        ("\n\n" + inserted(3, "1,2,Nice").replace("\n", "\r\n"), (5,), "3 cells"),
    ],
)
def test_an_odd_row_is_named_and_its_remedy_works(read, content, lines, cause):
    with pytest.raises(Ambiguity, match=cause) as caught:
        read(content)
    assert caught.value.lines == lines
    assert f"Line {lines[0]} " in str(caught.value)
    # Of two tables with one header, the first remedy keeps both.
    remedy = caught.value.remedies[cause == "second table"].options
    assert f"skip_lines={line_ranges_text(remedy.skip_lines)!r}" in str(caught.value)
    assert cells_of(read(content, options=remedy)) == ROWS


@pytest.mark.parametrize("word", ["abc", "12 kg", "1.2.3", "inf", "-1e999", "2,5", "True"])
def test_a_stray_word_never_makes_a_category(word):
    content = text([HEADER, *ROWS[:2], [word, *ROWS[2][1:]], *ROWS[3:]])
    with pytest.raises(Ambiguity, match=r'Line 4 .*"size".*missing_in=.*kinds=.*skip_lines=') as caught:
        load_text(content)
    flags = " ".join(map(as_flags, caught.value.remedies))
    assert re.fullmatch("--missing-in .* --type size=category --skip-lines 4", flags)
    assert cells_of(load_text(content, **caught.value.remedies[0].keywords)) == ROWS
    as_missing, as_category, skipped = (load_text(content, options=way.options) for way in caught.value.remedies)
    assert cells_of(as_missing) == ROWS
    assert word in as_category.table["size"].labels
    assert len(skipped.table) == 5
    assert "size" in load_text(content, ignore=["size"]).ignored


def test_other_remedies():
    assert len(load_text(inserted(4, "1,2,Nice"), options=ReadOptions(pad_rows=True)).table) == 7
    assert len(load_text(inserted(8, "2,3,Total,no"), options=ReadOptions(keep_totals=True)).table) == 7
    content = "5.1,x,1.4,0\n4.9,3.0,1.3,1\n4.7,3.2,1.1,0\n"
    with pytest.raises(Ambiguity, match=r"Line 1 .*header=True") as caught:
        load_text(content)
    assert [len(load_text(content, **way.keywords).table) for way in caught.value.remedies] == [3, 2]


def test_a_second_header_among_words():
    with pytest.raises(Ambiguity, match="Line 4 repeats the header"):
        load_text("a,b\nred,yes\nblue,no\na,b\nred,no\n")


@pytest.mark.parametrize(("cell", "separator"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_a_number_that_reads_two_ways(cell, separator):
    content = text([["x", "y"], ["7", "a"], [cell, "b"]], separator)
    with pytest.raises(Ambiguity, match=r"Line 3 .*decimal='comma'") as caught:
        load_text(content)
    assert {load_text(content, options=way.options).table["x"].values[1] for way in caught.value.remedies} == {
        1.234,
        1234,
    }


def test_another_column_settles_the_decimal_mark():
    assert load_text("x;z;y\n1.234;0,5;a\n7;2;b\n").table["x"].values[0] == 1234
    assert load_text("x;z;y\n1.234;0.5;a\n7;2;b\n").table["x"].values[0] == 1.234
    late = "x\tz\ty\n" + "1.234\t1\ta\n7\t2\tb\n" * 200 + "7\t0,5\tb\n"
    assert load_text(late).table["x"].values[0] == 1234


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("(1,200.50)", -1200.5),
        ("-$5", -5),
        ("−3", -3),
        ("12,34,567", 1234567),
        ("1'000", 1000),
        ("7 %", 0.07),
        ("5 €", 5),
    ],
)
def test_dressed_numbers(cell, value):
    assert read_number(cell) == value


@pytest.mark.parametrize("cell", ["1_000", "1,23", "12 34", "e5", "$", "(5", "1-2", "0x10", "."])
def test_not_numbers(cell):
    assert np.isnan(read_number(cell))


def test_numbers_are_read_exactly():
    values = np.append(np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-250, 250), [1e300, -1e300])
    data = load_text("x,y\n" + "".join(f"{value!r},{row % 2}\n" for row, value in enumerate(values.tolist())))
    assert np.array_equal(data.table["x"].values, values)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "one column"),
        ("a\n1,5\n2,5\n3,7\n", "one column"),
        ("town\nNew York\nSan Diego\nLos Angeles\n", "one column"),
        ("x,y\n1.5,2,a\n2.5,7,b\n", "Line 1 names 2 columns"),
        ("x,y\n\nabc,a\n\n2.5,b\n\n3,a\n4,b\n", "Line 3 "),
        ("abc,2,3,a\n2.5,7,1,b\n3,1,4,a\n", "Line 1 .* a header or a row"),
        ("x,y\n" + "".join(f"{row / 7 if row % 5 else f'e{row}'},{row % 2}\n" for row in range(1, 99)), "Line 6 "),
        ("a,b\n1,red\n2,RED\n", "one class"),
        (CLEAN.replace("Nice", "Ni\0ce"), "Line 5 has a NUL"),
        ("a,b\n1,\n2,\n", "No row has a value"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "neither text"),
        ("a,b\n" + "".join(f"{row % 7},c{row // 2}\n" for row in range(2004)), "1,000 classes"),
    ],
    ids=range(14),
)
def test_what_cannot_be_learned_from(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


def test_limits(read):
    with pytest.raises(Refusal, match="100,000,000 cells"):
        read(("1," * 1999 + "1\n") * 100 + "1\n" * 60_000)
    with pytest.raises(Refusal, match="characters in a line"):
        read("," * 5_000_000)


def test_the_missing_list_agrees_with_an_outside_reader():
    content = "a,b,c,y\n1,-200.0,red,0\n-,3.5,None,1\n-200,-200.00,UNSURE,0\n4, NA ,blue,1\n7,2,red,1\n"
    table = load_text(content, missing=["-200", "unsure"]).table
    absent = [table.missing + column.notation.missing for column in table.columns]
    rows = csv.reader(content.splitlines()[1:])
    outside = [[cell.strip() in each for cell, each in zip(row, absent, strict=True)] for row in rows]
    assert np.array_equal(np.transpose([column.is_missing for column in table.columns]), outside)
    assert np.sum(outside) == 6
    assert "None" in table["c"].labels


def test_row_order_and_spelling_do_not_change_labels():
    rows = ["1,bee", "2,Bee", "5,Bee", "3,ant", "9,Ant", "4,10", "8,9"]
    assert {load_text("\n".join(["x,y", *order])).classes for order in (rows, rows[::-1])} == {
        ("9", "10", "Ant", "Bee")
    }


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("nnbuilder.data.reader.blocks.BLOCK", 40)


@pytest.mark.usefixtures("small_blocks")
def test_quoted_line_breaks_across_blocks():
    rows = [[str(row % 50), f'note "{row % 3}",\n\nsecond line', "ab"[row % 2]] for row in range(400)]
    content = text([["x", "note", "y"], *rows])
    assert cells_of(load_text(content)) == rows
    with pytest.raises(Ambiguity) as caught:
        load_text(content + "oops,n,a\n1,a\n")
    assert caught.value.lines == (1202, 1203)


@pytest.mark.usefixtures("small_blocks")
def test_what_appears_far_below_the_head(read):
    start = "x,code,y\n" + "1.5,01,a\n2,2,b\n" * 300
    assert read(start + "$7,3,b\n").table["x"].values[-1] == 7
    assert read(start, options=ReadOptions(kinds={"CODE": "category"})).table["code"].labels == ("01", "2")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(read, encoding):
    assert read(("x,y\n" + "1.0000001,a\n2.0000001,b\n" * 100_000 + "1,é").encode(encoding)).classes[-1] == "é"


def test_a_wrong_encoding_names_its_line(read):
    with pytest.raises(Ambiguity, match=r"Line 2 .*encoding='cp1252'") as caught:
        read(CLEAN.encode("cp1252"), options=ReadOptions(encoding="utf-8"))
    assert cells_of(read(CLEAN.encode("cp1252"), options=caught.value.remedies[0].options)) == ROWS
    with pytest.raises(Refusal, match="no encoding"):
        read(CLEAN, options=ReadOptions(encoding="klingon"))


@pytest.mark.usefixtures("small_blocks")
def test_progress_rises_and_can_cancel():
    content, seen = "x,y\n" + "1,a\n2,b\n" * 500, []
    load_text(content, progress=seen.append)
    assert len(seen) > 20
    assert (seen, seen[-1]) == (sorted(seen), 1)

    def cancel(fraction):
        if fraction:
            raise Cancelled

    threads = threading.active_count()
    with pytest.raises(Cancelled):
        load_text(content, progress=cancel)
    assert threading.active_count() == threads


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[CLEAN.encode()])
    writer.start()
    assert cells_of(load(pipe)) == ROWS
    writer.join()


def test_reading_again_with_a_correction(read):
    for data in (read("3;8;0\n5;1;1\n2;7;0\n4;4;1\n"), load_text("3;8;0\n5;1;1\n2;7;0\n4;4;1\n")):
        assert (data.origin.detected.header, data.origin.detected.separator) == (False, ";")
        assert reread(data, replace(data.origin.options, header=True)).table.names == ("3", "8", "0")
    data = read(CLEAN, target="Price ", ignore="town")
    again = reread(data, ReadOptions(skip_lines=((2, 2),)))
    assert (len(again.table), again.targets, again.features) == (5, ("price",), ("size", "sold"))


@pytest.mark.parametrize("lines", ["2-3", [2, 3], range(2, 4), np.array([3, 2]), [(2, 3)], ["2", 3]])
def test_lines_to_skip_as_python_would_give_them(lines):
    assert cells_of(load_text(CLEAN, skip_lines=lines)) == ROWS[2:]


def test_options_of_another_type_are_understood_or_refused():
    assert load_text(CLEAN, options=ReadOptions(missing=980, skip_lines=2)).table["price"].text(0) == ""
    with pytest.raises(Refusal, match="True or False"):
        load_text(CLEAN, header="no")


def test_line_ranges():
    assert parse_line_ranges("2, 7-9,125-") == ((2, 2), (7, 9), (125, None))
    for wrong in ("", "0", "5-3", "x"):
        with pytest.raises(Refusal):
            parse_line_ranges(wrong)
