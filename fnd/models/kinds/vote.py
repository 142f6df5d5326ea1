"""A vote of heads, in which each casts its probability."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct
from scipy.special import log_expit, logsumexp

from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side


class Vote:
    text_cost: ClassVar[int] = 0

    class Options(Struct):
        pass

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        pass

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        log_odds = side_by_side(inputs)
        fake, real = (logsumexp(log_expit(each), axis=1, keepdims=True) for each in (log_odds, -log_odds))
        return fake - real
