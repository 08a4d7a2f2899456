"""The functions behind `import nnbuilder`, which the command line calls too."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.loading import load
from nnbuilder.data.splits import LEAST_ROWS
from nnbuilder.engine.settings import SETTINGS, Settings, check_count
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.files import PathLike
from nnbuilder.model.fitting import EpochProgress, continue_fit, hold_out, new_model, with_every_row
from nnbuilder.model.model import Model
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.history import Chronicle, History
from nnbuilder.sizing import search as sizing
from nnbuilder.sizing.best import finder
from nnbuilder.sizing.problem import Problem

Hidden = int | Iterable[int]
Activations = str | Sequence[str]

BEST_SETTINGS = ("held_out", "split", "split_seed", "seed")


class Unwritten(Refusal):
    """The training is done, but its predictions or its report could not be written."""

    model: Model


def train(
    data: Dataset | PathLike,
    hidden: Hidden | None = None,
    *,
    activation: Activations | None = None,
    epochs: int | None = None,
    test: Any = None,
    threshold: float | None = None,
    predictions: PathLike | None = None,
    use_every_row: bool = False,
    report: PathLike | None = None,
    report_rows: bool = False,
    progress: EpochProgress | None = None,
    **chosen: Any,
) -> Model:
    """Train for exactly `epochs`, or else until it stops improving. Whatever is not given is chosen from the data.

    `hidden` lists the widths of the hidden layers. `activation` is one name for all of them, or a name for each.
    The further keywords are the command's options, such as `learning_rate`, `split` and `seed`.
    """
    data = _dataset(data)
    settings = settings_for(data, hidden, epochs, **chosen)
    suggestion = suggest(data, plain=hidden is not None and epochs is not None)
    widths = suggestion.hidden if hidden is None else _widths(hidden)
    names = _names(activation or suggestion.activation)
    if len(names) not in (1, len(widths)):
        raise Refusal(
            f"There are {len(names)} activations for {len(widths)} hidden layers. Give one for all, or one for each. "
            "The output layer's follows from the target."
        )
    data, split = hold_out(data, settings, test)
    model = new_model(data, split.training, widths, names * len(widths) if len(names) == 1 else names, settings)
    model = model if threshold is None else model.with_threshold(threshold)
    chronicle = Chronicle()
    model = continue_fit(model, data, split, settings, epochs, progress, None if report is None else chronicle.note)
    sizes = {"hidden": None if hidden is None else [widths], "activation": activation and names, "epochs": epochs}
    asked = sizes | {"test": test, "threshold": threshold, "use_every_row": use_every_row} | chosen
    return _concluded(model, data, settings, _Call("train", asked, predictions, report, report_rows, chronicle.history))


def search(
    data: Dataset | PathLike,
    candidates: Iterable[Hidden] | None = None,
    folds: int = 5,
    epochs: int | None = None,
    *,
    activation: Activations | None = None,
    test: Any = None,
    threshold: float | None = None,
    predictions: PathLike | None = None,
    use_every_row: bool = False,
    report: PathLike | None = None,
    report_rows: bool = False,
    progress: Progress | None = None,
    **chosen: Any,
) -> sizing.SearchResult:
    """Cross-validate sizes such as [(), (4,), (8, 8)], and train the smallest that is about as good as the best.

    The other keywords are those of `train`, but `progress` is called with the fraction done.
    """
    data = _dataset(data)
    if "hidden" in chosen:
        raise Refusal("A search finds the hidden layers. List the sizes to try as candidates, as in [(4,), (8, 8)].")
    if candidates is not None and not isinstance(candidates, Iterable):
        raise Refusal(f"The candidates are a list of sizes, as in [(4,), (8, 8)]; not {candidates!r}.")
    sizes = None if candidates is None else [_widths(each) for each in islice(candidates, sizing.CANDIDATES.most + 1)]
    settings = settings_for(data, sizes, epochs, **chosen)
    usual = suggest(data, plain=sizes is not None and epochs is not None).activation
    problem, names = Problem.of(data, settings, test, threshold), _names(activation or usual)
    result = sizing.search(problem, names, sizes, folds, epochs, progress or no_progress)
    grid = {"hidden": sizes, "activation": activation and names, "folds": folds, "epochs": epochs}
    asked = grid | {"test": test, "threshold": threshold, "use_every_row": use_every_row} | chosen
    call = _Call("search", asked, predictions, report, report_rows)
    return replace(result, model=_concluded(result.model, problem.data, settings, call))


def best(
    data: Dataset | PathLike,
    *,
    test: Any = None,
    threshold: float | None = None,
    predictions: PathLike | None = None,
    use_every_row: bool = False,
    report: PathLike | None = None,
    report_rows: bool = False,
    progress: Progress | None = None,
    **chosen: Any,
) -> finder.BestResult:
    """Train a team of networks, and distil it into the smallest one that keeps its skill.

    It chooses its own sizes and training. The keywords are those of `search` for held-out rows, and `seed`.
    """
    data = _dataset(data)
    if others := [name for name, value in chosen.items() if name not in BEST_SETTINGS and value is not None]:
        raise Refusal(f"best chooses its own network and training, so it takes no {others[0]}. Use train or search.")
    settings = settings_for(data, None, None, **chosen)
    problem = Problem.of(data, settings, test, threshold)
    result = finder.best(problem, progress or no_progress)
    asked = {"test": test, "threshold": threshold, "use_every_row": use_every_row} | chosen
    call = _Call("best", asked, predictions, report, report_rows)
    return replace(result, model=_concluded(result.model, problem.data, settings, call))


def settings_for(data: Dataset, size: object, epochs: int | None, **chosen: Any) -> Settings:
    """Fill in the settings that were not chosen. A run of a chosen size and length stays plain, with no penalty."""
    for name, value in chosen.items():
        if name not in SETTINGS:
            raise Refusal(f'There is no setting "{name}". The settings are: {", ".join(SETTINGS)}.')
        is_name = SETTINGS[name].kind is str
        if value is not None and not isinstance(value, str if is_name else Real):
            raise Refusal(f"{name} must be a {'name' if is_name else 'number'}, not {value!r}.")
    is_plain = size is not None and epochs is not None
    suggestion = suggest(data, is_plain)
    if is_plain:
        suggestion = replace(suggestion, l2=0.0)
    elif suggestion.decay_epochs and epochs is not None:
        check_count("number of epochs", epochs, least=0)
        suggestion = replace(suggestion, decay_epochs=epochs)
    if chosen.get("held_out") and chosen.get("split") is None and data.has_target.sum() < LEAST_ROWS:
        chosen["split"] = "random"  # A share that was asked for is held out of even a tiny table.
    return suggestion.settings(**chosen)


class _Call(NamedTuple):
    verb: str
    asked: Mapping[str, Any]
    """The keywords that bear on the model."""
    predictions: PathLike | None
    report: PathLike | None
    report_rows: bool
    history: History = History()


def _concluded(model: Model, data: Dataset, settings: Settings, call: _Call) -> Model:
    """What follows the choosing and the training, whichever way those were done."""
    if call.asked["use_every_row"] and model.report and model.report.held_out:
        model = with_every_row(model, data, settings)
    try:
        _write_results(model, data, settings, call)
    except Refusal as refusal:
        unwritten = Unwritten(refusal.cause, *refusal.remedies)
        unwritten.model = model
        raise unwritten from refusal.__cause__
    return model


def _write_results(model: Model, data: Dataset, settings: Settings, call: _Call) -> None:
    done = model.report
    assert done is not None and done.split is not None
    for path in filter(None, (call.predictions, call.report)):
        from nnbuilder.formats.replacing import check_not_source  # A plain run starts without the formats.

        check_not_source(path, call.asked["test"])
    if call.predictions is not None:
        from nnbuilder.formats.export.predictions import write_with_roles

        write_with_roles(call.predictions, data, done.split, model)
    if call.report is not None:
        from nnbuilder.formats.report.command import command_of
        from nnbuilder.formats.report.page import write_report
        from nnbuilder.project.document import Project

        earlier = done.held_out if done.earlier_split else None
        history = History(done.epochs, call.history.curve) if earlier else call.history
        project = Project(model, settings, data, done.split, history, learned=True, earlier=earlier)
        write_report(call.report, project, command_of(call.verb, data, call.asked), call.report_rows)


def _dataset(data: object) -> Dataset:
    if isinstance(data, str | os.PathLike):
        return load(data)
    if not isinstance(data, Dataset):
        raise Refusal(f"The data must come from load(path) or from_arrays(x, y), not be a {type(data).__name__}.")
    return data


def _widths(hidden: Any) -> tuple[int, ...]:
    if isinstance(hidden, Integral):
        return (int(hidden),)
    if isinstance(hidden, str) or not isinstance(hidden, Iterable):
        raise Refusal(f"Hidden layers are given by their widths, as in (8, 8), or () for none; not {hidden!r}.")
    for width in (widths := tuple(hidden)):
        check_count("width of a hidden layer", width, least=1)
    return tuple(map(int, widths))


def _names(activation: Any) -> list[str]:
    is_several = isinstance(activation, Iterable) and not isinstance(activation, str)
    return list(map(str, activation)) if is_several else [str(activation)]
