"""The walk through recent verdicts that follows each change to the claims."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import batched
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, func, select

from fnd.evidence.claim import Claim
from fnd.posts.post import Post
from fnd.store.audit.events import lock_posts
from fnd.store.database import Database
from fnd.store.evidence_tables import claims, evidence_revisions
from fnd.store.reading.last_verdicts import Finding, last_verdicts, read_finding
from fnd.store.statements import among
from fnd.store.tables import contents, leases, messages, verdicts
from fnd.store.tables.enforcement import claim_sweep
from fnd.store.work.requeue import requeue_latest

CAUSE = "claims"

_TEXTS_A_QUERY = 64
_ROW = claim_sweep.c.key == 1


class Sweep(NamedTuple):
    """It looks for posts that match what changed after the evidence revision `done`, up to `target`.

    It starts when the leases in `awaited` have ended, and has seen the verdicts from the key `below` up.
    Since the inbox last caught up with it, it has `queued` so many rechecks, the last under `inbox_key`.
    """

    done: int
    target: int
    awaited: str = ""
    below: int | None = None
    queued: int = 0
    inbox_key: int = 0


class Judged(NamedTuple):
    event_key: int
    post_key: int
    revision: int
    received_at: datetime
    assessed_at: datetime


class Stored(NamedTuple):
    judged: Judged
    post: Post
    finding: Finding


def read(database: Database) -> tuple[Sweep, int]:
    """The sweep, and the last revision that changed the claims."""
    newest = select(evidence_revisions.c.claims).order_by(evidence_revisions.c.revision.desc()).limit(1)
    query = select(newest.scalar_subquery(), *claim_sweep.c[Sweep._fields]).where(_ROW)
    with database.snapshot() as connection:
        latest, *fields = connection.execute(query).one()
    return Sweep(*fields), latest or 0


def advance(database: Database, old: Sweep, new: Sweep, post_keys: Collection[int] = ()) -> None:
    """Queues the posts' rechecks with the progress. Does neither if another process has taken this step."""
    with database.transaction() as connection:
        query = select(*claim_sweep.c[Sweep._fields]).where(_ROW).with_for_update()
        if Sweep(*connection.execute(query).one()) != old:
            return
        if keys := requeue_latest(connection, lock_posts(connection, post_keys), CAUSE, datetime.now(UTC)):
            new = new._replace(queued=new.queued + len(keys), inbox_key=max(keys))
        connection.execute(claim_sweep.update().where(_ROW).values(new._asdict()))


def batches_in_flight(database: Database) -> set[str]:
    with database.snapshot() as connection:
        return set(connection.scalars(select(leases.c.token).order_by(leases.c.token)))


def changed_claims(database: Database, sweep: Sweep) -> tuple[list[Claim], list[Claim]]:
    """The claims that came or went during the sweep's revisions, and those that stood throughout."""
    ended = func.coalesce(claims.c.ended, sweep.target + 1)
    changed = (claims.c.added > sweep.done) | (ended <= sweep.target)
    held = (claims.c.added <= sweep.target) & (ended > sweep.done)
    with database.snapshot() as connection:
        return _claims(connection, held & changed), _claims(connection, held & ~changed)


def page(database: Database, below: int | None, size: int) -> list[Judged]:
    """Newest first."""
    columns = verdicts.c["event_key", "post_key", "evidence_revision", "received_at", "assessed_at"]
    query = select(*columns).order_by(verdicts.c.event_key.desc()).limit(size)
    with database.snapshot() as connection:
        rows = connection.execute(query if below is None else query.where(verdicts.c.event_key < below))
        return list(map(Judged._make, rows.all()))


def still_standing(database: Database, judged: Sequence[Judged]) -> Iterator[list[Stored]]:
    """Those that are their posts' last word and still have their text, in order, a few at a time."""
    with database.snapshot() as connection:
        last = last_verdicts(connection, {each.post_key for each in judged})
    standing = [each for each in judged if last[each.post_key].event_key == each.event_key]
    body = select(contents.c.body).where(
        contents.c.post_key == verdicts.c.post_key, contents.c.version == verdicts.c.version
    )
    message = select(messages.c.body).where(messages.c.event_key == verdicts.c.event_key)
    query = select(verdicts.c.event_key, body.scalar_subquery(), message.scalar_subquery())
    for some in batched(standing, _TEXTS_A_QUERY):
        part = {each.event_key: each for each in some}
        with database.snapshot() as connection:
            chosen = query.where(among(connection, verdicts.c.event_key, part))
            rows = connection.execute(chosen.order_by(verdicts.c.event_key.desc())).all()
        yield [
            Stored(part[key], msgspec.json.decode(post, type=Post), read_finding(published))
            for key, post, published in rows
            if post and published
        ]


def _claims(connection: Connection, chosen: ColumnElement[bool]) -> list[Claim]:
    bodies = connection.scalars(select(claims.c.body).where(chosen).order_by(claims.c.key))
    return [msgspec.json.decode(body, type=Claim) for body in bodies]
