"""Audit events: what happened to each post, in order, without anything that names a person."""

import os
from collections.abc import Collection, Sequence
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import Connection, Select, func, select

from fnd.store.audit.digests import ENTRY, EVENT_FIELDS, VERDICT_FIELDS, event_digest
from fnd.store.database import encode
from fnd.store.statements import Values, among, insert_all, reserve_keys
from fnd.store.tables import audit_events, posts
from fnd.store.tables.audit import audit_unsealed

_event_values = itemgetter(*EVENT_FIELDS)
_verdict_values = itemgetter(*VERDICT_FIELDS)


class Event(NamedTuple):
    key: int
    event_id: str
    sequence: int


def lock_posts(connection: Connection, keys: Collection[int]) -> set[int]:
    """Locks posts until the transaction ends, and returns those neither deleted nor erased."""
    return set(lock_shares_revisions(connection, keys))


def lock_shares_revisions(connection: Connection, keys: Collection[int]) -> dict[int, int | None]:
    """As `lock_posts`, with each post's present revision of its shares."""
    # In one order everywhere, or overlapping batches deadlock.
    query = _live(connection, keys).add_columns(posts.c.shares_revision).order_by(posts.c.key)
    return {row[0]: row[1] for row in connection.execute(query.with_for_update()).all()}


def live_posts(connection: Connection, keys: Collection[int]) -> set[int]:
    """As `lock_posts`, without the locks."""
    return set(connection.scalars(_live(connection, keys)))


def append_events(
    connection: Connection,
    kind: str,
    actor: str,
    at: datetime,
    details: Sequence[tuple[int, Values]],
    verdict_rows: Sequence[Values] = (),
) -> list[Event]:
    """One event for each pair of post key and detail. The caller holds the posts' locks.

    `verdict_rows` are those that the caller will store under the events' keys, for the chain to cover.
    """
    if not details:
        return []
    last = _last_sequences(connection, {post_key for post_key, _ in details})
    keys = reserve_keys(connection, audit_events, len(details))
    events, rows = [], []
    for key, (post_key, detail) in zip(keys, details, strict=True):
        sequence = last[post_key] = last.get(post_key, 0) + 1
        event = Event(key, os.urandom(16).hex(), sequence)
        events.append(event)
        rows.append(
            {
                "key": key,
                "event_id": event.event_id,
                "post_key": post_key,
                "sequence": sequence,
                "type": kind,
                "actor": actor,
                "at": at,
                "detail": encode(detail),
            }
        )
    insert_all(connection, audit_events, rows)
    _leave_for_sealing(connection, rows, verdict_rows)
    return events


def append_general_event(connection: Connection, kind: str, actor: str, at: datetime, detail: Values) -> None:
    """An event that concerns no post, such as a change to a user."""
    (key,) = reserve_keys(connection, audit_events, 1)
    row = {
        "key": key,
        "event_id": os.urandom(16).hex(),
        "post_key": None,
        "sequence": None,
        "type": kind,
        "actor": actor,
        "at": at,
        "detail": encode(detail),
    }
    insert_all(connection, audit_events, [row])
    _leave_for_sealing(connection, [row], ())


def _leave_for_sealing(connection: Connection, rows: list[Values], verdict_rows: Sequence[Values]) -> None:
    covered = [_verdict_values(row) for row in verdict_rows] or [None] * len(rows)
    entries = b"".join(
        ENTRY.pack(row["key"], event_digest(_event_values(row), verdict))
        for row, verdict in zip(rows, covered, strict=True)
    )
    connection.execute(audit_unsealed.insert(), {"first_key": rows[0]["key"], "entries": entries})


def _live(connection: Connection, keys: Collection[int]) -> Select[int]:
    return select(posts.c.key).where(
        among(connection, posts.c.key, keys), posts.c.deleted_at.is_(None), posts.c.erased_at.is_(None)
    )


def _last_sequences(connection: Connection, post_keys: Collection[int]) -> dict[int, int]:
    query = (
        select(audit_events.c.post_key, func.max(audit_events.c.sequence))
        .where(among(connection, audit_events.c.post_key, post_keys))
        .group_by(audit_events.c.post_key)
    )
    return {row[0]: row[1] for row in connection.execute(query)}
