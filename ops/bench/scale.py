"""`python -m ops.bench.scale DATA`: worker memory over a long run, and speed with a million stored posts."""

import random
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from fnd.store import tables
from fnd.store.database import Database
from fnd.store.reading.record import read_record
from ops.bench.inputs import short_posts, spliced
from ops.bench.stream import running_stream

_STORED = 1_000_000
_RUN_POSTS = 10_000
_RUNS = 4
_LOOK_UPS = 200
_CLONED = (
    tables.posts,
    tables.versions,
    tables.contents,
    tables.audit_events,
    tables.verdicts,
    tables.messages,
)


def main(data: Path) -> None:
    sample = short_posts(data)
    with running_stream(data, sample) as stream:
        rates = []
        for run in range(_RUNS):
            rates.append(stream.rate(list(spliced(sample, _RUN_POSTS, f"run{run}"))))
            memory = stream.worker_memory() / 1e6
            print(
                f"after {(run + 1) * _RUN_POSTS:>9,} posts{rates[-1]:>7,.0f} posts/s{memory:>7,.0f} MB",
                flush=True,
            )
        with stream.box.database.transaction() as connection:
            stored = clone_rows(connection, _STORED, {})
        vacuum(stream.box.database)
        posts = list(spliced(sample, 2 * _RUN_POSTS, "full"))
        rate, memory = stream.rate(posts), stream.worker_memory() / 1e6
        share = rate / (sum(rates) / _RUNS)
        print(
            f"with  {stored:>9,} posts{rate:>7,.0f} posts/s{memory:>7,.0f} MB  {share:.0%} of the mean above"
        )
        slowest = 0.0
        for post in random.Random(0).sample(posts, _LOOK_UPS):
            start = time.perf_counter()
            read_record(stream.box.database, post["id"])
            slowest = max(slowest, time.perf_counter() - start)
        print(f"slowest of {_LOOK_UPS} look-ups by post: {slowest * 1000:.0f} ms")


def vacuum(database: Database) -> None:
    """A database that filled over days would not have all this vacuuming still ahead of it."""
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("SET statement_timeout = 0")
        connection.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(tables.metadata.tables)}")


def clone_rows(connection: Connection, stored: int, varied: Mapping[str, str]) -> int:
    """Copies the real rows under new keys and hashes, since assessing a million would take half an hour.

    `varied` gives SQL for the columns of those names, in which `copy` is the copy's number.
    """
    count = connection.scalar(select(func.count()).select_from(tables.posts))
    step = max(
        connection.scalar(select(func.max(each.c.key))) for each in (tables.posts, tables.audit_events)
    )
    copies = -(-stored // count) - 1
    connection.exec_driver_sql("SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on")
    for table in _CLONED:
        columns = [column.name for column in table.columns]
        names = ", ".join(f'"{name}"' for name in columns)
        values = ", ".join(varied.get(name) or _cloned(table, name, step) for name in columns)
        source = f"generate_series(1, {copies}) AS copy, {table.name}"
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) SELECT {values} FROM {source}")
    for name in ("posts", "audit_events"):
        connection.exec_driver_sql(
            f"SELECT setval(pg_get_serial_sequence('{name}', 'key'), {step * (copies + 2)})"
        )
    return count * (copies + 1)


def _cloned(table: Table, column: str, step: int) -> str:
    if column in ("key", "post_key", "event_key"):
        return f'"{column}" + copy * {step}'
    if column == "id_hash":
        return "decode(md5(id_hash || copy::text::bytea), 'hex')"
    return "md5(event_id || copy)" if column == "event_id" else f'{table.name}."{column}"'


if __name__ == "__main__":
    main(Path(sys.argv[1]))
