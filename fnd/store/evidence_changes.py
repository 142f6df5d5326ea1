"""Imports and retractions. Each that changes something makes one revision, in the caller's transaction."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import batched
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, Table, select

from fnd.errors import InputError
from fnd.evidence.claim import Claim
from fnd.evidence.source_rating import SourceRating
from fnd.store import evidence_tables as tables
from fnd.store.database import encode
from fnd.store.statements import among, hold_lock, insert_all

_LAST_REVISION = 2**63 - 1
_VALUES_A_QUERY = 2000


class Imported(Struct):
    """`retracted` counts what stays retracted. `revision` is the latest, whether or not this made it."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    retracted: int = 0
    revived: int = 0
    revision: int = 0


class _Row(NamedTuple):
    key: int
    body: str
    ended: int | None


def import_claims(connection: Connection, claims: Iterable[Claim], revive: bool = False) -> Imported:
    """Of claims with one id, the last counts. One that was retracted returns if changed, or on `revive`."""
    return _import(connection, tables.claims, {claim.id: encode(claim) for claim in claims}, revive)


def import_ratings(connection: Connection, ratings: Iterable[SourceRating]) -> Imported:
    """A rating supersedes that of the same domain from the same origin."""
    bodies = {f"{rating.domain} {rating.origin}": encode(rating) for rating in ratings}
    return _import(connection, tables.source_ratings, bodies, revive=False)


def retract_claim(connection: Connection, claim_id: str) -> Imported:
    """Counts the claim as `changed`, or as `unchanged` if it was retracted before."""
    latest = lock_evidence(connection)
    row = _newest_rows(connection, tables.claims, [claim_id]).get(claim_id)
    if row is None:
        raise InputError(f"no claim has the id {claim_id!r}")
    if row.ended is not None:
        return Imported(unchanged=1, revision=latest)
    return Imported(changed=1, revision=_revise(connection, tables.claims, latest + 1, {}, [row.key]))


def last_changes(connection: Connection, revision: int) -> tuple[int, int]:
    columns = tables.evidence_revisions.c
    query = select(columns.claims, columns.source_ratings).where(columns.revision <= revision)
    row = connection.execute(query.order_by(columns.revision.desc()).limit(1)).first()
    return (row.claims, row.source_ratings) if row else (0, 0)


def _import(connection: Connection, table: Table, bodies: dict[str, str], revive: bool) -> Imported:
    counts = Imported(revision=lock_evidence(connection))
    known = _newest_rows(connection, table, list(bodies))
    new, superseded = {}, []
    for name, body in bodies.items():
        row = known.get(name)
        if row is None:
            counts.added += 1
        elif row.ended is None and row.body == body:
            counts.unchanged += 1
            continue
        elif row.ended is None:
            counts.changed += 1
            superseded.append(row.key)
        elif row.body == body and not revive:
            counts.retracted += 1
            continue
        else:
            counts.revived += 1
        new[name] = body
    if new:
        counts.revision = _revise(connection, table, counts.revision + 1, new, superseded)
    return counts


def lock_evidence(connection: Connection) -> int:
    """Holds off other changes until the transaction ends, and returns the latest revision.

    Whoever may make a change takes this before any post's lock.
    """
    hold_lock(connection, b"evidence")
    return max(last_changes(connection, _LAST_REVISION))


def _newest_rows(connection: Connection, table: Table, ids: list[str]) -> dict[str, _Row]:
    query = select(table.c.id, table.c.key, table.c.body, table.c.ended).order_by(table.c.id, table.c.added)
    return {
        name: _Row(key, body, ended)
        for chunk in batched(ids, _VALUES_A_QUERY)
        for name, key, body, ended in connection.execute(query.where(table.c.id.in_(chunk))).all()
    }


def _revise(
    connection: Connection, table: Table, revision: int, new: dict[str, str], ended: list[int]
) -> int:
    claims, ratings = last_changes(connection, revision)
    values = {"claims": claims, "source_ratings": ratings, table.name: revision}
    connection.execute(
        tables.evidence_revisions.insert().values(revision=revision, at=datetime.now(UTC), **values)
    )
    for chunk in batched(ended, _VALUES_A_QUERY):
        connection.execute(table.update().where(among(connection, table.c.key, chunk)).values(ended=revision))
    insert_all(connection, table, [{"id": name, "body": new[name], "added": revision} for name in new])
    return revision
