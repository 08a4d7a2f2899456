"""A model as one Python file that needs only NumPy, or only PyTorch.

Names and labels reach the code through `repr` alone, so they stay text.
"""

import inspect
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from string import Template

import msgspec

from nnbuilder.data import cells
from nnbuilder.engine.calls import Array
from nnbuilder.formats.export.formulas import Function, RawInputs, as_code
from nnbuilder.model.inputs import kinds_of
from nnbuilder.model.model import Model
from nnbuilder.model.weights_file import layers_json


def numpy_script(model: Model) -> bytes:
    return _script("numpy", model, attrgetter("numpy"))


def torch_module(model: Model) -> bytes:
    return _script("torch", model, attrgetter("torch"))


def _script(name: str, model: Model, spelling: Callable[[Function], str]) -> bytes:
    inputs, output = model.completed()
    raw, kinds, used = RawInputs.of(inputs), kinds_of(inputs), dict.fromkeys(model.network.activations)
    fields = {
        "shape": "-".join(map(str, model.layers)),
        "cells": inspect.getsource(cells).split('"""', 2)[2].strip(),
        "columns": _lines(map(repr, kinds)),
        "kinds": repr(kinds),
        "missing": repr(list(model.missing)),
        "notations": repr(msgspec.to_builtins(model.own_notations)),
        "inputs": _lines(repr(msgspec.to_builtins(node)) for node in inputs),
        **{name: _floats(getattr(raw, name)) for name in ("fill", "mean", "scale", "low", "high")},
        "output": repr(msgspec.to_builtins(output)),
        "activations": _lines(f'"{each}": lambda z: {as_code(each, spelling)}' for each in used),
        "layers": layers_json(model.network).decode(),
    }
    return _template(name).substitute(fields, rows=_template("rows").substitute(fields)).encode()


def _template(name: str) -> Template:
    return Template((Path(__file__).with_name("templates") / f"{name}.txt").read_text("utf-8"))


def _floats(numbers: Array) -> str:
    return repr(numbers.tolist()).replace("inf", "math.inf")


def _lines(items: Iterable[str]) -> str:
    return "\n".join(f"    {item}," for item in items)
