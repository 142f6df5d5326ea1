"""The training and validation posts' share trees, as a graph network's input."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.models.geometric import Data
from fnd.models.kinds.propagation import Propagation
from fnd.models.share_graph import ShareGraph, graph_of
from fnd.models.transgnn import tensors_of
from fnd.training.prepared import Prepared
from fnd.training.workshop import Split, Workshop

_LEAST_SPREAD = 0.01
_SMALL_TREE_PERCENTILE = 5


class ShareTrees(NamedTuple):
    """`tensors` are by a post's place, for those with shares. The rest is for the part that will serve."""

    tensors: dict[Split, dict[int, Data]]
    options: Propagation.Options
    scalings: dict[str, NDArray[np.float64]]


def share_trees(shop: Workshop, nodes: int) -> ShareTrees | None:
    """None unless both splits have shares: one teaches the network, and the other weighs its signal."""
    graphs = {split: _graphs(posts, nodes) for split, posts in shop.splits.items()}
    if not all(graphs.values()):
        return None
    scalings = {
        "node_scaling": _scaling(np.vstack([each.nodes for each in graphs["train"].values()])),
        "summary_scaling": _scaling(np.vstack([each.summary for each in graphs["train"].values()])),
    }
    tensors = {
        split: {place: tensors_of(graph, **scalings) for place, graph in some.items()}
        for split, some in graphs.items()
    }
    sizes = [len(shop.train.examples[place].post.shares) for place in graphs["train"]]
    full_size = int(np.percentile(sizes, _SMALL_TREE_PERCENTILE))
    shop.note(
        f"{len(sizes):,} training posts have shares. Attention reads the first {nodes:,} of each, and a tree "
        f"of under {full_size:,} shares counts in proportion."
    )
    return ShareTrees(tensors, Propagation.Options(nodes, full_size), scalings)


def _graphs(posts: Prepared, nodes: int) -> dict[int, ShareGraph]:
    shares = (example.post.shares for example in posts.examples)
    return {place: graph_of(each, nodes) for place, each in enumerate(shares) if each}


def _scaling(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A column that never varied, such as followers that no one gave, has untrained weights: it gets 0."""
    spread = values.std(axis=0)
    return np.array([values.mean(axis=0), (np.ptp(values, axis=0) > 1e-9) / spread.clip(_LEAST_SPREAD)])
