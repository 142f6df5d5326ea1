"""The mean of a post's word vectors: Word2Vec's, GloVe's or FastText's."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fnd.models.parts import Hardware, Matrix, Rows, Weights
from fnd.models.words import Preprocessing, WordReader, places_of, unpack_words

_GROUP_SIZES = range(3, 6)


@lru_cache(maxsize=1 << 14)
def group_hashes(word: str) -> tuple[int, ...]:
    edged = f"<{word}>"
    groups = (edged[i : i + size] for size in _GROUP_SIZES for i in range(len(edged) - size + 1))
    return tuple(map(_fasttext_hash, groups))


def _fasttext_hash(group: str) -> int:
    """FNV-1a, but on signed bytes, as FastText has it."""
    value = 2166136261
    for byte in memoryview(group.encode()).cast("b"):
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value


class WordVectors:
    """With the weight `groups`, an unknown word gets the mean vector of its letter groups."""

    text_cost: ClassVar[int] = 1

    class Options(Struct):
        preprocessing: Preprocessing

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._read = WordReader(options.preprocessing)
        self._places = places_of(unpack_words(weights["words"]))
        self._vectors, self._groups = weights["vectors"], weights.get("groups")

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        pooled = np.zeros((len(rows.analyses), self._vectors.shape[1]), np.float32)
        for row, words in enumerate(self._read(rows.analyses)):
            if len(vectors := self._vectors_of(words)):
                pooled[row] = self._pooled(vectors)
        return pooled

    def _pooled(self, vectors: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(vectors.mean(axis=0))

    def _vectors_of(self, words: Sequence[str]) -> NDArray[Any]:
        known = self._vectors[[self._places[word] for word in words if word in self._places]]
        if self._groups is None:
            return known
        unknown = (np.array(group_hashes(word)) for word in words if word not in self._places)
        return np.vstack([known, *(self._groups[each % len(self._groups)].mean(axis=0) for each in unknown)])
