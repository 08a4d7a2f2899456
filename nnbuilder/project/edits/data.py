"""Edits of what a project learns from: new data, changed data, or another target."""

from collections.abc import Sequence
from dataclasses import replace

from nnbuilder.data.dataset import Dataset, Task
from nnbuilder.data.roles import with_role, with_target
from nnbuilder.data.samples.catalog import SAMPLES, generate_for_shape, regenerate
from nnbuilder.data.splits import Rows
from nnbuilder.engine.settings import Settings
from nnbuilder.model.fitting import new_model, plan_of
from nnbuilder.model.inputs import inputs_for, readers_of
from nnbuilder.model.model import Model
from nnbuilder.model.suggestion import SUGGESTED, suggest
from nnbuilder.model.units import is_scaled
from nnbuilder.project.document import Project, data_of, empty_model
from nnbuilder.project.edits.inputs_outputs import (
    bind_as_built,
    fit_outputs,
    insert_inputs,
    keep_inputs,
    remove_inputs,
    rescaled,
)
from nnbuilder.project.edits.scaling import for_hand_work, needs_no_scaling, starting_scaling, with_scaling
from nnbuilder.project.edits.settings import reset
from nnbuilder.project.history import History
from nnbuilder.project.kept import has_kinds
from nnbuilder.project.splits import carried_split, fresh_split, unknown_split

SUGGESTED_SETTINGS = (*SUGGESTED, "seed", "split_seed")


def start_project(data: Dataset, settings: Settings | None = None) -> Project:
    """The data with the network and settings that suit it, ready to train."""
    usual = _suggested_settings(data)
    split = fresh_split(data, settings or usual)
    settings = settings or replace(usual, scaling=starting_scaling(data, split.training))
    return suggested_network(Project(settings=settings, data=data, split=split))


def suggested_network(project: Project) -> Project:
    suggestion = suggest(data_of(project))
    return with_hidden(project, suggestion.hidden, [suggestion.activation] * len(suggestion.hidden))


def with_hidden(project: Project, hidden: Sequence[int], activations: Sequence[str]) -> Project:
    """An untrained network with these hidden layers, and inputs and outputs that fit the data."""
    if project.split.why_none in ("unknown", "used"):
        project = reset(project)
    model = new_model(data_of(project), project.split.training, hidden, activations, project.settings)
    if project.fits_data and project.model.classes:
        model = replace(model, output=project.model.output)  # It holds the threshold.
    return replace(project, model=model, history=History(), learned=False, earlier=None)


def adopt(project: Project, model: Model) -> Project:
    """Put a model that was trained or built elsewhere, on the project's training rows, on the canvas."""
    history = History(model.report.epochs if model.report else 0)
    model = project.as_set(replace(model, report=None))
    project = project.keeping_run() if project.history.epoch else project
    return replace(project, model=model, history=history, learned=True, earlier=None).keeping_run()


def cleared(project: Project) -> Project:
    """An empty canvas beside the same data."""
    return for_hand_work(reset(replace(project, model=empty_model(), drawing=None)))


def open_data(project: Project, data: Dataset | None) -> Project:
    """Turn to other data. What the user chose stays; what was only suggested is suggested anew."""
    model, project = project.model, _following_the_table(project)
    if data is None:
        unbound = Model(model.network, (None,) * len(model.inputs), None)
        return Project(model if project.learned else unbound, project.settings, learned=project.learned)
    if project.data is None and project.learned and model.output and _has_columns(data, model):
        data = with_target(data, model.output.names, "classification" if model.classes else "regression")
        if set(data.classes) == set(model.classes):
            settings = replace(project.settings, scaling="on" if is_scaled(model) else project.settings.scaling)
            return replace(project, settings=settings, data=data, split=unknown_split(data, settings))
    settings = _suggested_anew(project, data)
    hidden, activations = model.layers[1:-1], model.network.activations[:-1]
    is_built = not project.fits_data and data.recipe is not None
    is_usual = not any(model.layers) or project.has_suggested_layers
    split = fresh_split(data, settings)
    scaling = starting_scaling(data, split.training, "on" if is_usual and not is_built else settings.scaling)
    fresh = Project(replace(model, output=None), replace(settings, scaling=scaling), data, split)
    if is_built:
        return bind_as_built(fresh)
    return suggested_network(fresh) if is_usual else with_hidden(fresh, hidden, activations)


def generate_data(project: Project) -> Project:
    """Synthetic data of the network's own shape."""
    task: Task = "regression" if project.network.activations[-1] == "linear" else "classification"
    data = generate_for_shape(project.model.layers[0], project.model.layers[-1], task, project.settings.seed)
    settings = _following_the_table(project).settings
    return bind_as_built(Project(project.model, settings, data, fresh_split(data, settings)))


def regenerated(project: Project, /, **changes: float) -> Project:
    """The sample with other noise, rows or classes. What was learned is kept."""
    data = data_of(project)
    if (
        project.learned
        and data.recipe
        and any(getattr(data.recipe, name) != changes[name] for name in changes.keys() - {"noise"})
    ):
        # With the same seed, points that were trained on could come again in the places of held-out ones.
        changes["seed"] = data.recipe.seed + 1
    return update_data(project, regenerate(data, **changes))


