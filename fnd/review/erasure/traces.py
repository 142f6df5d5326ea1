"""Erasing what no index leads to: dead letters, and an account in other posts' share trees."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, func, select

from fnd.posts.post import Share
from fnd.review.post_locks import lock_unerased
from fnd.store.database import Database, encode
from fnd.store.forgetting.mentions import possible_ids
from fnd.store.forgetting.tombstones import add_tombstones, stand_in, without_accounts
from fnd.store.intake.history import digest_of
from fnd.store.statements import among
from fnd.store.tables import dead_letters, posts, share_trees

_LETTERS_A_QUERY = 64  # each may hold a megabyte
_POSTS_A_QUERY = 20_000


def erase_letters(database: Database, ids: set[str], post_keys: Collection[int]) -> Counter[str]:
    """Deletes the dead letters of these posts, and those that hold one of these ids."""
    built = [set(parts) for each in ids if len(parts := re.findall(r"[^/]+", each.rpartition("//")[2])) > 1]
    removed: Counter[str] = Counter()
    for page in _letters(database):
        if theirs := [row for row in page if row.post_key in post_keys or _holds(row, ids, built)]:
            with database.transaction() as connection:
                add_tombstones(connection, "letter", [row.digest for row in theirs])
                chosen = among(connection, dead_letters.c.key, [row.key for row in theirs])
                removed[dead_letters.name] += connection.execute(dead_letters.delete().where(chosen)).rowcount
    return removed


def _letters(database: Database) -> Iterator[list[Row[*tuple[Any, ...]]]]:
    query, after = select(dead_letters).order_by(dead_letters.c.key).limit(_LETTERS_A_QUERY), 0
    while True:
        with database.snapshot() as connection:
            page = list(connection.execute(query.where(dead_letters.c.key > after)))
        if not page:
            return
        yield page
        after = page[-1].key


def _holds(letter: Row[*tuple[Any, ...]], ids: set[str], built: list[set[str]]) -> bool:
    """`built` has the parts of ids that a mapping may have put together, as Jetstream's does."""
    found = possible_ids(letter.raw, letter.record_key)
    return not found.isdisjoint(ids) or any(parts <= found for parts in built)


def erase_sharer(database: Database, account: str) -> Counter[str]:
    """Reads every share tree, a range of posts at a time."""
    with database.snapshot() as connection:
        last = connection.scalar(select(func.max(posts.c.key))) or 0
    key, stand_ins = share_trees.c.post_key, {account: stand_in(database, account)}
    query = select(key).where(share_trees.c.body.contains(encode(account), autoescape=True))
    removed: Counter[str] = Counter()
    for start in range(0, last + 1, _POSTS_A_QUERY):
        with database.snapshot() as connection:
            keys = set(connection.scalars(query.where(key >= start, key < start + _POSTS_A_QUERY)))
        for post_key in keys:
            with database.transaction() as connection:
                removed[share_trees.name] += _rewrite_trees(connection, post_key, stand_ins)
    return removed


def _rewrite_trees(connection: Connection, post_key: int, stand_ins: dict[str, str]) -> int:
    """The new digest is the one that intake will work out if the old tree comes again."""
    lock_unerased(connection, [post_key])
    its, changed = share_trees.c.post_key == post_key, 0
    for revision, old in connection.execute(select(*share_trees.c["revision", "body"]).where(its)).all():
        shares = msgspec.json.decode(old, type=tuple[Share, ...])
        if (scrubbed := without_accounts(shares, stand_ins)) != shares:
            body = msgspec.json.encode(scrubbed)
            row = share_trees.update().where(its, share_trees.c.revision == revision)
            connection.execute(row.values(body=body.decode(), size=len(body), digest=digest_of(body)))
            changed += 1
    return changed
