"""The layout of a share tree: depth from left to right, and a bounded number of nodes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from fnd.posts.post import Post, Share
from fnd.posts.tree import POST, tree_of
from fnd.scoring.propagation_signal import cite_shares
from fnd.scoring.verdict import Verdict

WIDTH, HEIGHT = 380, 160
MOST_NODES = 40
NEW_ACCOUNT_DAYS = 30
_MOST_CHILDREN = 12
_MOST_LABELS = 6
_LABEL_WIDTH, _LABEL_HEIGHT = 48, 11
_MARGIN = 10


class Node(NamedTuple):
    x: float
    y: float
    parent_x: float
    parent_y: float
    share: Share | None  # None for the post itself
    hidden: int  # the shares below it that are not drawn

    @property
    def radius(self) -> float:
        return round(2.5 + min(3.5, math.log10(1 + self.hidden)), 1) if self.share else 6

    @property
    def young(self) -> bool:
        age = self.share.account_age_days if self.share else None
        return age is not None and age < NEW_ACCOUNT_DAYS


@dataclass
class Drawing:
    nodes: list[Node]
    labelled: list[Node]
    size: int
    depth: int
    direct: int
    width: int = WIDTH
    height: int = HEIGHT


def draw(shares: Sequence[Share]) -> Drawing | None:
    """Draws the biggest branches; every other share is counted at its nearest drawn ancestor."""
    if not shares:
        return None
    order, (parents, depths, sizes) = tree_of(shares)
    drawn = _biggest(parents, sizes, depths)
    places = _places(drawn, depths)
    nodes = [
        Node(
            *places[node],
            *places[parents[node]],
            shares[order[node - 1]] if node else None,
            sizes[node] - 1 - sum(sizes[child] for child in below),
        )
        for node, below in drawn.items()
    ]
    return Drawing(nodes, _labelled(nodes), len(shares), max(depths), depths.count(1))


def influential(post: Post, verdict: Verdict | None) -> list[tuple[str | None, str]]:
    """The account and the note of each share cited. No account is named if the share has changed since."""
    cited = verdict.signals["propagation"].evidence if verdict and "propagation" in verdict.signals else []
    places = [int(each.field.removeprefix("shares.")) for each in cited]
    current = cite_shares(post.shares, [place for place in places if place < len(post.shares)])
    return [
        (post.shares[place].account if each in current else None, each.note)
        for place, each in zip(places, cited, strict=True)
    ]


def _labelled(nodes: list[Node]) -> list[Node]:
    """Those that hide the most, as far as their labels would not touch."""
    kept: list[Node] = []
    for node in sorted(nodes, key=attrgetter("hidden"), reverse=True):
        apart = (abs(node.x - each.x) > _LABEL_WIDTH or abs(node.y - each.y) > _LABEL_HEIGHT for each in kept)
        if node.hidden and all(apart):
            kept.append(node)
    return kept[:_MOST_LABELS]


def _biggest(parents: list[int], sizes: list[int], depths: list[int]) -> dict[int, list[int]]:
    """The nodes to draw, each with its drawn children. No node outweighs its parent, so none comes early."""
    # Depth is discounted so that one long chain does not take every place.
    weights = [size / (1 + depth) for size, depth in zip(sizes, depths, strict=True)]
    drawn: dict[int, list[int]] = {POST: []}
    for node in sorted(range(1, len(parents)), key=weights.__getitem__, reverse=True):
        siblings = drawn.get(parents[node])
        if siblings is not None and len(siblings) < _MOST_CHILDREN:
            siblings.append(node)
            drawn[node] = []
            if len(drawn) == MOST_NODES:
                break
    return drawn


def _places(drawn: dict[int, list[int]], depths: list[int]) -> dict[int, tuple[float, float]]:
    """Leaves take a row each, and a parent sits midway between its children."""
    rows: dict[int, float] = {}
    leaves = 0

    def place(node: int) -> float:
        nonlocal leaves
        if below := [place(child) for child in drawn[node]]:
            rows[node] = (below[0] + below[-1]) / 2
        else:
            rows[node] = leaves + 0.5
            leaves += 1
        return rows[node]

    place(POST)
    across = (WIDTH - _MARGIN - _LABEL_WIDTH) / max(depths[node] for node in drawn)
    down = (HEIGHT - _MARGIN) / leaves
    return {
        node: (round(_MARGIN + depths[node] * across, 1), round(_MARGIN / 2 + row * down, 1))
        for node, row in rows.items()
    }
