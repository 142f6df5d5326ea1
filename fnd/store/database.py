"""Connections and transactions, on SQLite or Postgres, with failures told apart by what to do."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import psycopg2
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url, select

from fnd.errors import SetupError, UnavailableError
from fnd.settings import Settings
from fnd.store.tables import hash_keys

_OUTAGES = (psycopg2.OperationalError, psycopg2.InterfaceError, sqlite3.OperationalError)
_POSTGRES_DEFAULTS = {
    "application_name": "fnd",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    # Without these, a server that vanishes holds a process for hours.
    "keepalives_idle": "30",
    "tcp_user_timeout": "60000",
}
# The server's side of the same: without these, a host that vanishes keeps its locks for hours.
_SERVER_KEEPALIVES = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;"
    "SET tcp_user_timeout = 60000"
)


class Database:
    """Connects when first used. `fnd.store.schema.open_database` also checks the schema."""

    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.is_sqlite = url.drivername == "sqlite"
        self.name = url.set(query={}).render_as_string(hide_password=True).replace("+psycopg2", "", 1)
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.explained(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For reading: every query sees the same moment, and no writer is held up."""
        options: dict[str, Any] = (
            {"read_only": True} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        )
        with self.explained(), self.engine.connect() as connection:
            yield connection.execution_options(**options)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Raises UnavailableError for an outage, and SetupError for a database that waiting won't mend."""
        try:
            yield
        except (exc.DBAPIError, psycopg2.Error, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            reason = str(cause).strip().partition("\n")[0]
            if isinstance(cause, _OUTAGES) or getattr(error, "connection_invalidated", False):
                raise UnavailableError(f"the database at {self.name} is unavailable: {reason}") from None
            if isinstance(cause, psycopg2.ProgrammingError) or type(cause) is sqlite3.DatabaseError:
                raise SetupError(f"the database at {self.name} cannot be used: {reason}") from None
            raise

    def hash_id(self, post_id: str) -> bytes:
        """What finds a post in the skeleton. Call it outside a transaction: the first call reads the key."""
        return hashlib.blake2b(post_id.encode(errors="replace"), key=self._hash_key, digest_size=16).digest()

    def read_hash_key(self) -> None:
        """Lets `hash_id` be called inside the transactions that follow."""
        _ = self._hash_key

    @cached_property
    def _hash_key(self) -> bytes:
        with self.snapshot() as connection:
            query = select(hash_keys.c.secret).where(hash_keys.c.name == "post_id")
            return bytes(connection.execute(query).scalar_one())


def is_database_fault(error: Exception) -> bool:
    """Whether the database refused a statement for any reason but the values in it."""
    cause = getattr(error, "orig", error)
    refused = isinstance(cause, psycopg2.Error | sqlite3.Error)
    return refused and not isinstance(cause, psycopg2.DataError | sqlite3.DataError)


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.sqlite_file))
    try:
        url = make_url(settings.database_url)
    except exc.ArgumentError, ValueError:
        raise SetupError("FND_DATABASE_URL is not a URL like postgresql://user:password@host/name") from None
    if "@" in (url.host or ""):  # the rest of the password would be shown as the host
        raise SetupError("FND_DATABASE_URL: write an @ in the password as %40")
    backend = url.drivername.partition("+")[0]
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg2")
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise SetupError("FND_DATABASE_URL must be postgresql://… or sqlite:///FILE")


def _postgres_engine(url: URL) -> Engine:
    url = url.set(query={**_POSTGRES_DEFAULTS, **url.query})
    engine = create_engine(url, pool_pre_ping=True, hide_parameters=True, json_serializer=encode)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _record: object) -> None:
        # Queues swell and drain faster than statistics follow, and the planner then reads whole tables for
        # every batch. Each query here is written for an index.
        connection.cursor().execute("SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off")
        connection.cursor().execute(_SERVER_KEEPALIVES)
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    path = Path(str(url.database))
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)  # SQLite gives its journal the same permissions
    engine = create_engine(url, connect_args={"timeout": 60}, hide_parameters=True, json_serializer=encode)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # Taking the write lock at once does for SQLite what row locks do for Postgres.
        read_only = connection.get_execution_options().get("read_only")
        connection.exec_driver_sql("BEGIN" if read_only else "BEGIN IMMEDIATE")

    return engine
