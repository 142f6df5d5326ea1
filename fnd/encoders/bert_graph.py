"""A BERT encoder as an ONNX graph whose matrix products run in 8-bit integers.

Activations are scaled token by token. The usual dynamic quantisation takes one scale for the whole batch,
which makes a text's vector depend on its batch-mates.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.onnx_graph import OnnxGraph

Weights = Callable[[str], NDArray[np.float32]]

# Without VNNI, x86 adds pairs of products in 16 bits; 7-bit weights cannot overflow there.
_LARGEST_WEIGHT = 63
_ZERO = np.uint8(128)
_DEEPEST_GELU = 0.17


class _Quantised(NamedTuple):
    """A row of bytes for each token, and a column of what one step is worth."""

    rows: str
    steps: str


def build_graph(weights: Weights, config: dict[str, Any], layers: int) -> bytes:
    """From the `ids` of texts of one length, with their `words` and `positions` tables, to summed states."""
    graph = _Bert(weights, config)
    state = graph.embed()
    for index in range(layers):
        layer = f"encoder.layer.{index}"
        state = graph.attention(state, f"{layer}.attention")
        state = graph.feed_forward(state, layer)
    # ReduceSum adds in an order that depends on the batch's size; a running sum has only one order.
    sums = graph.add("CumSum", graph.by_text(state), np.int64(1))
    return graph.serialise(graph.add("Gather", sums, np.int64(-1), axis=1))


class _Bert(OnnxGraph):
    """A state has a row for each token of the batch."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        super().__init__(ids=np.int64, words=np.float32, positions=np.float32)
        self._weights, self._config = weights, config
        self._embeddings = self.add("Add", self.add("Gather", "words", "ids"), "positions")
        self._shape = self.add("Shape", self._embeddings)
        self._zeros = self.add("Expand", _ZERO, self.add("Shape", self.add("Reshape", "ids", np.array([-1]))))

    def by_text(self, state: str) -> str:
        return self.add("Reshape", state, self._shape)

    def _by_token(self, texts: str) -> str:
        return self.add("Flatten", texts, axis=2)

    def embed(self) -> str:
        return self._layer_norm(self._by_token(self._embeddings), "embeddings.LayerNorm")

    def attention(self, state: str, name: str) -> str:
        quantised = self._quantise(state, self.add("Abs", state))
        parts = [self._parameters(f"{name}.self.{part}") for part in ("query", "key", "value")]
        projected = [self.by_text(self._product(quantised, matrix)) for matrix, _ in parts]
        bias, heads = np.concatenate([bias for _, bias in parts]), self._config["num_attention_heads"]
        attended = self._by_token(self.add("MultiHeadAttention", *projected, bias, num_heads=heads))
        return self._residual(self._quantise(attended, self.add("Abs", attended)), state, f"{name}.output")

    def feed_forward(self, state: str, layer: str) -> str:
        matrix, bias = self._parameters(f"{layer}.intermediate.dense")
        inner = self.add(
            "FastGelu", self._product(self._quantise(state, self.add("Abs", state)), matrix), bias
        )
        return self._residual(self._quantise(inner, inner, _DEEPEST_GELU), state, f"{layer}.output")

    def _parameters(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")

    def _layer_norm(self, state: str, name: str) -> str:
        epsilon = float(self._config["layer_norm_eps"])
        return self.add("LayerNormalization", state, *self._parameters(name), epsilon=epsilon)

    def _residual(self, inner: _Quantised, state: str, name: str) -> str:
        matrix, bias = self._parameters(f"{name}.dense")
        total = self.add("Add", self.add("Add", self._product(inner, matrix), state), bias)
        return self._layer_norm(total, f"{name}.LayerNorm")

    def _quantise(self, state: str, sizes: str, least_peak: float = 1e-12) -> _Quantised:
        """No number in a row of `state` is larger, by size, than all of its `sizes` and `least_peak`."""
        peaks = self.add("Max", self.add("ReduceMax", sizes, np.array([-1])), np.float32(least_peak))
        steps = self.add("Div", peaks, np.float32(127))
        flat = self.add("Reshape", steps, np.array([-1]))
        return _Quantised(self.add("QuantizeLinear", state, flat, self._zeros, axis=0), steps)

    def _product(self, state: _Quantised, matrix: NDArray[np.float32]) -> str:
        scales = np.abs(matrix).max(axis=1).clip(1e-12) / _LARGEST_WEIGHT
        integers = np.rint(matrix / scales[:, None]).astype(np.int8).T
        product = self.add("MatMulIntegerToFloat", state.rows, integers, np.float32(1), scales, _ZERO)
        return self.add("Mul", product, state.steps)
