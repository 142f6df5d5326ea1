"""Fitting the linear head."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans

from fnd.models import ngrams
from fnd.models.linear import feature_matrix, topic_shares
from fnd.training.log_loss import Array, fit_logistic
from fnd.training.prepared import Prepared

Weights = dict[str, NDArray[Any]]

_FEWEST_POSTS = 2
_MOST_TOPICS = 4
_POSTS_A_TOPIC = 5000


def fit_linear(
    train: Prepared, features: Sequence[str], penalties: Sequence[float], seed: int
) -> Iterator[Weights]:
    """The head's weights under each L2 penalty in turn.

    A topic's weights are fitted as common ones plus its own departure from them, so that what one topic
    learns carries over to the others.
    """
    _, by_terms, by_buckets = ngrams.ngrams_of(analysis.passages for analysis in train.analyses)
    posts, terms = _matrix(by_terms), _matrix(by_buckets, ngrams.BUCKETS)
    counts = np.bincount((posts @ terms).indices, minlength=ngrams.BUCKETS)
    used = np.flatnonzero(counts >= _FEWEST_POSTS)
    rarity = np.log(len(train.analyses) / counts[used]) + 1
    rarity = (rarity / rarity.mean()).astype(np.float32)
    terms = (terms[:, used] @ sparse.diags(rarity)).tocsr()
    inputs = np.hstack([train.vectors, feature_matrix(train.analyses, features)])
    centre = inputs.mean(axis=0)
    dense = np.column_stack([inputs - centre, np.ones(len(inputs))]).astype(np.float32)
    topics = _topics(train, seed)
    shares = np.column_stack([np.ones(len(inputs)), topic_shares(train.vectors, topics)]).astype(np.float32)

    def forward(weights: Array) -> Array:
        lexical, direct = np.split(weights.astype(np.float32).reshape(-1, shares.shape[1]), [len(used)])
        return np.asarray(((posts @ (terms @ lexical) + dense @ direct) * shares).sum(axis=1))

    def backward(errors: Array) -> Array:
        shared = errors.astype(np.float32)[:, None] * shares
        return np.vstack([terms.T @ (posts.T @ shared), dense.T @ shared]).ravel()

    solution = np.zeros((len(used) + dense.shape[1]) * shares.shape[1])
    for penalty in penalties:
        solution = fit_logistic(forward, backward, train, solution, penalty)
        columns = solution.reshape(-1, shares.shape[1])
        lexical, direct, bias = np.split(columns[:, :1] + columns[:, 1:], [len(used), -1])
        table = np.zeros((ngrams.BUCKETS, len(topics)), dtype=np.float16)
        table[used] = lexical * rarity[:, None]
        yield {
            "topics": topics,
            "ngrams": table,
            "embedding": direct[: topics.shape[1]].astype(np.float32),
            "features": direct[topics.shape[1] :].astype(np.float32),
            "bias": (bias[0] - centre @ direct).astype(np.float32),
        }


def _topics(train: Prepared, seed: int) -> NDArray[np.float32]:
    count = max(1, min(_MOST_TOPICS, len(train.vectors) // _POSTS_A_TOPIC))
    clusters = KMeans(count, n_init=3, random_state=seed).fit(train.vectors, sample_weight=train.weights)
    return np.asarray(clusters.cluster_centers_, dtype=np.float32)


def _matrix(rows: ngrams.Sparse, width: int | None = None) -> sparse.csr_matrix:
    return sparse.csr_matrix(tuple(rows), (len(rows.starts) - 1, width or rows.columns.max() + 1))
