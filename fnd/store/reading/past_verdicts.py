"""A post's verdicts, each with the input that it was made from."""

from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, select

from fnd.evidence.live.reply import Reply
from fnd.posts.post import Post
from fnd.store.database import Database
from fnd.store.reading.past_posts import read_post
from fnd.store.tables import audit_events, lookups, posts, verdicts


class PastVerdict(NamedTuple):
    """`row` is that of `verdicts`, with `event_id`. `post` is None if any of the input has been erased."""

    row: Row[Any]
    post: Post | None
    reply: Reply | None = None


def past_verdicts(database: Database, post_id: str) -> list[PastVerdict] | None:
    """By version, then oldest first. None for an id that never came."""
    id_hash = database.hash_id(post_id)
    with database.snapshot() as connection:
        key = connection.scalar(select(posts.c.key).where(posts.c.id_hash == id_hash))
        if key is None:
            return None
        query = (
            select(verdicts, audit_events.c.event_id)
            .join_from(audit_events, verdicts, verdicts.c.event_key == audit_events.c.key)
            .where(audit_events.c.post_key == key)
            .order_by(verdicts.c.version, audit_events.c.sequence)
        )
        return [_with_input(connection, row) for row in connection.execute(query).all()]


def _with_input(connection: Connection, row: Row[Any]) -> PastVerdict:
    post = read_post(connection, row.post_key, row.version, row.reach, row.shares_revision)
    reply = connection.scalar(select(lookups.c.body).where(lookups.c.key == row.lookup_key))
    if not post or (row.shares_revision and not post.shares) or (row.lookup_key and not reply):
        return PastVerdict(row, None)
    return PastVerdict(row, post, msgspec.json.decode(reply, type=Reply) if reply else None)
