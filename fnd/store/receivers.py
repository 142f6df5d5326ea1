"""Who gets events. Only names are stored, so that only the relay needs addresses and secrets."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from fnd.errors import InputError
from fnd.store.database import Database
from fnd.store.statements import Values, among, insert_all, insert_new
from fnd.store.tables import outbox
from fnd.store.tables.audit import receivers
from fnd.store.work.wakeups import wake

UNASSIGNED = "(unassigned)"  # holds the events that come while no receiver is registered
_EVENTS_A_MOVE = 4096


def register(database: Database, names: Collection[str]) -> None:
    with database.transaction() as connection:
        connection.execute(insert_new(connection, receivers), [{"name": name} for name in sorted(names)])


def queue(connection: Connection, event_keys: Collection[int]) -> None:
    """Adds an outbox row for each event and receiver."""
    _add_rows(connection, _held_names(connection) or [UNASSIGNED], event_keys)


def assign(database: Database) -> bool:
    """Hands the oldest unassigned events to the receivers, and says whether more may be waiting."""
    mine = outbox.c.receiver == UNASSIGNED
    oldest = select(outbox.c.event_key).where(mine).order_by(outbox.c.event_key).limit(_EVENTS_A_MOVE)
    with database.transaction() as connection:
        keys = connection.scalars(oldest.with_for_update(skip_locked=True)).all()
        if not keys or not (names := _held_names(connection)):
            return False
        connection.execute(outbox.delete().where(mine, among(connection, outbox.c.event_key, keys)))
        _add_rows(connection, names, keys)
        wake(connection, "fnd_outbox")
    return len(keys) == _EVENTS_A_MOVE


def backlogs(database: Database) -> list[Values]:
    query = select(outbox.c.receiver, func.count(), func.max(outbox.c.attempts)).group_by(outbox.c.receiver)
    with database.snapshot() as connection:
        found = dict.fromkeys(connection.scalars(select(receivers.c.name)), (0, 0))
        found |= {name: (count, attempts) for name, count, attempts in connection.execute(query)}
    return [
        {"name": name, "unpublished": count, "most_attempts": attempts}
        for name, (count, attempts) in sorted(found.items())
    ]


def remove(database: Database, name: str, discard: bool = False) -> int:
    """Returns how many undelivered events went with it. Without `discard`, there must be none."""
    with database.transaction() as connection:
        known = connection.execute(receivers.delete().where(receivers.c.name == name)).rowcount
        owed = connection.execute(outbox.delete().where(outbox.c.receiver == name)).rowcount
        if not known and not owed:
            raise InputError(f"no receiver is named {name!r}: `fnd receivers list` shows them")
        if owed and not discard:
            raise InputError(f"{name} has yet to get {owed} events: wait, or give them up with --discard")
    return owed


def _held_names(connection: Connection) -> list[str]:
    """The lock makes `remove` wait, so that no row is left for a receiver that has gone."""
    return list(connection.scalars(select(receivers.c.name).with_for_update(read=True, key_share=True)))


def _add_rows(connection: Connection, names: list[str], keys: Collection[int]) -> None:
    insert_all(connection, outbox, [{"receiver": name, "event_key": key} for name in names for key in keys])
