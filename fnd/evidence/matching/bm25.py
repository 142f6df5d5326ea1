"""BM25 over an inverted index. It is plain NumPy because SciPy takes half a second to import."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

_SATURATION, _LENGTH_DISCOUNT = 1.2, 0.75
_USUAL_TERMS = 17
# Rarity and length are judged as if among at least so many documents, so that a small store scores alike.
_FEWEST_DOCUMENTS = 10_000


class Bm25:
    def __init__(self, documents: Sequence[list[str]]) -> None:
        self._size = len(documents)
        self._numbers = {term: n for n, term in enumerate(dict.fromkeys(chain.from_iterable(documents)))}
        self._pairs, counts = np.unique(self._pairs_of(documents), return_counts=True)
        terms, self._rows = np.divmod(self._pairs, self._size)
        documents_with = np.bincount(terms, minlength=len(self._numbers))
        self._starts: list[int] = [0, *documents_with.cumsum().tolist()]
        rarity = np.log(max(self._size, _FEWEST_DOCUMENTS) / (documents_with + 0.5)).clip(0.1)
        lengths = np.array(list(map(len, documents)))[self._rows]
        damping = _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * lengths / _USUAL_TERMS)
        self._weights = rarity[terms] * counts * (_SATURATION + 1) / (counts + damping)

    def _pairs_of(self, texts: Sequence[list[str]]) -> NDArray[np.int64]:
        """One number for each term with its text's row; they sort by term."""
        terms = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(texts)), np.int64)
        return terms * self._size + np.arange(self._size).repeat(list(map(len, texts)))

    def scores(self, query: list[str]) -> NDArray[np.float64]:
        """For each document. A term counts once, however often the query has it."""
        known = sorted({self._numbers[term] for term in query if term in self._numbers})
        if not known:
            return np.zeros(self._size)
        parts = [slice(self._starts[term], self._starts[term + 1]) for term in known]
        rows = np.concatenate([self._rows[part] for part in parts])
        weights = np.concatenate([self._weights[part] for part in parts])
        return np.asarray(np.bincount(rows, weights, self._size), np.float64)

    def own_scores(self, queries: Sequence[list[str]]) -> NDArray[np.float64]:
        """Each document's score for its own query, which has only terms of that document."""
        asked = np.zeros(len(self._pairs), bool)
        asked[self._pairs.searchsorted(self._pairs_of(queries))] = True
        return np.asarray(np.bincount(self._rows, self._weights * asked, self._size), np.float64)
