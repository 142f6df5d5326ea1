"""Counts of words and runs of words: a bag of words, or TF-IDF."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import ClassVar

import numpy as np
from msgspec import Struct
from scipy import sparse

from fnd.models.parts import Hardware, Matrix, Rows, Weights
from fnd.models.words import Preprocessing, WordReader, places_of, unpack_words


def terms_of(words: Sequence[str], ngrams: tuple[int, int]) -> Iterator[str]:
    for size in range(ngrams[0], min(ngrams[1], len(words)) + 1):
        yield from map(" ".join, zip(*(words[start:] for start in range(size)), strict=False))


class Terms:
    """With the weight `rarity`, counts are multiplied by it and each row gets a length of 1."""

    text_cost: ClassVar[int] = 1

    class Options(Struct):
        preprocessing: Preprocessing
        ngrams: tuple[int, int]

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self.column_names = unpack_words(weights["terms"])
        self._columns, self._rarity = places_of(self.column_names), weights.get("rarity")
        self._read, self._ngrams = WordReader(options.preprocessing), options.ngrams

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        found = [
            [self._columns[term] for term in terms_of(words, self._ngrams) if term in self._columns]
            for words in self._read(rows.analyses)
        ]
        columns, starts = np.fromiter(chain.from_iterable(found), np.int32), np.cumsum([0, *map(len, found)])
        counts = sparse.csr_matrix(
            (np.ones(len(columns)), columns, starts), (len(found), len(self.column_names))
        )
        counts.sum_duplicates()
        if self._rarity is not None:
            counts.data *= self._rarity[counts.indices]
            lengths = np.sqrt(np.asarray(counts.power(2).sum(axis=1)).ravel())
            counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts.astype(np.float32)
