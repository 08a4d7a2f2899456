"""Opening tables, projects and weights in the window, and exporting from it."""

import csv
import re
import runpy
import xml.etree.ElementTree as ET
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import nnbuilder
from nnbuilder.data.loading import from_arrays
from nnbuilder.errors import Refusal, Remedy, advice
from nnbuilder.formats.export.catalog import EXPORTS
from nnbuilder.formats.flags import as_flags
from nnbuilder.project.edits.data import start_project
from nnbuilder.ui.files.plot_export import picture_of
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.notices import Notice
from tests.ui.driving import drag_over
from tests.ui.files import (
    ODD_CLASSES,
    ODD_NAMES,
    Answer,
    answering,
    entries,
    odd_table,
    open_file,
    pick,
    plants,
    press,
    said,
    save_as,
    step,
    write_table,
)


def test_a_table_opens_ready_to_train_and_says_what_became_of_it(user, tmp_path):
    with answering(user, plants(tmp_path / "plants.csv")):
        press(user, Qt.Key.Key_O)
    assert user.project.fits_data and (user.layers[0], user.layers[-1]) == (5, 3)
    assert all(part in said(user) for part in ("120 rows", '"kind" (3 classes)', '"id" (row numbers)'))
    assert user.window.windowTitle().startswith("plants.csv") and not user.window.isWindowModified()
    user.remedy("Show the columns")
    assert user.window.build.tabs.currentWidget().part.title == "Data"
    user.train(30)
    assert user.window.context.live.scores.training.value > 0.8


def test_a_table_can_be_dropped_pasted_or_named_at_the_start(user, tmp_path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(plants(tmp_path / "dropped.csv"))])
    drag_over(user.window, mime, QPoint(600, 30))
    user.wait(lambda: user.project.data.name == "dropped.csv")
    QApplication.clipboard().setText("größe\tart\r\n1,5\ta\r\n2,5\tb\r\n3,25\ta\r\n4\tb\r\n")
    press(user, Qt.Key.Key_V)
    user.settle()
    assert user.project.data.table["größe"].values.tolist() == [1.5, 2.5, 3.25, 4]
    QApplication.clipboard().setText("just a word")
    press(user, Qt.Key.Key_V)
    assert "copy several rows" in said(user) and user.project.data.name == "Pasted cells"
    with answering(user, Answer.Discard):
        user.window.files.start("sample:iris")
    assert (user.layers[0], user.layers[-1]) == (4, 3)


def test_an_ambiguous_table_names_its_line_and_opens_with_one_click(user, tmp_path):
    rows = [["cm", "kg", ""], *([150 + n, 50 + n % 7, "ab"[n % 2]] for n in range(20))]
    before = user.project
    open_file(user, write_table(tmp_path / "units.csv", ["height", "weight", "team"], rows))
    assert user.project is before and "Line 2" in said(user) and "--" not in said(user)
    user.remedy("Skip line 2")
    user.settle()
    assert len(user.project.data.table) == 20


def test_one_refusal_is_worded_for_python_the_commands_and_the_window():
    ways = Remedy("Skip it", {"skip_lines": "2"}), Remedy("Choose another target", {"target": ...})
    refusal = Refusal('Line 2 has "--x" in it.', *ways)
    said = 'Line 2 has "--x" in it. Skip it{}; or choose another target{}'.format
    assert str(refusal) == said(" with skip_lines='2'", " with target=…")
    assert advice(refusal.cause, ways, as_flags) == said(" with --skip-lines 2", " with --target")
    assert Notice.of(refusal).text == said("", ".")


def test_a_last_column_that_cannot_be_the_target_still_opens(user, tmp_path):
    rows = [[n % 5 + n / 50, "ab"[n % 2], f"2020-01-{n + 1:02}"] for n in range(25)]
    open_file(user, write_table(tmp_path / "dated.csv", ["size", "team", "day"], rows))
    assert user.project.data.targets == ("team",) and '"day" (dates' in said(user)


def test_another_sheet_is_offered_whether_or_not_the_first_can_be_read(user, tmp_path):
    from openpyxl import Workbook

    good = [["x", "y"], *([n + 0.5, "ab"[n % 2]] for n in range(12))]
    for name, first in {"both": good[:9], "second": [*good[:6], ["oops", "a"], *good[6:]]}.items():
        book = Workbook()
        for sheet, rows in (book.active, first), (book.create_sheet("R&D"), good):
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / f"{name}.xlsx")
        open_file(user, tmp_path / f"{name}.xlsx")
        user.remedy('Open "R&D"')
        user.settle()
        data = user.project.data
        assert (data.name, data.origin.detected.sheet, len(data.table)) == (f"{name}.xlsx", "R&D", 12)


