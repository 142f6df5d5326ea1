"""A share tree as numbers. No account's name is among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.posts.post import Share
from fnd.posts.tree import tree_of

NODE_COLUMNS, SUMMARY_COLUMNS = 10, 18
_PERCENTILES = (10, 25, 50, 75, 90)
_MOST_SPREADS = 4


class ShareGraph(NamedTuple):
    """`places` has each node's place in the post's shares. `edges` run both ways. `summary` is of all."""

    nodes: NDArray[np.float64]
    edges: NDArray[np.int64]
    summary: NDArray[np.float64]
    places: list[int]


def graph_of(shares: Sequence[Share], most_nodes: int) -> ShareGraph:
    """The earliest shares, of which there must be one. Every parent of such a share is among them."""
    places, tree = tree_of(shares)
    ordered = [shares[place] for place in places]
    parents, depths, sizes = (np.array(each[1:]) for each in tree)
    delays = np.array([0.0, *(each.delay_seconds for each in ordered)]).clip(0)
    children = np.bincount(parents, minlength=len(delays))[1:]
    counts = [delays[1:], delays[1:] - delays[parents], depths, children, sizes, np.arange(len(shares))]
    nodes = np.column_stack(
        [
            np.log1p(np.column_stack(counts)),
            _optional([each.account_age_days for each in ordered]),
            _optional([each.followers for each in ordered]),
        ]
    )
    whole = [np.log(len(shares)), (children > 0).mean(), children.max() / len(shares)]
    summary = np.concatenate([nodes.mean(axis=0), np.percentile(nodes[:, 0], _PERCENTILES), whole])
    below = np.flatnonzero(parents[:most_nodes])
    above = parents[below] - 1
    return ShareGraph(
        nodes[:most_nodes].copy(), np.hstack([[below, above], [above, below]]), summary, places[:most_nodes]
    )


def standardised(values: NDArray[np.float64], scaling: NDArray[np.float64]) -> NDArray[np.float32]:
    """`scaling` has a row of centres and one of factors. No tree counts as stranger than a few spreads."""
    return np.asarray(((values - scaling[0]) * scaling[1]).clip(-_MOST_SPREADS, _MOST_SPREADS), np.float32)


def _optional(values: Sequence[float | None]) -> NDArray[np.float64]:
    """Whether each is known, and its logarithm."""
    given = np.array(values, np.float64)
    return np.column_stack([~np.isnan(given), np.log1p(np.nan_to_num(given).clip(0))])
