"""Follow-ups: the narratives and look-ups that committed verdicts are owed.

A row is written with its verdict and deleted with its result, so each takes effect once, however often it
is tried. Its lease only spares workers from doing the same work.
"""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, get_args

import structlog
from sqlalchemy import ColumnElement, Connection, select

from fnd.store.database import Database
from fnd.store.statements import Values, among, back_off, clock, insert_all, insert_new, read_clock
from fnd.store.tables import follow_up_counts, follow_ups
from fnd.store.work.wakeups import wake

Kind = Literal["narrative", "lookup"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PATIENCE = timedelta(days=1)

_BATCH_SIZES: dict[Kind, int] = {"narrative": 32, "lookup": 8}
_FREE: Values = {"lease_token": None, "running": False, "expires": None}

log = structlog.get_logger(__name__)


class FollowUp(NamedTuple):
    """`event_key` is its verdict's."""

    event_key: int
    post_key: int
    version: int
    queued_at: datetime
    attempts: int = 0


class Job(NamedTuple):
    """A leased batch of one kind."""

    kind: Kind
    token: str

    @property
    def rows(self) -> ColumnElement[bool]:
        return follow_ups.c.lease_token == self.token


def enqueue(connection: Connection, owed: Sequence[tuple[Kind, FollowUp]]) -> None:
    if owed:
        state = {"due": read_clock(connection), "alone": False, "running": False}
        insert_all(connection, follow_ups, [{"kind": kind, **each._asdict(), **state} for kind, each in owed])


def any_owed(database: Database) -> bool:
    with database.snapshot() as connection:
        query = select(follow_ups.c.kind).order_by(follow_ups.c.kind).limit(1)
        return connection.scalar(query) is not None


def grant(database: Database, kind: Kind, seconds: float, due_by: float | None = None) -> Job | None:
    """Leases the rows that have been due longest, unless a batch of this kind still waits for a worker."""
    with database.transaction() as connection:
        # Naming the kind in this query would send it through the whole backlog.
        waiting = select(follow_ups.c.kind).where(_leased(), ~follow_ups.c.running)
        if kind in connection.scalars(waiting).all():
            return None
        mine = follow_ups.c.kind == kind
        rows = connection.execute(
            select(follow_ups.c.event_key, follow_ups.c.alone)
            .where(mine, follow_ups.c.due <= (due_by or clock(connection)), follow_ups.c.expires.is_(None))
            .order_by(follow_ups.c.due)
            .limit(_BATCH_SIZES[kind])
            .with_for_update(skip_locked=True)
        ).all()
        if not rows:
            return None
        keys = [rows[0].event_key] if rows[0].alone else [row.event_key for row in rows if not row.alone]
        job = Job(kind, os.urandom(12).hex())
        chosen = follow_ups.update().where(mine, among(connection, follow_ups.c.event_key, keys))
        connection.execute(chosen.values(lease_token=job.token, expires=clock(connection) + seconds))
    return job


def begin(database: Database, job: Job, seconds: float) -> list[FollowUp]:
    """Empty when the lease lapsed, or when this task came twice."""
    with database.transaction() as connection:
        rows = connection.execute(
            follow_ups.update()
            .where(job.rows, ~follow_ups.c.running)
            .values(running=True, expires=clock(connection) + seconds)
            .returning(*(follow_ups.c[name] for name in FollowUp._fields))
        ).all()
        wake(connection, "fnd_inbox")  # dispatch may now send the next
    return sorted(FollowUp(*row) for row in rows)


def renew(database: Database, job: Job, seconds: float) -> None:
    with database.transaction() as connection:
        connection.execute(follow_ups.update().where(job.rows).values(expires=clock(connection) + seconds))


def release(database: Database, job: Job) -> None:
    """Hands a batch back untried."""
    with database.transaction() as connection:
        connection.execute(follow_ups.update().where(job.rows).values(_FREE))


def put_off(database: Database, job: Job, alone: bool) -> None:
    """Ends a lease. What is left of its batch comes back later: `alone`, if one may have failed the rest."""
    with database.transaction() as connection:
        _put_off(connection, job, alone)


def release_expired(database: Database) -> None:
    with database.transaction() as connection:
        lapsed = select(*follow_ups.c["kind", "lease_token", "running"]).where(
            _leased(), follow_ups.c.expires < clock(connection)
        )
        for kind, token, running in sorted(connection.execute(lapsed.distinct()).all()):
            job = Job(kind, token)
            log.warning("lease_expired", batch=token, stage="explain", kind=kind, running=running)
            if running:
                _put_off(connection, job, alone=True)
            else:
                connection.execute(follow_ups.update().where(job.rows).values(_FREE))


def take(connection: Connection, job: Job, event_keys: Collection[int]) -> set[int]:
    """Deletes these rows, and returns those that the lease still held: only they may be given a result."""
    delete = follow_ups.delete().where(job.rows, among(connection, follow_ups.c.event_key, event_keys))
    return set(connection.scalars(delete.returning(follow_ups.c.event_key)))


def discard(database: Database, job: Job, reasons: Mapping[int, str]) -> None:
    """Ends follow-ups without a result, given a reason for each event key."""
    if reasons:
        with database.transaction() as connection:
            count(connection, job.kind, [reasons[key] for key in take(connection, job, reasons)])


def count(connection: Connection, kind: Kind, outcomes: Sequence[str]) -> None:
    """Call it last in a transaction: every worker needs these rows."""
    counts = follow_up_counts
    for outcome, more in sorted(Counter(outcomes).items()):
        connection.execute(insert_new(connection, counts).values(kind=kind, outcome=outcome, total=0))
        row = counts.update().where(counts.c.kind == kind, counts.c.outcome == outcome)
        connection.execute(row.values(total=counts.c.total + more))


def _leased() -> ColumnElement[bool]:
    return follow_ups.c.lease_token > ""  # unlike IS NOT NULL, a range that both databases take to the index


def _put_off(connection: Connection, job: Job, alone: bool) -> None:
    hopeless = follow_ups.delete().where(job.rows, follow_ups.c.queued_at < datetime.now(UTC) - PATIENCE)
    given_up = connection.execute(hopeless).rowcount
    attempts = follow_ups.c.attempts + 1
    retry = {"attempts": attempts, "due": clock(connection) + back_off(attempts), "alone": alone}
    connection.execute(follow_ups.update().where(job.rows).values(_FREE | retry))
    count(connection, job.kind, ["given_up"] * given_up)
