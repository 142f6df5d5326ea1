"""Doc2Vec: the vector that best tells a post's words from noise words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from fnd.models.kinds.word_vectors import WordVectors
from fnd.models.parts import Hardware, Weights

NOISE_A_WORD = 5
_STEPS = 12


class Doc2Vec(WordVectors):
    """Inference starts from zero, with fixed noise, so that a post always gets the same vector.

    The columns of `noise` are orthogonal, which gives each dimension a step that cannot overshoot.
    """

    def __init__(self, options: WordVectors.Options, weights: Weights, hardware: Hardware) -> None:
        super().__init__(options, weights, hardware)
        self._noise = weights["noise"].astype(np.float64)
        self._noise_curvature = NOISE_A_WORD * (self._noise**2).mean(axis=0)

    def _pooled(self, vectors: NDArray[Any]) -> NDArray[Any]:
        words = vectors.astype(np.float64)
        step = 4 / ((words**2).sum() / len(words) + self._noise_curvature + 1e-9)
        vector = np.zeros(words.shape[1])
        for _ in range(_STEPS):
            pull = expit(-(words @ vector)) @ words / len(words)
            push = expit(self._noise @ vector) @ self._noise * (NOISE_A_WORD / len(self._noise))
            vector += step * (pull - push)
        return vector
