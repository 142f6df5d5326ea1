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
        self._centre, self._scale = weights["centre"], weights["scale"]
        self.column_names = options.names

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return (feature_matrix(rows.analyses, self.column_names) - self._centre) / self._scale
