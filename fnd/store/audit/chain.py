"""Sealing: linking committed events into the hash chain.

A transaction leaves its events' digests in `audit_unsealed`, so no writer waits for the chain's head, and one
that commits late is simply sealed later.
"""

from sqlalchemy import Connection, func, select

from fnd.store.audit.digests import ENTRY, FIRST_HASH, seal_hash
from fnd.store.database import Database
from fnd.store.statements import hold_lock
from fnd.store.tables.audit import audit_seals, audit_unsealed

_COMMITS_A_SEAL = 16


def seal(database: Database) -> int:
    """Seals what has been committed so far, and returns how many events that was."""
    with database.snapshot() as connection:
        newest = connection.scalar(select(func.max(audit_unsealed.c.first_key)))
    total, more = 0, newest is not None
    while more:
        commits = _add_seal(database, newest or 0)
        total += sum(map(len, commits)) // ENTRY.size
        more = len(commits) == _COMMITS_A_SEAL
    return total


def _add_seal(database: Database, newest: int) -> list[bytes]:
    """Returns the entries of each commit that it sealed."""
    key = audit_unsealed.c.first_key
    oldest = select(key).where(key <= newest).order_by(key).limit(_COMMITS_A_SEAL)
    with database.transaction() as connection:
        hold_lock(connection, b"fnd seal")
        taken = audit_unsealed.delete().where(key.in_(connection.scalars(oldest).all()))
        rows = connection.execute(taken.returning(key, audit_unsealed.c.entries)).all()
        commits = [row.entries for row in sorted(rows)]
        if entries := b"".join(commits):
            number, head = _head(connection)
            row = {"number": number + 1, "entries": entries, "hash": seal_hash(head, entries)}
            connection.execute(audit_seals.insert(), row)
    return commits


def _head(connection: Connection) -> tuple[int, bytes]:
    query = select(*audit_seals.c["number", "hash"]).order_by(audit_seals.c.number.desc()).limit(1)
    last = connection.execute(query).first()
    return (last.number, last.hash) if last else (0, FIRST_HASH)
