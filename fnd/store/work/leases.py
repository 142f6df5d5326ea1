"""Leases on batches of inbox rows: the only way that work is handed out or retried.

A batch that fails comes back in smaller ones. After a post fails alone, its next lease is a probe, which
sends a known good post through the stages in its place. Only a probe that succeeds earns the post a strike,
so a broken model or database condemns nothing.
"""

import os
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import structlog
from sqlalchemy import ColumnElement, Connection, Row, column, func, select, table

from fnd.store.database import Database
from fnd.store.intake.dead_letters import DeadLetter, storable, store_dead_letters
from fnd.store.statements import among, clock
from fnd.store.tables import inbox, leases
from fnd.store.work.wakeups import wake

# `explain` comes after the commit, which ends the lease.
LEASED_STAGES = ("features", "embed", "classify")
MAX_STRIKES = 3
# Bounds a batch of long articles in memory, and in time well under a lease.
MAX_BATCH_BYTES = 256 << 10
_SHRINK_FACTOR = 8
_BACKENDS = table("pg_stat_activity", column("pid"))

log = structlog.get_logger(__name__)


class Lease(NamedTuple):
    token: str
    first_key: int
    last_key: int
    probe: bool

    @property
    def rows(self) -> ColumnElement[bool]:
        return inbox.c.key.between(self.first_key, self.last_key) & (inbox.c.lease_token == self.token)


_LEASE = [leases.c[name] for name in Lease._fields]


def grant(database: Database, size: int, seconds: float, spare: int | None = None) -> Lease | None:
    """Leases the oldest free rows.

    The cap: batches that wait for a worker may outnumber those being worked on by `spare`. So it grows with
    the workers, without anything having to count them.
    """
    with database.transaction() as connection:
        if spare is not None and _surplus(connection) >= spare:
            return None
        rows = _next_batch(connection, size)
        if not rows:
            return None
        lease = Lease(os.urandom(12).hex(), rows[0].key, rows[-1].key, rows[0].failure is not None)
        chosen = among(connection, inbox.c.key, [row.key for row in rows])
        connection.execute(inbox.update().where(chosen).values(lease_token=lease.token))
        state = {"stage": LEASED_STAGES[0], "running": False, "queued_at": rows[0].queued_at}
        connection.execute(
            leases.insert().values(**lease._asdict(), **state, expires=clock(connection) + seconds)
        )
    return lease


def begin(database: Database, token: str, stage: str, seconds: float) -> Lease | None:
    """Renews a lease for a stage. None means that it lapsed, or that this task came twice."""
    holder = None if database.is_sqlite else func.pg_backend_pid()
    with database.transaction() as connection:
        row = connection.execute(
            leases.update()
            .where(leases.c.token == token, leases.c.stage == stage, ~leases.c.running)
            .values(running=True, holder=holder, expires=clock(connection) + seconds)
            .returning(*_LEASE)
        ).first()
    return Lease(*row) if row else None


def pass_on(database: Database, token: str, stage: str, seconds: float) -> bool:
    """Renews a lease for its wait for the next stage, and says whether it still held."""
    with database.transaction() as connection:
        update = leases.update().where(leases.c.token == token)
        expires = clock(connection) + seconds
        return connection.execute(update.values(stage=stage, running=False, expires=expires)).rowcount == 1


def end(connection: Connection, token: str) -> Lease | None:
    """Whoever ends a lease decides what becomes of its rows. None means that someone else has."""
    row = connection.execute(leases.delete().where(leases.c.token == token).returning(*_LEASE)).first()
    return Lease(*row) if row else None


def release(database: Database, token: str, failure: str | None = None) -> None:
    """Hands a batch back: as it was, or shrunk if there is a failure that its posts may have caused."""
    with database.transaction() as connection:
        if lease := end(connection, token):
            _free(connection, lease, failure)


def shed(database: Database, lease: Lease, keys: Collection[int]) -> None:
    """Hands back some of a batch, with no blame."""
    with database.transaction() as connection:
        chosen = inbox.update().where(lease.rows, among(connection, inbox.c.key, keys))
        connection.execute(chosen.values(lease_token=None))
        wake(connection, "fnd_inbox")


