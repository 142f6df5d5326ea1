"""Doc2Vec: the vector that best tells a post's words from noise words."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import expit

from fnd.models.parts import Hardware, Matrix, Rows, Weights
from fnd.models.words import Preprocessing, WordReader, places_of, unpack_words

NOISE_A_WORD = 5
_STEPS = 12


class Doc2Vec:
    """gensim infers from a random start with random noise. Here the start is zero and the noise is fixed.

    The columns of `noise` are orthogonal, which gives each dimension a step that cannot overshoot.
    """

    text_cost: ClassVar[int] = 1

    class Options(Struct):
        preprocessing: Preprocessing

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._read, self._places = (
            WordReader(options.preprocessing),
            places_of(unpack_words(weights["words"])),
        )
        self._vectors, self._noise = weights["vectors"], weights["noise"].astype(np.float64)
        self._noise_curvature = NOISE_A_WORD * (self._noise**2).mean(axis=0)

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        inferred = np.zeros((len(rows.analyses), self._vectors.shape[1]), np.float32)
        for row, words in enumerate(self._read(rows.analyses)):
            if known := [self._places[word] for word in words if word in self._places]:
                inferred[row] = self._infer(self._vectors[known].astype(np.float64))
        return inferred

    def _infer(self, words: NDArray[Any]) -> NDArray[Any]:
        step = 4 / ((words**2).sum() / len(words) + self._noise_curvature + 1e-9)
        vector = np.zeros(words.shape[1])
        for _ in range(_STEPS):
            pull = expit(-(words @ vector)) @ words / len(words)
            push = expit(self._noise @ vector) @ self._noise * (NOISE_A_WORD / len(self._noise))
            vector += step * (pull - push)
        return vector
