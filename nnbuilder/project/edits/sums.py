"""Giving a neuron its weights by typing its sum, such as 2x + y + 1."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from nnbuilder.data.cells import quoted
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import BIAS
from nnbuilder.errors import Refusal
from nnbuilder.model.model import Model
from nnbuilder.model.names import listed, node_name
from nnbuilder.model.pieces import group_at, standing_inputs, term_name
from nnbuilder.model.units import units_of
from nnbuilder.project.document import Project
from nnbuilder.project.edits.scaling import for_hand_work
from nnbuilder.project.edits.weights import place_of, with_column

MOST_TYPED_TERMS = 32
LETTERS = "xyz"
"""As on a blackboard, these stand for the first three inputs, unless an input is called by one of them."""
_NUMBER = r"(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_SIGNS = r"[-+−–]"


def can_be_typed(model: Model, level: int) -> bool:
    return level > 0 and len(_sources(model, level)) <= MOST_TYPED_TERMS


def set_sum(project: Project, neuron: int, text: str) -> Project:
    """In the data's own units. A term that is left out gets a weight of 0; a number before a curve stretches it."""
    project = for_hand_work(project)
    level, index = place_of(project.network, neuron)
    with np.errstate(all="ignore"):
        column = units_of(project.model, level).stored(_columns(project.model, level, index, text)[1], index)
    return with_column(project, level, index, column)


def has_sum(model: Model, equation: str) -> bool:
    """Whether an equation such as "N1 = 2x + 1" holds for the neuron that it names, to three digits."""
    name, _, text = equation.partition("=")
    for level, width in enumerate(model.layers):
        for index in range(width) if can_be_typed(model, level) else ():
            if node_name(model, level, index) == name.strip():
                with suppress(Refusal):
                    return np.allclose(*_columns(model, level, index, text), rtol=1e-3, atol=1e-6)
    return False


def _columns(model: Model, level: int, index: int, text: str) -> tuple[Array, Array]:
    """The neuron's weights and bias as they are, and as they are typed."""
    old = units_of(model, level).raw(model.network.matrices[level - 1][:, index], index)
    new = np.zeros_like(old)
    for source, weight in _terms(model, level, _inner(model, level, index, text)):
        if group := group_at(model.inputs, source) if level == 1 and source != BIAS else None:
            new[group.start : group.stop] += weight * old[group.start : group.stop]
        else:
            new[source] += weight
    return old, new


def _sources(model: Model, level: int) -> list[int]:
    return list(standing_inputs(model.inputs) if level == 1 else range(model.layers[level - 1]))


def _names(model: Model, level: int) -> dict[str, list[int]]:
    """The sources that each name in the neuron's equation may mean."""
    names: dict[str, list[int]] = {}
    for source in _sources(model, level):
        names.setdefault(term_name(model, level - 1, source), []).append(source)
    return names


def _inner(model: Model, level: int, index: int, text: str) -> str:
    """The sum alone, if the neuron's name and its activation were typed around it."""
    text = re.sub(rf"^\s*(?:{re.escape(node_name(model, level, index))}|[a-z])?\s*=", "", text).strip()
    labels = {each.label.lower(): name for name, each in ACTIVATIONS.items()}
    if (found := re.fullmatch(r"([a-z ]+?)\s*\((.*)\)", text, re.IGNORECASE)) and found[1].lower() in labels:
        if labels[found[1].lower()] != model.network.activations[level - 1]:
            raise Refusal(f"A layer has one activation. Choose {found[1]} at the top of the layer, then type the sum.")
        return found[2]
    return text


def _terms(model: Model, level: int, text: str) -> Iterator[tuple[int, float]]:
    own = list(names := _names(model, level))
    if level == 1 and set(map(str.lower, own)).isdisjoint(LETTERS):
        names |= {letter: [source] for letter, source in zip(LETTERS, _sources(model, level), strict=False)}
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    term = re.compile(
        rf"\s*(?P<signs>(?:{_SIGNS}\s*)*)"
        rf"(?:(?P<alone>{name})|(?P<number>{_NUMBER})(?:\s*[*·×]?\s*(?P<name>{name}))?)\s*(?={_SIGNS}|$)",
        re.IGNORECASE,
    )
    place = 0
    while place < len(text) or not place:
        if not (found := term.match(text, place)):
            example = f"2{own[0] if len(own[0]) == 1 else f'·{own[0]}'} + 1" if own else "1"
            raise Refusal(
                f"Cannot read {quoted(text[place:].strip())}. Type a sum such as {example}"
                + (f", using {listed(own, 6)}." if own else ".")
            )
        sign = (-1) ** len(re.findall("[-−–]", found["signs"]))
        weight, place = sign * _number(found["number"] or "1"), found.end()
        yield _source(typed, names) if (typed := found["alone"] or found["name"]) else BIAS, weight


def _number(typed: str) -> float:
    """Either decimal mark is taken."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed):
        raise Refusal(f"{typed} could be {typed.replace(',', '')} or {typed.replace(',', '.')}. Type one of those.")
    return float(typed.replace(",", "."))


def _source(typed: str, names: dict[str, list[int]]) -> int:
    meant = names.get(typed) or [source for name in names if name.lower() == typed.lower() for source in names[name]]
    if len(meant) != 1:
        raise Refusal(f"{quoted(typed)} could be more than one input. Set its weight in the list instead.")
    return meant[0]
