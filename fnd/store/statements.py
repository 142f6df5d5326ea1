"""Statements over many rows, in the quickest form that each database has."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from itertools import starmap
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Insert,
    LargeBinary,
    Table,
    Text,
    any_,
    case,
    func,
    literal,
    literal_column,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

from fnd.store.database import encode
from fnd.store.tables import Time

Values = dict[str, Any]

_WRITERS: dict[type, Callable[[Any], str]] = {
    JSON: encode,
    LargeBinary: lambda value: "\\x" + value.hex(),
    Time: datetime.isoformat,
}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def insert_all(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Every row must name the same columns, and the rest get only the defaults that the database knows.

    Values are converted a column at a time, which costs a fraction of what SQLAlchemy spends row by row.
    """
    if not rows:
        return
    columns = {table.c[name]: list(map(itemgetter(name), rows)) for name in rows[0]}
    target = f"{table.name} ({', '.join(rows[0])})"
    if _is_sqlite(connection):
        bound = [_bound(connection.dialect, *each) for each in columns.items()]
        insert = f"INSERT INTO {target} VALUES ({', '.join('?' * len(bound))})"
        connection.exec_driver_sql(insert, list(zip(*bound, strict=True)))
        return
    lines = "\n".join(map("\t".join, zip(*starmap(_copy_fields, columns.items()), strict=True)))
    with closing(connection.connection.cursor()) as cursor:
        cursor.copy_expert(f"COPY {target} FROM STDIN", io.BytesIO(lines.encode()), 1 << 18)


def insert_new(connection: Connection, table: Table) -> Insert:
    """An insert that passes over rows which are there already."""
    if _is_sqlite(connection):
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def reserve_keys(connection: Connection, table: Table, count: int) -> Sequence[int]:
    """Keys for rows that this transaction is about to add to a skeleton table."""
    if _is_sqlite(connection):
        last = connection.scalar(select(func.max(table.c.key))) or 0
        return range(last + 1, last + 1 + count)
    query = select(func.nextval(f"{table.name}_key_seq")).select_from(func.generate_series(1, count))
    return connection.scalars(query).all()


def among(connection: Connection, column: Column[int], keys: Collection[int]) -> ColumnElement[bool]:
    """`column IN keys`, with the keys as one parameter on Postgres."""
    if _is_sqlite(connection):
        return column.in_(keys)
    array = literal("{" + ",".join(map(str, keys)) + "}", Text)
    return column == any_(array)


def distinct_values(connection: Connection, column: Column[str]) -> Iterator[str]:
    """Of a column that leads an index. DISTINCT would read every row; this hops along the index."""
    value: str | None = ""
    while value := connection.scalar(select(func.min(column)).where(column > value)):
        yield value


def hold_lock(connection: Connection, name: bytes, shared: bool = False) -> None:
    """Until the transaction ends. A name has up to 8 bytes. SQLite's writers have taken turns already."""
    if not _is_sqlite(connection):
        lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(select(lock(int.from_bytes(name))))


def clock(connection: Connection) -> ColumnElement[float]:
    """Unix time by the database, so that hosts whose clocks differ agree on what has expired."""
    if _is_sqlite(connection):
        return literal_column("((julianday('now') - 2440587.5) * 86400)", Double)
    return literal_column("date_part('epoch', statement_timestamp())", Double)


def read_clock(connection: Connection) -> float:
    return connection.execute(select(clock(connection))).scalar_one()


def back_off(attempts: ColumnElement[int]) -> ColumnElement[int]:
    """Seconds until the next attempt."""
    return case((attempts < 30, attempts * attempts), else_=900)


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _bound(dialect: Dialect, column: Column[Any], values: list[Any]) -> list[Any]:
    convert = column.type.dialect_impl(dialect).bind_processor(dialect)
    return _converted(convert, values) if convert else values


def _copy_fields(column: Column[Any], values: list[Any]) -> list[str]:
    if None in values:
        written = iter(_copy_fields(column, [value for value in values if value is not None]))
        return ["\\N" if value is None else next(written) for value in values]
    fields = _converted(_WRITERS.get(type(column.type), str), values)
    whole = "".join(fields)
    for character, escaped in _ESCAPES.items():
        if character in whole:
            fields = [field.replace(character, escaped) for field in fields]
    return fields


def _converted(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    """Most of a batch's columns, its slowly written times among them, hold one value throughout."""
    if values and values.count(values[0]) == len(values):
        return [convert(values[0])] * len(values)
    return list(map(convert, values))
