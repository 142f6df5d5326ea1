"""The stored posts that a backtest reads. Wordings are drawn, not posts, so that a flood counts once."""

import heapq
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from fnd.posts.post import Post
from fnd.review.audit.period import Period
from fnd.review.copies import copy_digest
from fnd.store.database import Database
from fnd.store.reading.past_posts import Receipt, read_post, received_posts
from fnd.store.tables import versions


class Drawn(NamedTuple):
    """The first post of a wording, and how many posts have that wording."""

    post: Post
    received_at: datetime
    copies: int


class Sample(NamedTuple):
    posts: int
    wordings: int
    days: int  # on which any post came
    chosen: list[tuple[Receipt, int]]

    def read(self, database: Database) -> Iterator[Drawn]:
        for (key, version, reach, shares_revision, received_at), copies in self.chosen:
            with database.snapshot() as connection:
                post = read_post(connection, key, version, reach, shares_revision)
            if post:
                yield Drawn(post, received_at, copies)


def draw_sample(database: Database, period: Period, size: int) -> Sample:
    """The wordings with the lowest keyed hashes: a fair draw, and the same one each time."""
    copies: Counter[bytes] = Counter()
    firsts: dict[bytes, Receipt] = {}
    days = set()
    for receipt, post in received_posts(database, period.covers(versions.c.received_at)):
        digest = copy_digest(database, post)
        copies[digest] += 1
        days.add(receipt.received_at.date())
        if copies[digest] == 1:
            firsts[digest] = receipt
        if len(firsts) > 2 * size:
            firsts = dict(heapq.nsmallest(size, firsts.items()))
    chosen = [(receipt, copies[digest]) for digest, receipt in heapq.nsmallest(size, firsts.items())]
    return Sample(copies.total(), len(copies), len(days), chosen)
