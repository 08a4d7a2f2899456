"""Other formats, compressed files and encodings read as the plain file does."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile

import pandas as pd
import pytest

from nnbuilder import limits
from nnbuilder.data.loading import load
from nnbuilder.errors import Refusal
from nnbuilder.formats.opening import open_any

FRAME = pd.DataFrame({"size": [1.234, None, 7, 2.5], "town": ["Le Mans", "Orléans", "a,b", "Le Mans"], "y": [*"abab"]})
CELLS = {"size": ["1.234", "", "7", "2.5"], "town": list(FRAME.town), "y": [*"abab"]}
CSV = FRAME.to_csv(index=False).encode()
ARFF = """% A note, with a "quote
@RELATION 'some towns'
@attribute size real
@attribute 'town' string
@attribute y {a, b}

@data
1.234, 'Le Mans', a
?\t,Orléans,b % a remark, with a comma
% between rows
{0 7, 1 "a,b"}
2.5,"Le Mans",b
"""


def zipped(**parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(engine):
    FRAME.to_excel(file := io.BytesIO(), index=False, engine=engine)
    return file.getvalue()


FILES = {
    "t.csv.gz": lambda: gzip.compress(CSV),
    "t.csv.bz2": lambda: bz2.compress(CSV),
    "t.csv.xz": lambda: lzma.compress(CSV),
    "t.zip": lambda: zipped(**{"README.txt": "hello", "data/t.csv": CSV, "__MACOSX/data/._t.csv": "\0"}),
    "book.zip": lambda: zipped(**{"t.xlsx": workbook("openpyxl")}),
    "t.ods": lambda: workbook("odf"),
    "t.arff": ARFF.encode,
    "t.arff.gz": lambda: gzip.compress(ARFF.encode()),
    "t.json": lambda: FRAME.to_json(orient="records", indent=1).encode(),
    "lines.json": lambda: FRAME.to_json(orient="records", lines=True).encode(),
    "wrapped.json": lambda: f'{{"count": 4, "data": {FRAME.to_json(orient="records")}}}'.encode(),
    "columns.json": lambda: FRAME.to_json().encode(),
    "split.json": lambda: FRAME.to_json(orient="split").encode(),
    "t.parquet": lambda: FRAME.set_axis([7, 3, 9, 1]).to_parquet(),
}


def written(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_a_format_reads_like_the_plain_file(name, tmp_path):
    table = open_any(written(tmp_path, name, FILES[name]())).table
    assert {column.name: [column.text(row) for row in range(len(table))] for column in table.columns} == CELLS


@pytest.mark.parametrize("name", [name for name in FILES if name != "t.arff"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    with pytest.raises(Refusal, match=r"damaged|not valid JSON"):
        load(written(tmp_path, name, FILES[name]()[:-20]))


def test_an_arff_names_its_own_lines_and_declares_categories(tmp_path):
    with pytest.raises(Refusal, match='Line 12 has "big"'):
        load(written(tmp_path, "t.arff", ARFF.replace("2.5", "big").encode()))
    content = b"@relation r\n@attribute k {1,2,3}\n@attribute y real\n@data\n1,.5\n3,.7\n2,.1\n"
    assert load(written(tmp_path, "t.arff", content)).table["k"].labels == ("1", "2", "3")


def test_nested_records_and_absent_keys(tmp_path):
    records = [{"engine": {"size": 2}, "y": True}, {"y": False}, {"engine": {"size": 3}, "y": True}]
    data = load(written(tmp_path, "t.json", json.dumps(records).encode()))
    assert (data.features, data.table["engine.size"].text(1), data.classes) == (("engine.size",), "", ("FALSE", "TRUE"))


def test_an_archive_of_several_tables_names_them(tmp_path):
    with pytest.raises(Refusal, match=r"train\.csv, test\.csv"):
        load(written(tmp_path, "t.zip", zipped(**{"train.csv": CSV, "test.csv": CSV})))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(**{"t.csv": content})])
def test_the_size_limit_counts_unpacked_bytes(pack, tmp_path):
    most = limits.FILE_BYTES.most
    object.__setattr__(limits.FILE_BYTES, "most", 10_000)
    try:
        with pytest.raises(Refusal, match="The limit is 10,000 bytes"):
            load(written(tmp_path, "t", pack(b"x,y\n" + b"1,a\n2,b\n" * 5_000)))
    finally:
        object.__setattr__(limits.FILE_BYTES, "most", most)


def test_one_faulty_byte_in_utf_8_is_named_and_garbles_nothing(tmp_path):
    with pytest.raises(Refusal, match="Line 4 is not utf-8"):
        load(written(tmp_path, "t.csv", "Größe,y\n1,Köln\n2,Zürich\n".encode() + b"3,caf\xe9\n"))


def test_without_pyarrow_the_refusal_gives_the_pip_line(tmp_path, monkeypatch):
    path = written(tmp_path, "t.parquet", FILES["t.parquet"]())
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(Refusal, match="pip install pyarrow"):
        load(path)


def in_code_page(folder, encoding, words):
    x, y, *classes = words.split()
    content = f"{x};{y}\r\n" + "".join(f"{row % 7},5;{classes[row % 2]}\r\n" for row in range(40))
    return written(folder, "t.csv", content.encode(encoding))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "温度 结果 合格 不合格"),
        ("gbk", "a y 是 否"),
        ("big5", "溫度 結果 合格 不合格"),
        ("cp932", "名前 結果 合格 不合格"),
        ("cp949", "온도 결과 합격 불합격"),
        ("cp1254", "ağırlık sonuç başarılı kötü"),
        ("cp1252", "Größe y à é"),
        ("cp1252", "fee(£) °C a b"),
        ("cp1252", "µg/m³ m² €1-5 €5+"),
        ("cp1252", "Größe Qualität schön übel"),
        ("cp1252", "preço região não sim"),
        ("cp1252", "età città Forlì Roma"),
        ("cp1252", "año ¿vale? no sí"),
        ("cp1252", "hæð bær Reykjavík Ísafjörður"),
        ("cp1252", "œuvre cœur déjà été"),
    ],
)
def test_a_code_page_is_found_and_named(encoding, words, tmp_path):
    data = load(in_code_page(tmp_path, encoding, words))
    assert {*data.table.names, *data.classes} == set(words.split())
    assert data.origin.detected.encoding in data.remarks[-1].message


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", "長さ 判定 はい いいえ"),
        ("cp1251", "длина итог годен брак"),
        ("cp1251", "цена y a b"),
        ("cp1253", "μήκος αποτέλεσμα ναι όχι"),
        ("cp1254", "yaş şehir İzmir Ankara"),
        ("cp1255", "אורך תוצאה כן לא"),
        ("cp1256", "الطول النتيجة نعم لا"),
        ("cp1250", "długość wynik dobry zły"),
        ("cp1250", "wiek miasto Łódź Gdańsk"),
        ("cp1250", "wysokość wynik tak nie"),
        ("cp1250", "výška město Plzeň Třebíč"),
    ],
)
def test_another_code_page_is_asked_for_and_shown_by_a_word(encoding, words, tmp_path):
    with pytest.raises(Refusal, match="which encoding") as caught:
        load(path := in_code_page(tmp_path, encoding, words))
    (remedy,) = [remedy for remedy in caught.value.remedies if remedy.keywords == {"encoding": encoding}]
    assert any(word in remedy.label for word in words.split() if not word.isascii())
    data = load(path, options=remedy.options)
    assert {*data.table.names, *data.classes} == set(words.split())


def test_the_systems_own_code_page_needs_no_question(tmp_path, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1251")
    assert load(in_code_page(tmp_path, "cp1251", "длина итог годен брак")).classes == ("брак", "годен")


@pytest.mark.parametrize("name", ["t.arff", "t.parquet", "t.json", "t.ods"])
def test_a_decimal_comma_leaves_a_formats_true_numbers_alone(name, tmp_path):
    assert load(written(tmp_path, name, FILES[name]()), decimal="comma").table["size"].values[0] == 1.234


@pytest.mark.parametrize("style", ["list", "indented", "lines"])
def test_records_across_blocks_with_names_that_come_late(style, tmp_path, monkeypatch):
    monkeypatch.setattr("nnbuilder.data.reader.sources.records.BLOCK", 50)
    records = [{"y": 'a"},{' * (row % 2) + "b", **{f"x{n}": row * n for n in range(row // 9)}} for row in range(40)]
    text = (
        "\n".join(map(json.dumps, records))
        if style == "lines"
        else json.dumps(records, indent=style == "indented" or None)
    )
    table = load(written(tmp_path, "t.json", text.encode()), "y").table
    assert [{name: cell for name in table.names if (cell := table[name].text(row))} for row in range(40)] == [
        {name: str(cell) for name, cell in record.items()} for record in records
    ]
    line = text[: text.index("117")].count("\n") + 1
    with pytest.raises(Refusal, match=f"Line {line} is not valid JSON"):
        load(written(tmp_path, "t.json", text.replace("117", "oops").encode()))


def test_the_index_of_a_parquet_file_is_not_its_target(tmp_path):
    data = load(written(tmp_path, "t.parquet", FRAME.set_index("size").to_parquet()))
    assert (data.table.names, data.targets) == (("size", "town", "y"), ("y",))


def test_a_json_object_has_a_limit_that_records_do_not(tmp_path, monkeypatch):
    monkeypatch.setattr("nnbuilder.data.reader.sources.records.BLOCK", 50)
    monkeypatch.setattr("nnbuilder.data.reader.sources.records.ONE_OBJECT", limits.Limit(100, "characters"))
    assert len(load(written(tmp_path, "t.json", FILES["t.json"]())).table) == 4
    with pytest.raises(Refusal, match="The limit is 100 characters"):
        load(written(tmp_path, "t.json", FILES["columns.json"]()))
