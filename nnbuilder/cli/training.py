"""The commands that train: their options, and what they do."""

import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, get_args

from nnbuilder import api
from nnbuilder.cli import reports
from nnbuilder.cli.commands import add_report_options, check_out
from nnbuilder.cli.console import progress, say, warn
from nnbuilder.cli.reading import add_reading_options, read_options
from nnbuilder.data.dataset import Dataset, Task
from nnbuilder.data.loading import load
from nnbuilder.data.options import KINDS
from nnbuilder.engine.activations import HIDDEN_ACTIVATIONS
from nnbuilder.engine.settings import SETTINGS
from nnbuilder.errors import Refusal
from nnbuilder.files import FileInUse
from nnbuilder.formats.export.catalog import format_of
from nnbuilder.formats.opening import kind_of
from nnbuilder.model.model import Model

SETTING_OPTIONS = [name for name in SETTINGS if name != "self_stop"]
"""A command stops by itself unless it is given --epochs."""


OTHER_OPTIONS = ("activation", "test", "threshold", "predictions", "use_every_row", "report", "report_rows")


def train_options(parser: ArgumentParser) -> None:
    network = _learning(parser)
    network("--hidden", type=_widths, metavar="8,8", help="the widths of the hidden layers, or none")


def search_options(parser: ArgumentParser) -> None:
    network = _learning(parser)
    network(
        "--hidden",
        "--candidate",
        type=_widths,
        action="append",
        metavar="8,8",
        help="a size to try; repeat for each (default: a range that suits the data)",
    )
    network("--folds", type=int, default=5, metavar="N", help="the folds of the cross-validation (default: 5)")


def best_options(parser: ArgumentParser) -> None:
    _table_and_settings(parser, api.BEST_SETTINGS)


def _learning(parser: ArgumentParser) -> Callable[..., object]:
    """The options that `train` and `search` share. Gives the way to add one about the network."""
    add = _table_and_settings(parser, SETTING_OPTIONS)
    add("--epochs", type=int, metavar="N", help="train exactly this long (default: stop by itself, keep the best)")
    network = parser.add_argument_group("network", "What is not given is chosen from the data.").add_argument
    network(
        "--activation",
        type=lambda text: [name.strip().lower() for name in text.split(",")],
        metavar="NAME",
        help=f"one for all hidden layers, or one each as in tanh,relu: {', '.join(HIDDEN_ACTIVATIONS)}",
    )
    return network


def _table_and_settings(parser: ArgumentParser, settings: Sequence[str]) -> Callable[..., object]:
    """The options of every command that trains. Gives the way to add one about training."""
    parser.add_argument("data", metavar="DATA", help="a table's path, or sample:NAME")
    parser.add_argument("--out", metavar="FILE", help="save the weights here, such as weights.json")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    add_report_options(parser)

    add = parser.add_argument_group("columns").add_argument
    add("--target", action="append", metavar="COLUMN", help="what to predict (default: the last column)")
    add("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out; may repeat")
    add("--task", choices=get_args(Task), help="default: from the target")
    add(
        "--type",
        action="append",
        default=[],
        type=_column_type,
        metavar="COLUMN=TYPE",
        help=f"read a column as one of: {', '.join(KINDS)}; may repeat",
    )

    held = parser.add_argument_group("held-out rows", "They take no part in training, and give the score.").add_argument
    held("--test", metavar="TABLE", help="hold out this second table")
    held("--predictions", metavar="FILE", help="write the table with each row's role and prediction, as CSV")
    held("--use-every-row", action="store_true", help="after scoring, train on the held-out rows too")
    add = parser.add_argument_group("training").add_argument
    add("--threshold", type=float, metavar="P", help="of two classes, say the second above this (default: 0.5)")
    for name in settings:
        setting = SETTINGS[name]
        (held if name in ("held_out", "split", "split_seed") else add)(
            f"--{name.replace('_', '-')}",
            type=str.lower if setting.choices else setting.kind,
            choices=setting.choices or None,
            metavar=None if setting.choices else {int: "N", float: "X", str: "HOW"}[setting.kind],
            help=f"{setting.help} Default: {'from the data' if setting.is_suggested else setting.default}.",
        )
    add_reading_options(parser)("--keep-totals", action="store_true", help="a row that looks like totals is data")
    return add


