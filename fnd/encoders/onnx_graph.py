"""Writing an ONNX graph, node by node."""

from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

import numpy as np

_RUNTIME_OPERATORS = {"FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_OPERATOR_SETS = {"": 21, "com.microsoft": 1}
_IR_VERSION = 10


def _messages() -> Any:
    """ONNX's protobuf classes alone: the rest of its package takes most of a second to import."""
    package: Any = PathFinder.find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_onnx = _messages()


def _element(kind: Any) -> int:
    return int(_onnx.TensorProto.DataType.Value(np.dtype(kind).name.upper().replace("FLOAT32", "FLOAT")))


class OnnxGraph:
    """A wire is a name. Whatever else is given as a node's input becomes a constant."""

    def __init__(self, **inputs: Any) -> None:
        """`inputs` gives the type of each one's elements."""
        self._model = _onnx.ModelProto(ir_version=_IR_VERSION)
        for domain, version in _OPERATOR_SETS.items():
            self._model.opset_import.add(domain=domain, version=version)
        self._graph = self._model.graph
        self._graph.name = "graph"
        for name, kind in inputs.items():
            self._graph.input.add(name=name).type.tensor_type.elem_type = _element(kind)

    def add(self, operator: str, *inputs: Any, **attributes: float) -> str:
        node = self._graph.node.add(op_type=operator, output=[f"{operator}_{len(self._graph.node)}"])
        node.domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        node.input.extend(each if isinstance(each, str) else self._constant(each) for each in inputs)
        for name, value in attributes.items():
            typed = {"type": "INT", "i": value} if isinstance(value, int) else {"type": "FLOAT", "f": value}
            node.attribute.add(name=name, **typed)
        return str(node.output[0])

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.add(
            name=name, dims=array.shape, data_type=_element(array.dtype), raw_data=array.tobytes()
        )
        return name

    def serialise(self, output: str) -> bytes:
        self._graph.output.add(name=output).type.tensor_type.elem_type = _element(np.float32)
        return bytes(self._model.SerializeToString())
