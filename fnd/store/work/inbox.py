"""Reading the inbox."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from fnd.posts.post import Post
from fnd.store.database import Database
from fnd.store.intake.history import restore
from fnd.store.tables import contents, inbox, posts, share_trees
from fnd.store.work.leases import Lease
from fnd.store.work.lookups import Found, found_for


class Entry(NamedTuple):
    key: int
    post: Post
    received_at: datetime
    found: Found | None = None


def leased_entries(database: Database, lease: Lease) -> list[Entry]:
    """A lease's posts, oldest first, less those deleted or erased since."""
    # Subqueries, unlike joins, stay index look-ups when the statistics of a young table are stale.
    body = select(contents.c.body).where(
        contents.c.post_key == inbox.c.post_key, contents.c.version == inbox.c.version, _is_live()
    )
    shares = select(share_trees.c.body).where(
        share_trees.c.post_key == inbox.c.post_key, share_trees.c.revision == inbox.c.shares_revision
    )
    query = select(
        inbox.c.key,
        inbox.c.received_at,
        inbox.c.version,
        inbox.c.reach,
        body.scalar_subquery(),
        shares.scalar_subquery(),
        inbox.c.post_key,
        inbox.c.cause,
    )
    with database.snapshot() as connection:
        rows = connection.execute(query.where(lease.rows).order_by(inbox.c.key)).all()
        found = found_for(connection, {row.post_key for row in rows if row.cause != "first"})
    return [
        Entry(key, restore(content, version, reach, tree), received_at, found.get((post_key, version)))
        for key, received_at, version, reach, content, tree, post_key, _ in rows
        if content is not None
    ]


def _is_live() -> ColumnElement[bool]:
    deleted_at = select(posts.c.deleted_at).where(posts.c.key == contents.c.post_key)
    return deleted_at.scalar_subquery().is_(None)


def newest_key(database: Database) -> int:
    with database.snapshot() as connection:
        return connection.scalar(select(func.max(inbox.c.key))) or 0


def holds_more_than(database: Database, count: int) -> bool:
    query = select(inbox.c.key).order_by(inbox.c.key).offset(count).limit(1)
    with database.snapshot() as connection:
        return connection.scalar(query) is not None


def is_over_limit(database: Database, limit: int) -> bool:
    # The span of keys costs two index look-ups, and nearly always spares the count.
    newest, oldest = (select(end(inbox.c.key)).scalar_subquery() for end in (func.max, func.min))
    with database.snapshot() as connection:
        span = connection.scalar(select(newest - oldest)) or 0
    return span >= limit and holds_more_than(database, limit)


def is_done_up_to(database: Database, key: int) -> bool:
    with database.snapshot() as connection:
        oldest = connection.scalar(select(func.min(inbox.c.key)))
    return oldest is None or oldest > key
