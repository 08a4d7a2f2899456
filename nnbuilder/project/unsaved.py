"""Whether a project holds anything that its maker would miss."""

from nnbuilder.data.dataset import Dataset
from nnbuilder.project.document import Project


def holds_work(project: Project) -> bool:
    """False for what a click or two brings back: a sample or a table with the untrained network that suits it."""
    is_drawn = bool(project.drawing and project.drawing.strokes)
    is_trained = project.learned or bool(project.runs or project.search)
    return is_trained or is_drawn or _is_built_by_hand(project) or _is_handmade(project.data)


def has_own_data(project: Project) -> bool:
    return project.data is not None and (project.data.painted or project.data.origin is not None)


def loses_training(before: Project, after: Project) -> bool:
    """Whether a network that was trained on something other than a sample is gone."""
    return before.learned and not after.learned and (before.data is None or has_own_data(before))


def is_own_work(project: Project) -> bool:
    """False for practice on a sample, which other data may replace unasked."""
    return has_own_data(project) or (project.learned and project.data is None)


def has_same_subject(project: Project, other: Project) -> bool:
    """What a project is about stays the same through edits, training, painting and corrections to the table."""
    if project.data is None or other.data is None:
        return project.data is other.data
    origins = [origin for origin in (project.data.origin, other.data.origin) if origin and origin.path]
    sources = {(origin.path, origin.detected.sheet) for origin in origins}
    return project.data.name == other.data.name and len(sources) < 2


def _is_built_by_hand(project: Project) -> bool:
    is_plain = project.fits_data and all(node and node.is_plain for node in project.model.inputs)
    return any(project.model.layers) and not (is_plain and project.has_suggested_layers)


def _is_handmade(data: Dataset | None) -> bool:
    if data is None:
        return False
    origin = data.origin
    is_corrected = origin and (origin.text or origin.options.kinds or "chosen" in data.left_out.values())
    return data.painted or data.edited or bool(is_corrected)
