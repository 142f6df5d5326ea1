"""The tree that a post's shares form, whatever they say of their parents."""

from collections.abc import Sequence
from typing import NamedTuple

from fnd.posts.post import Share

POST = 0


class Tree(NamedTuple):
    """Node 0 is the post, and node n is the nth share in time. A node's size counts it and all below it."""

    parents: list[int]
    depths: list[int]
    sizes: list[int]


def tree_of(shares: Sequence[Share]) -> tuple[list[int], Tree]:
    """The shares' places in order of time, and their tree.

    A parent must be an earlier share, or else it is the post. That leaves no room for a cycle. A negative
    delay counts as none.
    """
    places = sorted(range(len(shares)), key=lambda place: max(0, shares[place].delay_seconds))
    first: dict[str | None, int] = {}
    parents, depths = [POST], [0]
    for node, share in enumerate(map(shares.__getitem__, places), 1):
        parents.append(first.get(share.parent, POST))
        depths.append(depths[parents[node]] + 1)
        first.setdefault(share.account, node)
    sizes = [1] * len(parents)
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    return places, Tree(parents, depths, sizes)
