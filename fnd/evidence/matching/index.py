"""Finding the claims nearest to a text, by BM25 and by embedding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.encoder import Vectors
from fnd.evidence.claim import Claim
from fnd.evidence.matching.bm25 import Bm25
from fnd.evidence.matching.words import stems
from fnd.posts.normalise import normalise

_LEXICAL_SCALE = 50.0

# A text is worth embedding when its BM25 reaches _ENOUGH, or most of what a copy of the claim would get.
_ENOUGH = 27.7
_SHARE_OF_A_COPY = 0.65
_TOO_LITTLE = 13.0

_SEGMENTS_A_POST = 128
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
        titles = (stems(normalise(claim.title).text) for claim in claims)
        self._bm25 = Bm25([terms + more for terms, more in zip(own, titles, strict=True)])
        as_copy = self._bm25.own_scores(own)
        needed = np.maximum(_SHARE_OF_A_COPY * as_copy, np.minimum(0.99 * as_copy, _TOO_LITTLE))
        findable = [len(set(terms)) > 1 for terms in own]
        self._needed = np.where(findable, np.minimum(needed, _ENOUGH), np.inf)

    def promise(self, texts: Sequence[str], first: int | None = None) -> NDArray[np.float64]:
        """How near each text's words come to any claim's, or to any of the `first` so many.

        From 1 up, a text is worth searching for.
        """
        scores = (self._bm25.scores(stems(text))[:first] for text in texts)
        return np.array([(each / self._needed[:first]).max(initial=0) for each in scores])

    def most_promising(self, texts: Sequence[str], least: float) -> list[int]:
        """The places of as many of one post's texts as are searched for, best first."""
        promise = self.promise(texts)
        count = min(_SEGMENTS_A_POST, int(np.count_nonzero(promise >= least)))
        return np.argsort(-promise, kind="stable")[:count].tolist() if count else []

    def search(self, texts: Sequence[str], vectors: Vectors, top: int) -> list[list[Hit]]:
        """For each text its best claims; of equals, the one imported first."""
        hits = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            found = zip(texts[part], vectors[part], vectors[part] @ self._vectors.T, strict=True)
            hits += [self._best(*each, top) for each in found]
        return hits

    def cosine(self, row: int, vector: Vectors) -> float:
        return float(self._vectors[row].astype(np.float64) @ vector)

    def _best(self, text: str, vector: Vectors, rough_cosines: Vectors, top: int) -> list[Hit]:
        """Scores a shortlist again in double precision, so that a batch's size leaves no trace."""
        lexical = self._bm25.scores(stems(text)) / _LEXICAL_SCALE
        rough = lexical + rough_cosines
        size = min(len(rough), top + _SHORTLIST)
        rows = np.flatnonzero(rough >= np.partition(rough, -size)[-size] - 1e-5)
        cosines = self._vectors[rows].astype(np.float64) @ vector
        totals = (cosines + lexical[rows]).round(3)
        order = np.argsort(-totals, kind="stable")[:top]
        similarities = np.tanh(totals.clip(0)).round(4)
        return [Hit(int(rows[i]), float(similarities[i])) for i in order]
