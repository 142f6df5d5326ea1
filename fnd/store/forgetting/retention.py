"""Retention: deleting what can name a person from old posts, and keeping the skeleton."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, select, union

from fnd.store.audit.events import append_events
from fnd.store.database import Database
from fnd.store.forgetting.side_rows import delete_side_rows
from fnd.store.receivers import UNASSIGNED
from fnd.store.statements import among
from fnd.store.tables import (
    audit_events,
    contents,
    dead_letters,
    follow_ups,
    inbox,
    outbox,
    posts,
    share_trees,
    verdicts,
    versions,
)
from fnd.store.tables.audit import receivers
from fnd.store.tables.cases import case_posts, cases
from fnd.store.tables.decisions import appeals, rulings

PRUNED = "pruned"
_BATCH = 500


class Pruned(NamedTuple):
    posts: int = 0
    spared: int = 0
    dead_letters: int = 0


class _Limits(NamedTuple):
    retained_since: datetime
    appealable_since: datetime


def prune(
    database: Database, days: float, appeal_days: float, now: datetime | None = None
) -> Iterator[Pruned]:
    """One pass over the old posts and dead letters. Each step is one short transaction."""
    now = now or datetime.now(UTC)
    limits = _Limits(now - timedelta(days), now - timedelta(appeal_days))
    after = 0
    while keys := _next_old_posts(database, after, limits.retained_since):
        yield _prune_posts(database, keys, limits)
        after = keys[-1]
    yield from _prune_dead_letters(database, limits.retained_since)


def _still_needed(connection: Connection, keys: Collection[int], limits: _Limits) -> set[int]:
    """Every reason to spare an old post is one part of this query."""
    theirs = partial(among, connection, keys=keys)
    events = select(audit_events.c.post_key).where(theirs(audit_events.c.post_key))
    action = select(verdicts.c.action).where(verdicts.c.event_key == audit_events.c.key).scalar_subquery()
    unsent = select(outbox.c.event_key).where(
        outbox.c.receiver.in_(_awaited(connection)), outbox.c.event_key == audit_events.c.key
    )
    state = select(cases.c.state).where(cases.c.key == case_posts.c.case_key).scalar_subquery()
    reasons = union(
        select(versions.c.post_key).where(
            theirs(versions.c.post_key), versions.c.received_at >= limits.retained_since
        ),
        events.where(audit_events.c.at >= limits.retained_since, audit_events.c.type != PRUNED),
        select(dead_letters.c.post_key).where(
            theirs(dead_letters.c.post_key), dead_letters.c.at >= limits.retained_since
        ),
        select(inbox.c.post_key).where(theirs(inbox.c.post_key)),
        select(follow_ups.c.post_key).where(theirs(follow_ups.c.post_key)),
        events.where(unsent.limit(1).scalar_subquery().is_not(None)),
        events.where(audit_events.c.at >= limits.appealable_since, action != "allow"),
        select(case_posts.c.post_key).where(theirs(case_posts.c.post_key), state == "open"),
        select(appeals.c.post_key).where(theirs(appeals.c.post_key), appeals.c.state == "open"),
        select(rulings.c.post_key).where(
            theirs(rulings.c.post_key), rulings.c.at >= limits.appealable_since, rulings.c.action != "allow"
        ),
    )
    return set(connection.scalars(reasons))


def _awaited(connection: Connection) -> list[str]:
    """No relay runs on SQLite, so an unassigned event would be waited for without end."""
    names = list(connection.scalars(select(receivers.c.name)))
    return names if connection.dialect.name == "sqlite" else [*names, UNASSIGNED]


def _next_old_posts(database: Database, after: int, since: datetime) -> list[int]:
    """Found through the side tables, so that a pass costs nothing for posts pruned before.

    Keys rise with time, so the pass ends at a batch that holds no old version. Shares whose post never came
    have no time of their own, and are old if a later post is.
    """
    with database.snapshot() as connection:
        found: set[int] = set()
        for key in (contents.c.post_key, share_trees.c.post_key):
            found.update(connection.scalars(select(key).where(key > after).order_by(key).limit(_BATCH)))
        if not (keys := sorted(found)[:_BATCH]):
            return []
        times = select(versions.c.post_key, versions.c.received_at)
        following = times.where(versions.c.post_key > keys[-1]).order_by(*versions.primary_key).limit(1)
        queries = (times.where(among(connection, versions.c.post_key, keys)), following)
        old = [key for query in queries for key, at in connection.execute(query) if at < since]
    newest = max(old, default=0)
    return [key for key in keys if key <= newest]


def _prune_posts(database: Database, keys: list[int], limits: _Limits) -> Pruned:
    with database.transaction() as connection:
        unneeded = set(keys) - _still_needed(connection, keys, limits)
        # Whatever gives a post new work holds its lock, so what is read after this stays true.
        lock = select(posts.c.key).where(among(connection, posts.c.key, unneeded)).order_by(posts.c.key)
        connection.execute(lock.with_for_update())
        if unneeded:
            unneeded -= _still_needed(connection, unneeded, limits)
            delete_side_rows(connection, unneeded)
        append_events(connection, PRUNED, "fnd", datetime.now(UTC), [(key, {}) for key in sorted(unneeded)])
    return Pruned(len(unneeded), len(keys) - len(unneeded))


def _prune_dead_letters(database: Database, since: datetime) -> Iterator[Pruned]:
    """The cause goes too, since it may quote the message."""
    key, after = dead_letters.c.key, 0
    old = select(key).where(dead_letters.c.at < since, dead_letters.c.cause != PRUNED)
    while True:
        with database.transaction() as connection:
            keys = connection.scalars(old.where(key > after).order_by(key).limit(_BATCH)).all()
            if not keys:
                return
            chosen = dead_letters.update().where(among(connection, key, keys))
            connection.execute(chosen.values(raw=None, record_key=None, cause=PRUNED))
        after = keys[-1]
        yield Pruned(dead_letters=len(keys))
