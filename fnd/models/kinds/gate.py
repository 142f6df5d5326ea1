"""SAFE's fusion: two embeddings are projected to one size, and a gate decides each one's share of a post."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct
from scipy.special import expit

from fnd.models.parts import Hardware, Matrix, Rows, Weights


class Gate:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        pass

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._projections = [weights[name].astype(np.float64) for name in ("first", "second")]
        self._gate, self._bias = weights["gate"], weights["bias"]

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        first, second = (each @ matrix for each, matrix in zip(inputs, self._projections, strict=True))
        share = expit(np.hstack([first, second]) @ self._gate + self._bias)
        return share * first + (1 - share) * second
