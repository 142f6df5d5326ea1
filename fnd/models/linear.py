"""The linear head: one log-odds from n-grams, the embedding and the features.

A word can be damning in one subject and harmless in another, so there is a set of weights for each of a few
topics, and a post's embedding says how to mix them.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.features.analysis import Analysis
from fnd.features.measure import Span
from fnd.models import ngrams

HEAD_WEIGHTS = ("topics", "ngrams", "embedding", "features", "bias")

_TOPIC_SHARPNESS = 60
_WORDS_QUOTED = 3
_SHORTEST_WORD_QUOTED = 4


class Spread(NamedTuple):
    """What a post's shares add to its log-odds, and the places of those that did most, most first."""

    log_odds: float
    shares: list[int]


class Prediction(NamedTuple):
    """`words` are those that pushed hardest in the direction of `log_odds`, hardest first."""

    log_odds: float
    words: list[Span]
    spread: Spread | None = None


def feature_matrix(analyses: Sequence[Analysis], names: Sequence[str]) -> NDArray[np.float64]:
    values = [[analysis.features[name].value for name in names] for analysis in analyses]
    return np.array(values, dtype=np.float64).reshape(len(analyses), len(names))


def topic_shares(vectors: NDArray[np.float32], centres: NDArray[np.float32]) -> NDArray[np.float64]:
    """For each post, shares that sum to 1 and favour the nearest centres."""
    nearness = vectors.astype(np.float64) @ centres.T - (centres**2).sum(axis=1) / 2
    shares = np.exp(_TOPIC_SHARPNESS * (nearness - nearness.max(axis=1, keepdims=True)))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


class LinearHead:
    """`ngrams`, `embedding`, `features` and `bias` each have a column for every row of `topics`."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], features: Sequence[str]) -> None:
        self._features = features
        self._weights = weights
        self._ngrams = weights["ngrams"].astype(np.float32)
        # In double precision, the order in which a batch is summed leaves no trace in the result.
        self._dense = np.concatenate([weights["embedding"], weights["features"]], dtype=np.float64)

    def predict(self, analyses: Sequence[Analysis], vectors: NDArray[np.float32]) -> list[Prediction]:
        if not analyses:
            return []
        shares = topic_shares(vectors, self._weights["topics"])
        inputs = np.hstack([vectors, feature_matrix(analyses, self._features)])
        dense = ((inputs @ self._dense + self._weights["bias"]) * shares).sum(axis=1)
        terms, (values, columns, starts), buckets = ngrams.ngrams_of(each.passages for each in analyses)
        by_topic = buckets.times(self._ngrams)[columns]
        pushes = (by_topic * shares.repeat(np.diff(starts), axis=0)).sum(axis=1) * values
        log_odds = dense + np.add.reduceat(pushes, starts[:-1])
        towards = (pushes * np.where(log_odds > 0, 1, -1).repeat(np.diff(starts))).tolist()
        return [
            Prediction(odds, _telling_words(analysis, names, towards[start : start + len(names)]))
            for odds, analysis, names, start in zip(
                log_odds.tolist(), analyses, terms, starts.tolist(), strict=False
            )
        ]


def _telling_words(analysis: Analysis, terms: list[str], pushes: list[float]) -> list[Span]:
    words = [
        (push, term)
        for push, term in zip(pushes, terms, strict=True)
        if push > 0 and len(term) >= _SHORTEST_WORD_QUOTED and " " not in term
    ]
    hardest = [word for _, word in sorted(words, reverse=True)[:_WORDS_QUOTED]]
    spans: dict[str, Span] = {}
    for token, passage, (start, end) in ngrams.locate_tokens(analysis.passages):
        if len(spans) == len(hardest):
            break
        if token in hardest and token not in spans:
            spans[token] = passage.span(start, end)
    return [spans[token] for token in hardest]
