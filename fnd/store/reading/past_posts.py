"""Stored posts, read back whole. Those erased or pruned are gone."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, select

from fnd.posts.post import Post
from fnd.store.database import Database
from fnd.store.intake.history import restore
from fnd.store.tables import contents, posts, share_trees, versions

_PAGE = 200
_SHARES = select(share_trees.c.body).where(
    share_trees.c.post_key == contents.c.post_key, share_trees.c.revision == bindparam("revision")
)
_WHOLE = select(contents.c.body, _SHARES.scalar_subquery()).where(
    contents.c.post_key == bindparam("key"), contents.c.version == bindparam("version")
)


class Receipt(NamedTuple):
    post_key: int
    version: int
    reach: int | None
    shares_revision: int | None
    received_at: datetime


def read_post(
    connection: Connection, key: int, version: int, reach: int | None, shares_revision: int | None
) -> Post | None:
    row = connection.execute(_WHOLE, {"key": key, "version": version, "revision": shares_revision}).first()
    return restore(row[0], version, reach, row[1]) if row else None


def received_posts(database: Database, condition: ColumnElement[bool]) -> Iterator[tuple[Receipt, Post]]:
    """The latest version of each post, without its shares, if its row of `versions` meets the condition."""
    after = 0
    while True:
        with database.snapshot() as connection:
            page = connection.execute(_latest(condition).where(versions.c.post_key > after)).all()
        if not page:
            return
        for *fields, body in page:
            receipt = Receipt(*fields)
            yield receipt, restore(body, receipt.version, receipt.reach, None)
        after = receipt.post_key


def _latest(condition: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    later = versions.alias()
    edited = select(later).where(
        later.c.post_key == versions.c.post_key, later.c.version > versions.c.version
    )
    same = (contents.c.post_key == versions.c.post_key) & (contents.c.version == versions.c.version)
    return (
        select(*versions.c["post_key", "version"], *posts.c["reach", "shares_revision"])
        .add_columns(versions.c.received_at, contents.c.body)
        .join_from(versions, contents, same)
        .join(posts, posts.c.key == versions.c.post_key)
        .where(condition, ~edited.exists())
        .order_by(versions.c.post_key)
        .limit(_PAGE)
    )
