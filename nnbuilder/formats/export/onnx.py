"""A model as an ONNX graph: a table's raw columns in, probabilities or values out."""

from importlib.util import find_spec
from typing import Any

import msgspec
import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal
from nnbuilder.formats.export.formulas import Operator, as_onnx
from nnbuilder.formats.export.onnx_columns import encoded_columns
from nnbuilder.model.inputs import kinds_of
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Classes, Output

OPSETS = {"": 13, "ai.onnx.ml": 2}
IR_VERSION = 7
"""Old versions, so that old runtimes open the file too."""
LARGEST = float(np.finfo(np.float32).max)


def onnx_bytes(model: Model) -> bytes:
    if find_spec("onnx") is None:
        raise Refusal(
            "Exporting to ONNX needs the onnx package. Install nnbuilder with its onnx extra, or run: pip install onnx"
        )
    from onnx import TensorProto, helper, numpy_helper

    inputs, output = model.completed()
    kinds = kinds_of(inputs)
    if "" in kinds:
        raise Refusal("ONNX needs a name for each input column, and one has none.")
    nodes: list[Any] = []
    constants: list[Any] = []
    real: type = np.float64

    def free(name: str) -> str:
        """The columns have the first pick of the names."""
        return free(f"{name}_") if name in kinds else name

    def named(operand: str | float | Array) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        array = _single(array) if array.dtype.kind == "f" and real is np.float32 else array
        constants.append(numpy_helper.from_array(array, free(f"c{len(constants)}")))
        return str(constants[-1].name)

    def op(operator: str, *operands: str | float | Array, **attributes: Any) -> str:
        result, domain = free(f"{operator.lower()}{len(nodes)}"), "ai.onnx.ml" if operator == "LabelEncoder" else None
        nodes.append(
            helper.make_node(operator, list(map(named, operands)), [result], result, domain=domain, **attributes)
        )
        return result

    # The columns are scaled in double precision, and the layers work in single.
    values = op("Cast", encoded_columns(op, inputs, model.missing, model.notations), to=TensorProto.FLOAT)
    real = np.float32
    for matrix, activation in zip(model.network.live_matrices, model.network.activations, strict=True):
        values = as_onnx(activation, op, op("Gemm", values, matrix[:-1], matrix[-1]))
    _decode(op, values, output, model.layers[-1])
    nodes[-1].output[0] = result = free("probabilities" if isinstance(output, Classes) else "values")
    results = [helper.make_tensor_value_info(result, TensorProto.FLOAT, ["rows", len(output.node_names)])]
    if isinstance(output, Classes):
        _decide(op, result, output)
        nodes[-1].output[0] = free("prediction")
        results.append(helper.make_tensor_value_info(free("prediction"), TensorProto.STRING, ["rows"]))
    types = {name: TensorProto.STRING if kind == "category" else TensorProto.DOUBLE for name, kind in kinds.items()}
    columns = [helper.make_tensor_value_info(name, each, ["rows", 1]) for name, each in types.items()]
    used = {"", *(node.domain for node in nodes)}
    file = helper.make_model(
        helper.make_graph(nodes, "network", columns, results, constants),
        producer_name="nnbuilder",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid(domain, version) for domain, version in OPSETS.items() if domain in used],
    )
    described = {"inputs": inputs, "output": output, "missing": model.missing, "columns": model.own_notations}
    helper.set_model_props(file, {key: msgspec.json.encode(value).decode() for key, value in described.items()})
    return bytes(file.SerializeToString())


def _decode(op: Operator, values: str, output: Output, neurons: int) -> str:
    if not isinstance(output, Classes):
        means, scales = np.array([(target.mean, target.scale) for target in output.columns]).T
        floors = np.array([max(target.floor, -LARGEST) for target in output.columns])
        return op("Max", op("Add", op("Mul", values, scales), means), floors)
    return op("Concat", op("Sub", 1.0, values), values, axis=1) if neurons == 1 else op("Identity", values)


def _decide(op: Operator, probabilities: str, output: Classes) -> str:
    if output.has_threshold:
        # The first class's probability gives way to the threshold, which also wins a tie.
        probabilities = op("Where", np.array([True, False]), output.threshold, probabilities)
    return op("Gather", np.array(output.classes, object), op("ArgMax", probabilities, axis=1, keepdims=0))


def _single(array: Array) -> Array:
    if not (np.abs(array) <= LARGEST).all():
        raise Refusal("This model holds numbers too large for ONNX's float32. Export it as a NumPy script instead.")
    return array.astype(np.float32)