def test_a_column_that_gives_a_new_target_away_is_pointed_out(user, tmp_path):
    random = np.random.default_rng(0)
    rows = [["ab"[n % 2], ("no", "yes")[n % 2], *random.normal(size=3).round(3)] for n in range(80)]
    open_file(user, write_table(tmp_path / "leak.csv", ["team", "twin", "p", "q", "r"], rows))
    user.choose(user.canvas.headers[user.project.network.output_level].target, "team")
    user.wait(lambda: "gives the target away" in said(user))
    user.remedy('Leave out "twin"')
    assert user.project.model.columns == ("p", "q", "r")


def test_refused_and_cancelled_files_leave_the_open_work_alone(user, tmp_path):
    step(user)
    save_as(user, tmp_path / "good.nnb")
    step(user)
    work, whole = user.project, (tmp_path / "good.nnb").read_bytes()
    broken = {"cut.nnb": whole[:-200], "junk.nnb": b"\0" * 99, "empty.csv": b"", "bad.json": b'{"format": 1'}
    for name, content in broken.items():
        (tmp_path / name).write_bytes(content)
    with answering(user):
        for name in *broken, "vanished.csv":
            open_file(user, tmp_path / name)
            assert user.project is work and user.session.notice.is_problem and name in said(user)
        user.window.files.open(str(plants(tmp_path / "plants.csv")))
        user.window.status.cancel.click()
        user.qtbot.wait(200)
    assert user.project is work and user.window.windowTitle().startswith("good.nnb")


def test_recent_files_and_the_folder_are_remembered(user, tmp_path):
    (folder := tmp_path / "R&D").mkdir()
    open_file(user, plants(tmp_path / "a&b.csv"))
    save_as(user, folder / "kept")
    assert list(entries(user.window.files.recent))[:2] == ["kept.nnb", "a&b.csv"]
    with answering(user, "weights-here"):
        press(user, Qt.Key.Key_E)
    assert (folder / "weights-here.json").exists()
    user.sample("xor")
    pick(user.window.files.recent, "kept")
    user.settle()
    assert user.project.data.name == "a&b.csv"


def test_every_export_is_written_and_predicts_what_the_window_does(user, tmp_path):
    import onnxruntime

    step(user)
    model, x = user.project.model, np.random.default_rng(0).uniform(-1, 1, (20, 2))
    for name, export in EXPORTS.items():
        with answering(user, tmp_path / f"{name}.v2"):
            pick(user.window.files.exports, export.label)
        assert (tmp_path / f"{name}.v2{export.suffix}").read_bytes() == export.content(model)
    wanted = model.predict_proba(x)
    assert np.allclose(nnbuilder.load_model(tmp_path / "json.v2.json").predict_proba(x), wanted, atol=1e-6)
    onnx = onnxruntime.InferenceSession(tmp_path / "onnx.v2.onnx")
    assert np.allclose(onnx.run(None, {"x1": x[:, :1], "x2": x[:, 1:]})[0][:, -1], wanted[:, 1], atol=1e-5)
    assert "predict" in runpy.run_path(tmp_path / "numpy.v2.py")


def test_a_file_that_the_added_suffix_would_hit_is_asked_about(user, tmp_path):
    (old := tmp_path / "weights.json").write_text("precious")
    with answering(user, tmp_path / "weights", Answer.No, Answer.Cancel) as questions:
        user.click(user.window.toolbar.export)
    assert old.read_text() == "precious" and questions == ["weights.json exists already. Replace it?"]
    with answering(user, tmp_path / "weights.json.json", Answer.Yes):
        user.click(user.window.toolbar.export)
    assert nnbuilder.load_model(old).layers == user.layers and "not been trained" in said(user)


def test_an_empty_canvas_has_nothing_to_export(user):
    with answering(user):
        press(user, Qt.Key.Key_N)
        press(user, Qt.Key.Key_E)
    assert "nothing to export" in said(user)


def test_the_data_is_exported_as_text_and_never_over_its_source(user, tmp_path):
    open_file(user, source := odd_table(tmp_path / "odd.csv"))
    written = source.read_bytes()
    with answering(user, tmp_path / "out"):
        pick(user.window.files.exports, "Data")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header[:3] == [ODD_NAMES[0], "'=1+1", ODD_NAMES[2]] and {row[2] for row in rows} == {"<i>", "'=A1"}
    with answering(user, source, Answer.Yes):
        pick(user.window.files.exports, "Data")
    assert source.read_bytes() == written and "Choose another name" in said(user)


def pixels(image, size):
    small = image.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation)
    small = small.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(small.constBits(), np.uint8).astype(float)


