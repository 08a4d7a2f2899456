"""The commands that use a trained model: their options, and what they do."""

import json
import math
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nnbuilder.cli import reports
from nnbuilder.cli.commands import add_report_options, check_out
from nnbuilder.cli.console import progress, say, warn
from nnbuilder.cli.reading import add_reading_options, read_options
from nnbuilder.errors import Remedy, no_progress
from nnbuilder.files import file_name
from nnbuilder.formats.export.catalog import EXPORTS, chosen_export, export
from nnbuilder.formats.export.predictions import is_workbook_name, predict_table
from nnbuilder.formats.flags import as_flags
from nnbuilder.formats.opening import open_model
from nnbuilder.results.case import Case


def predict_options(parser: ArgumentParser) -> None:
    parser.add_argument("weights", metavar="WEIGHTS", help="a weights file or a project")
    parser.add_argument("table", metavar="TABLE", help="a table with the model's input columns, or sample:NAME")
    parser.add_argument("--out", metavar="FILE", help="a .csv or .xlsx file to write (default: CSV on standard output)")
    parser.add_argument(
        "--keep", action="append", metavar="COLUMN", help="write only this column and the prediction; may repeat"
    )
    add_reading_options(parser)


def score_options(parser: ArgumentParser) -> None:
    parser.add_argument("weights", metavar="MODEL", help="a weights file or a project")
    parser.add_argument("table", metavar="TABLE", help="a table with the model's input columns and its target")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    add_report_options(parser)
    add_reading_options(parser)


def export_options(parser: ArgumentParser) -> None:
    parser.add_argument("weights", metavar="WEIGHTS", help="a weights file or a project")
    parser.add_argument("out", metavar="OUT", help="the file to write")
    parser.add_argument("--to", choices=EXPORTS, help="the format (default: from OUT's suffix, with numpy for .py)")


def predict_command(arguments: Namespace) -> None:
    check_out(
        arguments.out, ".xlsx" if is_workbook_name(arguments.out or "") else ".csv", arguments.weights, arguments.table
    )
    model, options = open_model(arguments.weights), read_options(arguments)
    # A bar would break into the rows where both go to one terminal.
    is_quiet = arguments.out is None and sys.stdout.isatty()
    with progress("Predicting") as report:
        out = sys.stdout.buffer if arguments.out is None else arguments.out
        warnings = predict_table(
            model, arguments.table, out, options, no_progress if is_quiet else report, arguments.keep
        )
    for warning in warnings:
        warn(warning)


def score_command(arguments: Namespace) -> None:
    check_out(arguments.report, ".html", arguments.weights, arguments.table)
    model = open_model(arguments.weights)
    with progress("Reading") as report:
        table = model.read_labelled(arguments.table, options := read_options(arguments), report)
    doubts = model.doubts(table)
    # Only the file can name the lines, and it is worth reading again only if there is something to say.
    for warning in (
        model.doubts(model.read(arguments.table, options)) if doubts and Path(arguments.table).is_file() else doubts
    ):
        warn(warning)
    with progress("Scoring") as report:
        case = Case.of_table(model, table, file_name(arguments.table))
        score, rises = case.score, case.importance(report)
    if arguments.report is not None:
        _write_report(arguments, case)
    if arguments.json:
        rises_json = {name: rise if math.isfinite(rise) else None for name, rise in rises.items()}
        say(json.dumps(score.figures() | {"importance": rises_json}, allow_nan=False))
    else:
        say(reports.score_summary(score, rises))


def _write_report(arguments: Namespace, case: Case) -> None:
    from nnbuilder.formats.report.command import reading_keywords
    from nnbuilder.formats.report.page import write_report

    names = [file_name(path) for path in (arguments.weights, arguments.table)]
    command = f"nnbuilder score {shlex.join(names)} {as_flags(Remedy('', reading_keywords(read_options(arguments))))}"
    with progress("Writing the report") as report:
        write_report(arguments.report, case, command.strip(), arguments.report_rows, report)


def export_command(arguments: Namespace) -> None:
    check_out(arguments.out, chosen_export(arguments.out, arguments.to).suffix, arguments.weights)
    export(open_model(arguments.weights), arguments.out, arguments.to)
    warn(f"Saved {arguments.out}.")
