"""Putting stored versions back in the inbox, with their posts' present reach and shares.

The caller holds the posts' locks.
"""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, literal, select

from fnd.store.statements import among
from fnd.store.tables import Time, contents, inbox, posts, share_trees, versions
from fnd.store.work.wakeups import wake

_ITS_CONTENT = (contents.c.post_key == versions.c.post_key) & (contents.c.version == versions.c.version)


def requeue(connection: Connection, key: int, version: int, cause: str, now: datetime) -> None:
    _requeue(connection, (versions.c.post_key == key) & (versions.c.version == version), cause, now)


def requeue_latest(connection: Connection, keys: Collection[int], cause: str, now: datetime) -> list[int]:
    """Each post's highest version, unless its text is gone. Returns the new inbox keys."""
    if not keys:
        return []
    others = versions.alias()
    highest = select(func.max(others.c.version)).where(others.c.post_key == versions.c.post_key)
    chosen = among(connection, versions.c.post_key, keys) & (versions.c.version == highest.scalar_subquery())
    return _requeue(connection, chosen & select(contents.c.version).where(_ITS_CONTENT).exists(), cause, now)


def _requeue(connection: Connection, chosen: ColumnElement[bool], cause: str, now: datetime) -> list[int]:
    content_size = select(func.length(contents.c.body)).where(_ITS_CONTENT)
    shares_size = select(share_trees.c.size).where(
        share_trees.c.post_key == posts.c.key, share_trees.c.revision == posts.c.shares_revision
    )
    sizes = [func.coalesce(size.scalar_subquery(), 0) for size in (content_size, shares_size)]
    values = {
        "post_key": versions.c.post_key,
        "version": versions.c.version,
        "received_at": versions.c.received_at,
        "reach": posts.c.reach,
        "shares_revision": posts.c.shares_revision,
        "size": sizes[0] + sizes[1],
        "cause": literal(cause),
        "queued_at": literal(now, Time),
    }
    rows = (
        select(*values.values()).join_from(versions, posts, posts.c.key == versions.c.post_key).where(chosen)
    )
    added = connection.scalars(inbox.insert().from_select(list(values), rows).returning(inbox.c.key)).all()
    wake(connection, "fnd_inbox")
    return list(added)