def release_unstarted(database: Database, token: str, stage: str) -> None:
    """Hands back a batch whose task will never run, unless it already has."""
    waiting = (leases.c.token == token) & (leases.c.stage == stage) & ~leases.c.running
    with database.transaction() as connection:
        if row := connection.execute(leases.delete().where(waiting).returning(*_LEASE)).first():
            _free(connection, Lease(*row), None)


def waiting_while_idle(database: Database) -> list[tuple[str, str]]:
    """The token and next stage of every batch, provided that none is being worked on."""
    with database.snapshot() as connection:
        rows = connection.execute(select(*leases.c["token", "stage", "running"])).all()
    return [] if any(row.running for row in rows) else [(row.token, row.stage) for row in rows]


def drop(database: Database, token: str) -> None:
    """Ends a batch that has nothing left to assess."""
    with database.transaction() as connection:
        if lease := end(connection, token):
            connection.execute(inbox.delete().where(lease.rows))
            wake(connection, "fnd_inbox")


def release_expired(database: Database) -> None:
    """On Postgres a lease also ends with its worker's connection, so that a death is seen at once."""
    with database.transaction() as connection:
        over = leases.c.expires < clock(connection)
        if not database.is_sqlite:
            over |= leases.c.running & leases.c.holder.not_in(select(_BACKENDS.c.pid))
        # A host that vanishes in mid-commit keeps its lease locked until the server gives up on it.
        unlocked = select(leases.c.token).where(over).with_for_update(skip_locked=True)
        delete = leases.delete().where(leases.c.token.in_(unlocked))
        for *fields, stage, running in connection.execute(
            delete.returning(*_LEASE, leases.c.stage, leases.c.running)
        ).all():
            lease = Lease(*fields)
            log.warning("lease_expired", batch=lease.token, stage=stage, running=running)
            # No post is to blame for a wait in a queue.
            _free(connection, lease, f"{stage}: the worker died or ran out of time" if running else None)


def strike(database: Database, token: str) -> None:
    """Ends a probe that succeeded: the stages work, so the post's failure was its own."""
    with database.transaction() as connection:
        if not (lease := end(connection, token)):
            return
        last_strike = inbox.delete().where(lease.rows, inbox.c.strikes + 1 >= MAX_STRIKES)
        if row := connection.execute(last_strike.returning(inbox)).first():
            store_dead_letters(
                connection, [DeadLetter(row.failure, post_key=row.post_key, version=row.version)]
            )
            log.warning("post_dead_lettered", batch=token, post_key=row.post_key, version=row.version)
        connection.execute(inbox.update().where(lease.rows).values(strikes=inbox.c.strikes + 1, failure=None))
        _free(connection, lease, None)


def _surplus(connection: Connection) -> int:
    running = connection.scalars(select(leases.c.running)).all()
    return running.count(False) - running.count(True)


def _next_batch(connection: Connection, size: int) -> Sequence[Row[*tuple[Any, ...]]]:
    free = connection.execute(
        select(inbox.c.key, inbox.c.size, inbox.c.batch_limit, inbox.c.failure, inbox.c.queued_at)
        .where(inbox.c.lease_token.is_(None))
        .order_by(inbox.c.key)
        .limit(size)
        .with_for_update(skip_locked=True)
    ).all()
    if not free:
        return []
    limit, total = free[0].batch_limit, 0
    for count, row in enumerate(free):
        total += row.size
        if count and (count == limit or row.batch_limit != limit or total > MAX_BATCH_BYTES):
            return free[:count]
    return free


def _free(connection: Connection, lease: Lease, failure: str | None) -> None:
    changes: dict[str, Any] = {"lease_token": None}
    if failure is not None and not lease.probe:
        size = connection.execute(select(func.count()).where(lease.rows)).scalar_one()
        changes["batch_limit"] = max(1, size // _SHRINK_FACTOR)
        changes["failure"] = storable(failure) if size == 1 else None
    connection.execute(inbox.update().where(lease.rows).values(changes))
    wake(connection, "fnd_inbox")