def _widths(text: str) -> tuple[int, ...]:
    if text.strip().lower() == "none":
        return ()
    if not re.fullmatch(r" *[0-9]+ *(, *[0-9]+ *)*", text):
        raise ArgumentTypeError(f'give the widths as in 8,8, or none for no hidden layer; not "{text}"')
    return tuple(map(int, text.split(",")))


def _column_type(text: str) -> tuple[str, str]:
    column, _, kind = text.rpartition("=")
    if not column:
        raise ArgumentTypeError(f'give a column and its type, as in zip=category; not "{text}"')
    return column, kind.strip()


def train_command(arguments: Namespace) -> None:
    data = _prepare(arguments)
    with _keeping_weights(arguments.out), progress("Training", arguments.epochs) as report:
        model = api.train(data, arguments.hidden, epochs=arguments.epochs, progress=report, **_chosen(arguments))
    _conclude(arguments, data, model)


def search_command(arguments: Namespace) -> None:
    data = _prepare(arguments)
    with _keeping_weights(arguments.out), progress("Searching") as report:
        result = api.search(
            data, arguments.hidden, arguments.folds, arguments.epochs, progress=report, **_chosen(arguments)
        )
    _conclude(arguments, data, result.model, reports.search_table(result), reports.search_json(result))


def best_command(arguments: Namespace) -> None:
    data = _prepare(arguments)
    with _keeping_weights(arguments.out), progress("Finding the best model") as report:
        result = api.best(data, progress=report, **_chosen(arguments))
    _conclude(arguments, data, result.model, reports.best_table(result), reports.best_json(result))


def _prepare(arguments: Namespace) -> Dataset:
    sources = [arguments.data, *filter(None, [arguments.test])]
    check_out(arguments.out, ".json", *sources)
    check_out(arguments.predictions, ".csv", *sources)
    check_out(arguments.report, ".html", *sources)
    written = [Path(each).resolve() for each in (arguments.out, arguments.predictions, arguments.report) if each]
    if len(set(written)) < len(written):
        raise Refusal("The weights, the predictions and the report need a file each.")
    if (kind := kind_of(arguments.data)) != "table":
        raise Refusal(f"{arguments.data} looks like a {kind} file. Training needs a table, such as a CSV file.")
    if arguments.out is not None and format_of(arguments.out) not in (None, "json"):
        raise Refusal(f"--out saves the weights as JSON. Then make {arguments.out} from them with nnbuilder export.")
    with progress("Reading") as report:
        data = load(
            arguments.data,
            arguments.target,
            ignore=arguments.ignore,
            task=arguments.task,
            options=read_options(arguments),
            progress=report,
        )
    for remark in reports.remarks(data):
        warn(remark)
    return data


@contextmanager
def _keeping_weights(out: str | None) -> Iterator[None]:
    try:
        yield
    except api.Unwritten as unwritten:
        if out is not None:
            _save(unwritten.model, out)
            warn(f"Saved {out}.")
        raise


def _save(model: Model, out: str) -> None:
    try:
        model.save(out)
    except FileInUse as refusal:
        names = (Path(out).with_stem(f"{Path(out).stem}-{number}") for number in count(2))
        model.save(spare := next(name for name in names if not name.exists()))
        raise Refusal(f"{out} is now open in another program, so the weights are in {spare}.") from refusal


def _conclude(
    arguments: Namespace, data: Dataset, model: Model, preface: str = "", extra: dict[str, Any] | None = None
) -> None:
    # Saving comes first, so that a closed pipe cannot cost the weights.
    if arguments.out is not None:
        _save(model, arguments.out)
    if arguments.json:
        say(json.dumps(reports.as_json(data, model) | (extra or {}), allow_nan=False))
        return
    settings = None
    if "epochs" in arguments:
        chosen = {name: getattr(arguments, name) for name in SETTING_OPTIONS}
        settings = api.settings_for(data, arguments.hidden, arguments.epochs, **chosen)
    say("\n".join(filter(None, [preface, reports.summary(data, model, settings)])))
    warn(f"Saved {arguments.out}." if arguments.out else "To keep the weights, add --out weights.json")


def _chosen(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in (*SETTING_OPTIONS, *OTHER_OPTIONS) if name in arguments}
