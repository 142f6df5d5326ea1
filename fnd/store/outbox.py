"""The outbox: a row for each event that a receiver has yet to get."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.store import receivers
from fnd.store.audit.events import Event
from fnd.store.database import Database, encode
from fnd.store.statements import among, back_off, clock, insert_all
from fnd.store.tables import messages, outbox

KAFKA = "kafka"


class Message(NamedTuple):
    event_key: int
    post_id: str
    body: str


def announce(connection: Connection, kind: str, events: Sequence[tuple[Event, str, Struct]]) -> None:
    """Queues each event, given with its post's id and its content, encoded once for every delivery."""
    rows = [
        {"event_key": event.key, "post_id": post_id, "body": _body(kind, event, content)}
        for event, post_id, content in events
    ]
    insert_all(connection, messages, rows)
    receivers.queue(connection, [event.key for event, _, _ in events])


def deliver(
    database: Database, receiver: str, send: Callable[[list[Message]], Collection[int]], limit: int
) -> int:
    """Hands the oldest due messages to `send`, and returns how many there were.

    `send` returns the event keys that were refused, which come back later. If it raises, all stay due.
    """
    with database.transaction() as connection:
        mine = outbox.c.receiver == receiver
        due = select(outbox.c.event_key).where(mine, outbox.c.due <= clock(connection))
        keys = connection.scalars(
            due.order_by(outbox.c.event_key).limit(limit).with_for_update(skip_locked=True)
        ).all()
        if not keys:
            return 0
        query = (
            select(messages)
            .where(among(connection, messages.c.event_key, keys))
            .order_by(messages.c.event_key)
        )
        refused = send([Message(*row) for row in connection.execute(query).all()])
        sent = set(keys).difference(refused)
        connection.execute(outbox.delete().where(mine, among(connection, outbox.c.event_key, sent)))
        if refused:
            _put_off(connection, receiver, refused)
    return len(keys)


def _put_off(connection: Connection, receiver: str, keys: Collection[int]) -> None:
    attempts = outbox.c.attempts + 1
    chosen = outbox.update().where(outbox.c.receiver == receiver, among(connection, outbox.c.event_key, keys))
    connection.execute(chosen.values(attempts=attempts, due=clock(connection) + back_off(attempts)))


def _body(kind: str, event: Event, content: Struct) -> str:
    envelope = f'"event_id":"{event.event_id}","sequence":{event.sequence},"type":"{kind}"'
    return f"{encode(content)[:-1]},{envelope}}}"
