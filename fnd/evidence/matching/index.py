"""Finding the claims nearest to a text, by BM25 and by embedding."""

from collections.abc import Sequence
from copy import copy
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fnd.encoders.encoder import Vectors
from fnd.evidence.claim import Claim
from fnd.evidence.matching.words import stems
from fnd.posts.normalise import normalise

_SATURATION, _LENGTH_DISCOUNT = 1.2, 0.75
_USUAL_TERMS = 17
# Rarity and length are judged as if among at least so many claims, so that a small store scores alike.
_FEWEST_CLAIMS = 10_000
_LEXICAL_SCALE = 50.0

# A text is worth embedding when its BM25 reaches _ENOUGH, or most of what a copy of the claim would get.
_ENOUGH = 27.7
_SHARE_OF_A_COPY = 0.65
_TOO_LITTLE = 13.0

_SHORTLIST = 12
_TEXTS_AT_ONCE = 64


class Hit(NamedTuple):
    """`row` is the claim's place in the index. `similarity`, from 0 to 1, joins the cosine and BM25."""

    row: int
    similarity: float


class ClaimIndex:
    def __init__(self, claims: Sequence[Claim], vectors: Vectors) -> None:
        self.claims = claims
        self._vectors = vectors
        own = [stems(normalise(claim.text).text) for claim in claims]
        whole = [terms + stems(normalise(claim.title).text) for terms, claim in zip(own, claims, strict=True)]
        self._columns = {
            term: column for column, term in enumerate(dict.fromkeys(chain.from_iterable(whole)))
        }
        weights = _bm25(self._counts(whole))
        self._postings = weights.T.tocsr()
        present = self._counts(own).sign()
        as_copy = np.asarray(weights.multiply(present).sum(axis=1)).ravel()
        needed = np.maximum(_SHARE_OF_A_COPY * as_copy, np.minimum(0.99 * as_copy, _TOO_LITTLE))
        self._needed = np.where(present.getnnz(axis=1) > 1, np.minimum(needed, _ENOUGH), np.inf).astype(
            np.float32
        )

    def first(self, count: int) -> Self:
        """The index of its first claims, with each word as rare as it is among all."""
        part = copy(self)
        part.claims, part._vectors = self.claims[:count], self._vectors[:count]
        part._postings, part._needed = self._postings[:, :count], self._needed[:count]
        return part

    def _counts(self, texts: Sequence[list[str]]) -> sparse.csr_matrix:
        """Texts by terms. The last column takes the terms that no claim has."""
        unknown = len(self._columns)
        columns = np.fromiter(map(self._columns.get, chain.from_iterable(texts), repeat(unknown)), np.int32)
        starts = np.cumsum([0, *map(len, texts)])
        counts = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, starts), (len(texts), unknown + 1)
        )
        counts.sum_duplicates()
        return counts

    def _lexical(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return self._counts(list(map(stems, texts))).sign() @ self._postings

    def promise(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """How near each text's words come to any claim's; from 1 up it is worth searching for."""
        best = np.zeros(len(texts), np.float32)
        for start in range(0, len(texts), 8 * _TEXTS_AT_ONCE):
            scores = self._lexical(texts[start : start + 8 * _TEXTS_AT_ONCE])
            filled = np.flatnonzero(np.diff(scores.indptr))
            ratios = scores.data / self._needed.take(scores.indices)
            best[start + filled] = np.maximum.reduceat(ratios, scores.indptr[filled])
        return best

    def search(self, texts: Sequence[str], vectors: Vectors, top: int) -> list[list[Hit]]:
        """For each text its best claims; of equals, the one imported first."""
        hits = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            lexical = self._lexical(texts[part]).toarray() / _LEXICAL_SCALE
            rough = lexical + vectors[part] @ self._vectors.T
            hits += [self._best(*each, top) for each in zip(vectors[part], lexical, rough, strict=True)]
        return hits

    def cosine(self, row: int, vector: Vectors) -> float:
        return float(self._vectors[row].astype(np.float64) @ vector)

    def _best(self, vector: Vectors, lexical: Vectors, rough: Vectors, top: int) -> list[Hit]:
        """Scores a shortlist again in double precision, so that a batch's size leaves no trace."""
        size = min(len(rough), top + _SHORTLIST)
        rows = np.flatnonzero(rough >= np.partition(rough, -size)[-size] - 1e-5)
        cosines = self._vectors[rows].astype(np.float64) @ vector
        totals = (cosines + lexical[rows]).round(3)
        order = np.argsort(-totals, kind="stable")[:top]
        similarities = np.tanh(totals.clip(0)).round(4)
        return [Hit(int(rows[i]), float(similarities[i])) for i in order]


def _bm25(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    claims_with = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log(max(counts.shape[0], _FEWEST_CLAIMS) / (claims_with + 0.5))
    lengths = np.asarray(counts.sum(axis=1)).ravel().repeat(np.diff(counts.indptr))
    damping = _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * lengths / _USUAL_TERMS)
    weights = rarity[counts.indices].clip(0.1) * counts.data * (_SATURATION + 1) / (counts.data + damping)
    return sparse.csr_matrix((weights.astype(np.float32), counts.indices, counts.indptr), counts.shape)
