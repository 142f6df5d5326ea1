"""What a bundle's classifier relies on, and how the posts look to it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE

from fnd.models.bundle import Bundle
from fnd.models.network import CONSENSUS
from fnd.models.parts import Kind, Matrix, Part, Rows, side_by_side
from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict

Workings = Mapping[str, tuple[Kind, Matrix]]

_TOP = 12
_DIMENSIONS = 50
_FEWEST_POINTS = 5


class Insides(NamedTuple):
    """`points` has a pair for each post, or none if there is nothing to draw. `seen` says of what."""

    features: list[dict[str, Any]]
    seen: str
    points: list[list[float]]


def insides(stages: Stages, posts: list[Post], verdicts: Sequence[Verdict]) -> Insides:
    """`posts` are assessed ones, and `verdicts` were made with their telling words."""
    batch = stages.features(Batch(posts, [datetime.now(UTC)] * len(posts)))
    rows = Rows(posts, [batch.analyses[row] for row in batch.analysis_of])
    workings = stages.network.workings(rows) if stages.network else {}
    features = [*_weighted(stages.bundle, workings), *_telling_words(verdicts)]
    parts = {part.name: part for part in stages.bundle.manifest.parts}
    if names := list(dict.fromkeys(_under_heads(CONSENSUS, parts, workings) if workings else ())):
        seen = f"what the head reads: {', '.join(names)}"
        return Insides(features, seen, _map([workings[name][1] for name in names]))
    vectors = stages.vectors_of(stages.embed(batch))[batch.analysis_of]
    seen = "the bundle's encoder; its head reads the text itself" if workings else "the head's embedding"
    return Insides(features, seen, _map([vectors]))


def _under_heads(name: str, parts: Mapping[str, Part], workings: Workings) -> Iterator[str]:
    """The nearest parts that give more than one number a post."""
    if workings[name][1].shape[1] > 1:
        yield name
    else:
        for each in parts[name].inputs:
            yield from _under_heads(each, parts, workings)


def _weighted(bundle: Bundle, workings: Workings) -> Iterator[dict[str, Any]]:
    """For each head with a weight a column, the heaviest of the columns that have names."""
    for part in bundle.manifest.parts:
        slopes = bundle.weights.get(f"{part.name}.slopes")
        weights = bundle.weights.get(f"{part.name}.importances") if slopes is None else slopes
        if weights is None or part.name not in workings:
            continue
        names = [name for each in part.inputs for name in _column_names(*workings[each])]
        if len(names) != len(weights):
            continue
        heaviest = (place for place in np.argsort(-abs(weights), kind="stable") if names[place])
        if top := [[names[i], round(float(weights[i]), 4)] for i in list(heaviest)[:_TOP] if weights[i]]:
            yield {"part": part.name, "measure": "importance" if slopes is None else "weight", "top": top}


def _column_names(kind: Kind, output: Matrix) -> Sequence[str]:
    return getattr(kind, "column_names", None) or [""] * output.shape[1]


def _telling_words(verdicts: Sequence[Verdict]) -> Iterator[dict[str, Any]]:
    signals = (verdict.signals.get(CONSENSUS) for verdict in verdicts)
    quotes = Counter(
        quote
        for signal in signals
        if signal and signal.score > 0.5
        for quote in dict.fromkeys(each.quote.casefold() for each in signal.evidence)
    )
    if quotes:
        yield {"part": CONSENSUS, "measure": "posts", "top": list(map(list, quotes.most_common(_TOP)))}


def _map(matrices: Sequence[Matrix]) -> list[list[float]]:
    """Each matrix that varies gets the same say, whatever its width and scale."""
    blocks = [_narrowed(each) for each in matrices] if matrices[0].shape[0] >= _FEWEST_POINTS else []
    varying = [each / spread for each in blocks if (spread := np.sqrt(each.var(axis=0).sum())) > 1e-6]
    if not varying:
        return []
    joined = side_by_side(varying)
    points = TSNE(perplexity=min(30, (len(joined) - 1) / 3), random_state=0).fit_transform(joined)
    scaled = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    return list(scaled.astype(np.float64).round(3).tolist())


def _narrowed(matrix: Matrix) -> Matrix:
    if matrix.shape[1] <= _DIMENSIONS:
        return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):  # it reports shares of a variance that may be 0
        return TruncatedSVD(_DIMENSIONS, random_state=0).fit_transform(matrix)
