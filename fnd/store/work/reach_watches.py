"""Rechecking a post when its reach gets to where the policy would treat it otherwise."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from fnd.store.statements import among, insert_all
from fnd.store.tables import posts
from fnd.store.tables.enforcement import reach_watches
from fnd.store.work.requeue import requeue_latest


def watch(connection: Connection, reaches: Mapping[int, int | None]) -> set[int]:
    """Sets the reach to wait for, by post key. Returns the posts that are rechecked at once."""
    connection.execute(reach_watches.delete().where(among(connection, reach_watches.c.post_key, reaches)))
    rows = [{"post_key": key, "reach": reach} for key, reach in reaches.items() if reach is not None]
    insert_all(connection, reach_watches, rows)
    return recheck_reached(connection, [row["post_key"] for row in rows])


def recheck_reached(connection: Connection, post_keys: Collection[int]) -> set[int]:
    """The caller holds the posts' locks."""
    if not post_keys:
        return set()
    present = select(posts.c.reach).where(posts.c.key == reach_watches.c.post_key).scalar_subquery()
    ended = reach_watches.delete().where(
        among(connection, reach_watches.c.post_key, post_keys), reach_watches.c.reach <= present
    )
    reached = set(connection.scalars(ended.returning(reach_watches.c.post_key)))
    requeue_latest(connection, reached, "reach", datetime.now(UTC))
    return reached
