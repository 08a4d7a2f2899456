"""The command that repeats a run."""

import shlex
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import AUTOMATIC, ReadOptions, line_ranges_text
from nnbuilder.data.samples.catalog import SAMPLES, make_sample
from nnbuilder.engine.settings import SETTINGS
from nnbuilder.errors import Remedy
from nnbuilder.formats.flags import as_flags
from nnbuilder.model.inputs import inputs_for
from nnbuilder.model.names import hidden_text
from nnbuilder.model.outputs import Classes
from nnbuilder.model.units import without_scaling
from nnbuilder.project.document import Project, data_of

SECOND_TABLE = "SECOND_TABLE"


def command_of(verb: str, data: Dataset, keywords: Mapping[str, Any]) -> str:
    """`keywords` are those of the function of that name. Empty if no command could read this data."""
    if (source := _source(data)) is None:
        return ""
    chosen = {name: value for name, value in keywords.items() if value is not None and value is not False}
    if (test := chosen.get("test")) is not None:
        chosen["test"] = PurePath(test).name if isinstance(test, str | PurePath) else SECOND_TABLE
    if "hidden" in chosen:
        chosen["hidden"] = list(map(hidden_text, chosen["hidden"]))
    if "activation" in chosen:
        chosen["activation"] = ",".join(chosen["activation"])
    ignored = [name for name, reason in data.left_out.items() if reason == "chosen"] + chosen.pop("ignore", [])
    is_numbered = data.table[data.targets[0]].kind == "number"
    roles = {"target": data.targets, "task": [data.task] * is_numbered, "ignore": ignored}
    reading = reading_keywords(data.origin.options) if data.origin else {}
    return " ".join(["nnbuilder", verb, source, as_flags(Remedy("", roles | reading | chosen))])


def command_for(project: Project) -> tuple[str, str]:
    """For a network that was trained in the window: the command, and how far it falls short."""
    data, model, settings, history = data_of(project), project.model, project.settings, project.history
    changed = (name for name, each in SETTINGS.items() if each.is_suggested or getattr(settings, name) != each.default)
    keywords: dict[str, Any] = {
        "ignore": [name for name in data.features if name not in (*model.kinds, *data.spare)],
        "hidden": [model.layers[1:-1]],
        "activation": model.network.activations[:-1] or None,
        **{name: getattr(settings, name) for name in changed if name != "self_stop"},
        "epochs": None if settings.self_stop else history.epoch,
        "use_every_row": project.earlier is not None,
    }
    if settings.split == "file":
        keywords |= {"split": None, "test": SECOND_TABLE}
    if isinstance(model.output, Classes) and model.output.has_threshold:
        keywords["threshold"] = model.output.threshold
    columns = [name for name in data.features if name in model.kinds and name not in data.spare]
    caveat = ""
    plain = replace(model, inputs=inputs_for(data, columns, project.split.training))
    if model.inputs != (plain if settings.scales else without_scaling(plain)).inputs:
        caveat = "It trains the same layers on the plain columns, so its network will differ from this one."
    elif not _began_at_its_seed(project) or any(not mark.is_best for mark in history.marks):
        caveat = "It trains the same shape. This network was found or edited in the window, so the weights will differ."
    return command_of("train", data, keywords), caveat


def _began_at_its_seed(project: Project) -> bool:
    """An edit before the first epoch leaves no mark on the timeline."""
    if not project.history.moments:
        return False
    first, settings = project.history.moments[0].model.network, project.settings
    seeded = first.restarted(settings.seed, settings.initializer)
    return all(np.allclose(*pair, atol=1e-6) for pair in zip(first.matrices, seeded.matrices, strict=True))


def _source(data: Dataset) -> str | None:
    if data.origin is not None:
        is_file = data.origin.text is None and not (data.painted or data.edited)
        return shlex.quote("./" * data.name.startswith("-") + data.name) if is_file else None
    is_sample = data.name in SAMPLES and not data.painted and data.recipe == make_sample(data.name).recipe
    return f"sample:{data.name}" if is_sample else None


def reading_keywords(options: ReadOptions) -> dict[str, Any]:
    given = {each.name: getattr(options, each.name) for each in fields(options)}
    given |= {"skip_lines": line_ranges_text(options.skip_lines)} if options.skip_lines else {}
    return {name: value for name, value in given.items() if value != getattr(AUTOMATIC, name)}
