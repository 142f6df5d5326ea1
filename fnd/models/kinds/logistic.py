"""Logistic regression. Over other heads' log-odds, it blends them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side


class Logistic:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        pass

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._slopes, self._bias = weights["slopes"].astype(np.float64)[:, None], weights["bias"]

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return side_by_side(inputs) @ self._slopes + self._bias
