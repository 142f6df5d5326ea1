"""The features' numbers, standardised."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from fnd.models.linear import feature_matrix
from fnd.models.parts import Hardware, Matrix, Rows, Weights


class Features:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        names: list[str]

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._names, self._centre, self._scale = options.names, weights["centre"], weights["scale"]

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return (feature_matrix(rows.analyses, self._names) - self._centre) / self._scale
