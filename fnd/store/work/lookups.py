"""Look-ups as evidence: at most one for each version of a post."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from fnd.evidence.live.reply import Reply
from fnd.posts.post import Post
from fnd.store.audit.events import append_events, live_posts, lock_posts
from fnd.store.database import Database, encode
from fnd.store.reading.past_posts import read_post
from fnd.store.statements import among
from fnd.store.tables import lookup_cache, lookups
from fnd.store.work import follow_ups
from fnd.store.work.follow_ups import FollowUp, Job
from fnd.store.work.requeue import requeue


class Found(NamedTuple):
    """A stored reply that is not empty."""

    key: int
    reply: Reply


def post_to_look_up(database: Database, owed: FollowUp) -> Post | None:
    """None for a post deleted since."""
    with database.snapshot() as connection:
        live = live_posts(connection, [owed.post_key])
        return read_post(connection, owed.post_key, owed.version, None, None) if live else None


def found_for(connection: Connection, post_keys: Collection[int]) -> dict[tuple[int, int], Found]:
    """By post key and version."""
    if not post_keys:
        return {}
    query = select(*lookups.c["post_key", "version", "key", "body"]).where(
        among(connection, lookups.c.post_key, post_keys), lookups.c.found
    )
    return {
        (post_key, version): Found(key, msgspec.json.decode(body, type=Reply))
        for post_key, version, key, body in connection.execute(query)
    }


def commit_lookup(
    database: Database, job: Job, owed: FollowUp, query: str, reply: Reply, unanswered: Sequence[str]
) -> None:
    """Stores the reply, and queues a recheck unless it is empty. `unanswered` names services that failed."""
    now = datetime.now(UTC)
    with database.transaction() as connection:
        if not follow_ups.take(connection, job, [owed.event_key]):
            return
        if not lock_posts(connection, [owed.post_key]):
            connection.execute(lookup_cache.delete())  # the reply may have been cached after an erasure
            follow_ups.count(connection, job.kind, ["deleted"])
            return
        row = {"query": query, "found": not reply.empty, "body": encode(reply), "at": now}
        insert = lookups.insert().values(
            post_key=owed.post_key, version=owed.version, unanswered=" ".join(unanswered), **row
        )
        detail = {
            "version": owed.version,
            "lookup_key": connection.scalar(insert.returning(lookups.c.key)),
            "claims": len(reply.claims),
            "articles": len(reply.articles),
        }
        append_events(connection, "lookup", "fnd", now, [(owed.post_key, detail)])
        if not reply.empty:
            requeue(connection, owed.post_key, owed.version, "lookup", now)
        follow_ups.count(connection, job.kind, ["empty" if reply.empty else "found"])