def test_each_picture_is_the_same_as_png_and_as_svg_and_keeps_text_as_text(user, tmp_path):
    open_file(user, odd_table(tmp_path / "odd.csv"))
    user.train(20)
    metrics = user.window.context.places.show("build.metrics")
    user.wait(lambda: metrics.is_current)
    exports, plot = user.window.files.exports, user.window.build.regions.plot
    titles, size = [text for text, action in entries(exports).items() if action.menu()], plot.size()
    assert {"Network diagram", "Decision regions", "Loss", "Parameters", "Confusion matrix"} <= set(titles)
    texts, embedded = {}, {}
    for title in titles:
        for kind in "PNG", "SVG":
            with answering(user, tmp_path / title):
                pick(exports, title, kind)
        tree, renderer = ET.parse(tmp_path / f"{title}.svg"), QSvgRenderer(str(tmp_path / f"{title}.svg"))
        texts[title] = {"".join(each.itertext()).strip() for each in tree.findall(".//{*}text")}
        embedded[title] = len(tree.findall(".//{*}image"))
        png = QImage(tmp_path / f"{title}.png")
        drawn = QImage(png.size(), QImage.Format.Format_RGB32)
        with QPainter(drawn) as painter:
            renderer.render(painter)
        seen, wanted = (pixels(image, renderer.defaultSize() / 4) for image in (drawn, png))
        assert np.corrcoef(seen, wanted)[0, 1] > 0.9, title
        assert png.pixelColor(0, 0) == QColor(THEME.colors.surface)
    assert (embedded["Decision regions"], embedded["Loss"], embedded["Confusion matrix"]) == (1, 0, 0)
    assert {*ODD_CLASSES, *ODD_NAMES[:2]} <= texts["Decision regions"] and ODD_NAMES[0] in texts["Network diagram"]
    assert plot.size() == size
    loss = user.window.build.loss.scores
    assert {loss.training.text(), loss.held_out.text()} <= texts["Loss"]
    assert any(re.match(r"held.out", text) and "%" in text for text in texts["Decision regions"])


def test_skipping_lines_is_explained_and_then_they_are_named(user, tmp_path):
    header, rows = ["x", "y", "team"], [[n + 0.5, n % 7, "ab"[n % 2]] for n in range(20)]
    open_file(user, write_table(tmp_path / "two.csv", header, [*rows, ["Second"], header, *rows]))
    assert list(user.window.notice_bar.buttons) == ["Skip these lines and read the rest", "Read only the first table"]
    user.remedy("Skip these lines")
    user.settle()
    assert len(user.project.data.table) == 40 and said(user).splitlines()[1:] == ["Lines skipped: 22-23."]


@pytest.mark.parametrize("by_sample", [True, False])
def test_replacing_a_network_trained_on_a_table_is_said_and_can_be_undone(user, tmp_path, by_sample):
    step(user)
    open_file(user, plants(tmp_path / "plants.csv"))
    assert "replaced" not in said(user)
    step(user)
    trained = user.project
    with answering(user, Answer.Discard):
        user.sample("xor") if by_sample else open_file(user, plants(tmp_path / "other.csv"))
    assert "replaced the network that you trained on plants.csv" in said(user)
    undo = user.session.notice.remedies["Undo"]
    step(user)
    undo()
    assert user.project is trained


def test_weights_are_named_after_the_data_and_the_dialog_offers_every_format(user, tmp_path):
    open_file(user, plants(tmp_path / "my plants.csv"))
    with answering(user, tmp_path / "typed.onnx"):
        press(user, Qt.Key.Key_E)
    assert (tmp_path / "typed.onnx").read_bytes() == EXPORTS["onnx"].content(user.project.model)

    def accept_as_torch():
        dialog = QApplication.activeModalWidget()
        offered.append(dialog.selectedFiles()[0])
        dialog.selectNameFilter(dialog.nameFilters()[-1])
        dialog.accept()

    offered = []
    QTimer.singleShot(0, accept_as_torch)
    user.click(user.window.toolbar.export)
    user.settle()
    assert offered == [str(tmp_path / "my_plants_weights.json")]
    assert (tmp_path / "my_plants_weights.py").read_bytes() == EXPORTS["torch"].content(user.project.model)


def test_a_control_character_in_a_name_leaves_an_svg_valid(user):
    x = np.arange(40.0)
    user.session.open(start_project(from_arrays({"a\x01b": x, "c\x0b\uffff": x % 7}, np.where(x > 19, "y\x1b", "n"))))
    user.settle()
    for widget in user.canvas, user.window.build.regions.plot:
        with picture_of(widget) as picture:
            assert "a b" in "".join(ElementTree.fromstring(picture.svg("A\x02")).itertext())
