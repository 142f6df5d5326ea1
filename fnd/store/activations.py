"""Which bundles are registered, and which one is active."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from fnd.errors import ConflictError
from fnd.models.bundle import Bundle
from fnd.store.audit.events import append_general_event
from fnd.store.bundles import store_bundle
from fnd.store.database import Database
from fnd.store.statements import Values, insert_new
from fnd.store.tables.bundles import activations, bundle_files, registrations

_LATEST = select(activations).order_by(activations.c.key.desc()).limit(1)


class Change(NamedTuple):
    """None stands for each process's own bundle: its FND_MODEL, or the shipped one."""

    active: str | None
    previous: str | None


def active_id(database: Database) -> str | None:
    with database.snapshot() as connection:
        return _active(connection)


def register(database: Database, bundle: Bundle, actor: str) -> bool:
    """Says whether it is new."""
    store_bundle(database, bundle)
    now = datetime.now(UTC)
    with database.transaction() as connection:
        insert = insert_new(connection, registrations).values(bundle_id=bundle.id, at=now)
        if new := connection.execute(insert.returning(registrations.c.bundle_id)).first() is not None:
            append_general_event(connection, "model", actor, now, {"change": "register", "bundle": bundle.id})
    return new


def activate(database: Database, bundle_id: str, actor: str) -> Change:
    with database.transaction() as connection:
        change = Change(bundle_id, _lock(connection))
        if change.active != change.previous:
            connection.execute(activations.insert().values(bundle_id=bundle_id, at=datetime.now(UTC)))
            _audit(connection, "activate", actor, change)
    return change


def roll_back(database: Database, actor: str) -> Change:
    """Takes back the latest activation that still holds."""
    with database.transaction() as connection:
        if (previous := _lock(connection)) is None:
            raise ConflictError("no bundle has been activated, so there is nothing to roll back")
        latest = select(func.max(activations.c.key)).scalar_subquery()
        connection.execute(activations.delete().where(activations.c.key == latest))
        change = Change(_active(connection), previous)
        _audit(connection, "rollback", actor, change)
    return change


def list_bundles(database: Database) -> list[Values]:
    """All that are stored. Those that only a worker has stored have no `registered_at`."""
    size = func.sum(func.length(bundle_files.c.content))
    sizes = select(bundle_files.c.bundle_id, size).group_by(bundle_files.c.bundle_id)
    with database.snapshot() as connection:
        stored = connection.execute(sizes.order_by(bundle_files.c.bundle_id)).all()
        registered = {row.bundle_id: row.at for row in connection.execute(select(registrations))}
        latest = connection.execute(_LATEST).first()
    since = {latest.bundle_id: latest.at} if latest else {}
    return [
        {
            "id": bundle_id,
            "active": bundle_id in since,
            "activated_at": since.get(bundle_id),
            "registered_at": registered.get(bundle_id),
            "bytes": int(total),
        }
        for bundle_id, total in stored
    ]


def _active(connection: Connection) -> str | None:
    latest = connection.execute(_LATEST).first()
    return latest.bundle_id if latest else None


def _lock(connection: Connection) -> str | None:
    """Returns the active id. Changes take turns; workers still read."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("LOCK TABLE activations IN EXCLUSIVE MODE")
    return _active(connection)


def _audit(connection: Connection, kind: str, actor: str, change: Change) -> None:
    detail = {"change": kind, "bundle": change.active, "previous": change.previous}
    append_general_event(connection, "model", actor, datetime.now(UTC), detail)
