"""Storing and publishing narratives."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from fnd.scoring.verdict import Verdict
from fnd.store.audit.events import append_events, live_posts, lock_posts
from fnd.store.database import Database
from fnd.store.outbox import announce
from fnd.store.statements import among, insert_all
from fnd.store.tables import audit_events, messages, narratives, verdicts
from fnd.store.tables.decisions import rulings
from fnd.store.work import follow_ups
from fnd.store.work.follow_ups import FollowUp, Job
from fnd.store.work.wakeups import wake


def verdicts_to_narrate(
    database: Database, owed: Sequence[FollowUp]
) -> tuple[dict[FollowUp, Verdict], dict[int, str]]:
    """The verdicts that still want a narrative, and why the others don't, by event key."""
    with database.snapshot() as connection:
        moot = _moot(connection, owed, live_posts(connection, {each.post_key for each in owed}))
        wanted = {each.event_key: each for each in owed if each.event_key not in moot}
        query = select(messages.c.event_key, messages.c.body).where(
            among(connection, messages.c.event_key, wanted)
        )
        rows = connection.execute(query.order_by(messages.c.event_key)).all()
    found = {wanted.pop(key): msgspec.json.decode(body, type=Verdict) for key, body in rows}
    return found, moot | dict.fromkeys(wanted, "deleted")


def commit_narratives(database: Database, job: Job, model: str, narrated: Mapping[FollowUp, Verdict]) -> None:
    """Each verdict comes with its `narrative` set."""
    if not narrated:
        return
    with database.transaction() as connection:
        taken = follow_ups.take(connection, job, [each.event_key for each in narrated])
        owed = [each for each in narrated if each.event_key in taken]
        moot = _moot(connection, owed, lock_posts(connection, {each.post_key for each in owed}))
        kept = {each: narrated[each] for each in owed if each.event_key not in moot}
        _publish(connection, model, _with_actions_in_force(connection, kept))
        follow_ups.count(connection, job.kind, [moot.get(each.event_key, "written") for each in owed])


def _with_actions_in_force(
    connection: Connection, kept: Mapping[FollowUp, Verdict]
) -> dict[FollowUp, Verdict]:
    """A narrative would otherwise undo a ruling made while it was being written."""
    query = (
        select(rulings.c.post_key, rulings.c.event_key, rulings.c.action)
        .where(among(connection, rulings.c.post_key, {each.post_key for each in kept}))
        .order_by(rulings.c.post_key, rulings.c.event_key)
    )
    last = {row.post_key: row for row in connection.execute(query)}
    return {
        each: replace(verdict, action=ruling.action)
        if (ruling := last.get(each.post_key)) and ruling.event_key > each.event_key
        else verdict
        for each, verdict in kept.items()
    }


def _publish(connection: Connection, model: str, kept: Mapping[FollowUp, Verdict]) -> None:
    details = [(each.post_key, {"version": each.version, "model": model}) for each in kept]
    events = append_events(connection, "narrative", "fnd", datetime.now(UTC), details)
    rows = [{"event_key": each.event_key, "model": model, "text": kept[each].narrative} for each in kept]
    insert_all(connection, narratives, rows)
    announced = [(event, verdict.id, verdict) for event, verdict in zip(events, kept.values(), strict=True)]
    announce(connection, "narrative", announced)
    wake(connection, "fnd_outbox")


def _moot(connection: Connection, owed: Sequence[FollowUp], live: set[int]) -> dict[int, str]:
    """A narrative repeats its verdict under a higher sequence, which would undo a recheck made since."""
    its_version = select(verdicts.c.version).where(verdicts.c.event_key == audit_events.c.key)
    query = (
        select(audit_events.c.post_key, its_version.scalar_subquery(), audit_events.c.key)
        .where(among(connection, audit_events.c.post_key, live), audit_events.c.type == "verdict")
        .order_by(audit_events.c.post_key, audit_events.c.sequence)
    )
    latest = {(post_key, version): key for post_key, version, key in connection.execute(query)}
    return {
        each.event_key: "superseded" if each.post_key in live else "deleted"
        for each in owed
        if latest.get((each.post_key, each.version)) != each.event_key
    }
