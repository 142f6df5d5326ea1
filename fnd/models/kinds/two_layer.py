"""A feed-forward head with one hidden layer, on sparse or dense inputs."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side


class TwoLayer:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        pass

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._hidden, self._hidden_bias, self._slopes, self._bias = (
            weights[name].astype(np.float64) for name in ("hidden", "hidden_bias", "slopes", "bias")
        )

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        hidden = np.maximum(side_by_side(inputs) @ self._hidden + self._hidden_bias, 0)
        return hidden @ self._slopes[:, None] + self._bias
