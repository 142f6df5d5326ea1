"""How near a vector is to each of some stored ones. A linear head over these is a kernel machine."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side


def directions(vectors: Matrix, centre: Matrix, scale: Matrix) -> Matrix:
    standard = (vectors - centre) / scale
    return standard / np.linalg.norm(standard, axis=1, keepdims=True).clip(1e-9)


def nearness(some: Matrix, others: Matrix) -> Matrix:
    """The Gaussian kernel, for unit vectors."""
    return np.exp(some @ others.T - 1)


class Landmarks:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        pass

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._centre, self._scale, self._landmarks = (
            weights[name].astype(np.float64) for name in ("centre", "scale", "landmarks")
        )

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return nearness(directions(side_by_side(inputs), self._centre, self._scale), self._landmarks)
