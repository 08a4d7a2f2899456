"""Cutting a number input into pieces, joining them again, and bending the curve that a neuron makes of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnbuilder.engine import edits
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import BIAS
from nnbuilder.errors import Refusal
from nnbuilder.model.inputs import Input, NumberInput, PieceInput, encode
from nnbuilder.model.pieces import pieces_of
from nnbuilder.model.units import units_of
from nnbuilder.project.document import Change, Project, data_of
from nnbuilder.project.edits.inputs_outputs import insert_inputs, keep_inputs
from nnbuilder.project.edits.shape import input_group
from nnbuilder.project.edits.weights import Weight, place_of, with_column

ROWS_CUT = 50_000


def cut_into_pieces(project: Project, index: int) -> Change:
    """The pieces take the number's place. They start on its straight line, so the training rows keep their answers."""
    node, inputs = project.model.inputs[index], project.model.inputs
    if not isinstance(node, NumberInput):
        raise Refusal("Only a plain number input can be cut into pieces.")
    if any(isinstance(other, PieceInput) and other.column == node.column for other in inputs):
        raise Refusal(f"{node.column} is in pieces already.")
    pieces = pieces_of(node, data_of(project).table, project.some_rows(ROWS_CUT))
    if not pieces:
        raise Refusal(f"{node.column} has fewer than three values in the training rows, so there is nothing to bend.")
    widths = np.array([piece.high - piece.low for piece in pieces])
    centre = pieces[0].low + widths @ [piece.mean for piece in pieces]
    recipe = np.append(widths, centre - node.mean)[:, None] / node.scale
    return Change(f"Cut {node.column} into pieces", _swapped(project, range(index, index + 1), pieces, recipe))


def join_pieces(project: Project, index: int) -> Change:
    """The number takes the place of its pieces, with the straight line that comes nearest to each curve."""
    node, group, table = project.model.inputs[index], input_group(project.model, index), data_of(project).table
    if not isinstance(node, PieceInput):
        raise Refusal("Only pieces can be joined.")
    if any(isinstance(other, NumberInput) and other.column == node.column for other in project.model.inputs):
        raise Refusal(f"{node.column} is an input already. Remove its pieces instead.")
    number = NumberInput(node.column).fitted(table, project.split.training)
    pieces = project.probe()[:, group.start : group.stop]
    recipe = np.linalg.lstsq(encode([number], table, project.some_rows()), pieces)[0]
    return Change(f"Join the pieces of {node.column}", _swapped(project, group, [number], recipe))


def move_bend(project: Project, pieces: Sequence[Weight], bend: int, height: float) -> Project:
    """Put the end of one piece at this height above the curve's start. The other bends stay where they are.

    `pieces` are the weights from a group to one neuron, and heights are in the data's own units.
    """
    network, units = project.network, units_of(project.model, 1)
    index, rows = place_of(network, pieces[0][1])[1], [place_of(network, source)[1] for source, _ in pieces]
    raw = units.raw(network.matrices[0][:, index], index)
    heights = np.cumsum(raw[rows])
    heights[bend] = height
    raw[rows] = np.diff(heights, prepend=0)
    with np.errstate(all="ignore"):
        return with_column(project, 1, index, units.stored(raw, index))


def _swapped(project: Project, old: range, new: Sequence[Input], recipe: Array) -> Project:
    """`recipe` has a column for each old input, which gives its value from the new ones and a one."""
    first = project.network.matrices[0]
    handed_over, order = recipe @ first[old.start : old.stop], range(len(project.model.inputs))
    project = insert_inputs(keep_inputs(project, [index for index in order if index not in old]), old.start, new)
    if not project.learned:
        return project
    if not project.settings.scales:  # The recipe is for scaled nodes.
        means, scales = np.transpose([node.scaling for node in new])
        handed_over[:BIAS] /= scales[:, None]
        handed_over[BIAS] -= means @ handed_over[:BIAS]
    matrix = project.network.matrices[0].copy()
    matrix[old.start : old.start + len(new)] = handed_over[:BIAS]
    matrix[BIAS] += handed_over[BIAS]
    return replace(project, model=project.model.with_network(edits.with_matrix(project.network, 1, matrix)))
