"""Postgres notifications, so that dispatch and relay sleep until there is work."""

import select
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Literal

from sqlalchemy import Connection

from fnd.store.database import Database

Channel = Literal["fnd_inbox", "fnd_outbox"]


def wake(connection: Connection, *channels: Channel) -> None:
    """Takes effect when the transaction commits."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("; ".join(f"NOTIFY {channel}" for channel in channels))


@contextmanager
def listening(database: Database, channel: Channel) -> Iterator[Callable[[float], bool]]:
    """Gives a function that sleeps for at most so many seconds, and says whether it was woken."""
    with database.explained():
        pooled = database.engine.raw_connection()
        connection: Any = pooled.driver_connection
        pooled.detach()
        with closing(pooled):
            connection.autocommit = True
            connection.cursor().execute(f"LISTEN {channel}")

            def sleep(seconds: float) -> bool:
                select.select([connection], [], [], seconds)
                connection.poll()
                woken = bool(connection.notifies)
                connection.notifies.clear()
                return woken

            yield sleep