def with_targets(project: Project, names: Sequence[str]) -> Project:
    """More or fewer regression targets. Those that stay keep what was learned."""
    data = with_target(data_of(project), names, "regression")
    project = remove_inputs(project, _unusable(project.model, data))
    project = replace(project, data=data, split=carried_split(project, data))
    return fit_outputs(rescaled(_without_stale_moments(project)))


def use_column(project: Project, name: str) -> Project:
    """Let a column that was left out be an input."""
    return update_data(project, with_role(data_of(project), name, use=True))


def set_target(project: Project, names: Sequence[str], task: Task | None = None) -> Project:
    """Learn other columns. That is another problem, so the weights start afresh."""
    old, model = data_of(project), project.model
    data = with_target(old, names, task)
    if plan_of(project.settings).column in data.targets:
        project = _following_the_table(project)
    if project.fits_data and set(model.columns) == set(old.features) - set(old.spare):
        opened, how = open_data(project, data), project.settings.split
        if how == "auto":
            return opened
        return reset(replace(opened, settings=replace(opened.settings, split=how), split=project.split))
    usable = sorted(set(range(len(model.inputs))) - set(_unusable(model, data)))
    fresh = replace(keep_inputs(project, usable), data=data, drawing=None)
    return fit_outputs(reset(fresh))


def update_data(project: Project, data: Dataset, kept_rows: Rows | None = None) -> Project:
    """The same problem with other rows, cells or column roles. What was learned is kept.

    The new table starts with the old rows at `kept_rows`; by default, with all of them.
    """
    old = data_of(project)
    if (data.targets, data.task) != (old.targets, old.task):
        return set_target(replace(project, data=data), data.targets, data.task)
    if data.origin and not data.painted:
        project = replace(project, settings=_suggested_anew(project, data))
    split = carried_split(project, data, kept_rows)
    if not (project.settings.scales or needs_no_scaling(data, split.training)):
        # Off was harmless and no longer is. Where it never was, it is the user's own choice.
        project = with_scaling(project, "on" if needs_no_scaling(old, project.split.training) else "off")
    project = project if data.table is old.table else replace(project, search=None)
    if kept_rows is not None:
        project = replace(project, runs=tuple(run.among(kept_rows, len(old.table)) for run in project.runs))
    inputs, fitted = project.model.inputs, project.fits_data
    changed = {name for name in project.model.kinds if _is_retyped(name, old, data)}
    lost = sorted({*_unusable(project.model, data), *(at for name in changed for at in readers_of(inputs)[name])})
    retyped = dict.fromkeys(node.column for index in lost if (node := inputs[index]) and node.column in data.features)
    project = rescaled(replace(remove_inputs(project, lost), data=data, split=split))
    columns = [name for name in retyped if name not in project.model.kinds]
    project = insert_inputs(project, len(project.model.inputs), inputs_for(data, columns, split.training))
    project = _without_stale_moments(project)
    if project.drawing and not set(project.drawing.columns) <= set(data.features):
        project = replace(project, drawing=None)
    return fit_outputs(project) if fitted or not set(project.model.classes) <= set(data.classes) else project


def _suggested_anew(project: Project, data: Dataset) -> Settings:
    """What was only suggested follows the data, or it would pass for the user's own choice from then on."""
    old, new = (_suggested_settings(each, project.settings.optimizer) for each in (project.data, data))
    untouched = [name for name in SUGGESTED_SETTINGS if getattr(project.settings, name) == getattr(old, name)]
    return replace(project.settings, **{name: getattr(new, name) for name in untouched})


def _suggested_settings(data: Dataset | None, optimizer: str | None = None) -> Settings:
    sample = SAMPLES.get(data.recipe.name) if data and data.recipe else None
    seed = sample.seed if sample else None
    return suggest(data).settings(optimizer=optimizer, seed=seed, split_seed=seed)


def _following_the_table(project: Project) -> Project:
    """A rule for holding rows out that the user chose belongs to the table that they chose it for."""
    return replace(project, settings=replace(project.settings, split="auto"))


def _has_columns(data: Dataset, model: Model) -> bool:
    targets = model.output.names if model.output else ()
    return model.is_bound and all(name in data.table for name in targets) and has_kinds(data, model.kinds)


def _is_retyped(name: str, old: Dataset, data: Dataset) -> bool:
    """Nodes for dates can read labels, and the other way about, but would not be what the new type asks for."""
    return (
        name in old.table
        and name in data.table
        and {old.table[name].kind, data.table[name].kind} == {"date", "category"}
    )


def _unusable(model: Model, data: Dataset) -> list[int]:
    """The inputs whose column is gone, left out, of another type, or the target."""
    features = set(data.features)
    nodes = [(index, node.kinds) for index, node in enumerate(model.inputs) if node]
    return [index for index, kinds in nodes if not (features.issuperset(kinds) and has_kinds(data, kinds))]


def _without_stale_moments(project: Project) -> Project:
    """Weights that read a column which is no longer an input cannot be replayed."""
    data, history = data_of(project), project.history
    encodings = {id(moment.model.inputs): moment.model for moment in history.moments}
    stale = {key for key, model in encodings.items() if _unusable(model, data)}
    if not stale:
        return project
    past = history.without_future()
    moments = tuple(moment for moment in past.moments if id(moment.model.inputs) not in stale)
    return replace(project, history=replace(past, moments=moments))
