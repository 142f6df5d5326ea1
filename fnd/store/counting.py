"""Counts whose cost does not grow with the tables."""

import random
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Column, ColumnElement, Connection, func, select, text

from fnd.store.tables import verdict_counts

EXACT_UP_TO = 100_000
# Workers that commit together seldom pick the same row, so none waits for another's lock.
_SHARDS = 64
_ADD = text(
    "INSERT INTO verdict_counts (shard, total) VALUES (:shard, :added) "
    "ON CONFLICT (shard) DO UPDATE SET total = verdict_counts.total + excluded.total"
)
_HOUR_SHARDS = 8
_ADD_TO_HOUR = text(
    "INSERT INTO verdict_hours (hour, verdict, shard, total) VALUES (:hour, :verdict, :shard, :added) "
    "ON CONFLICT (hour, verdict, shard) DO UPDATE SET total = verdict_hours.total + excluded.total"
)


def hour_of(time: datetime) -> int:
    return int(time.timestamp()) // 3600


def add_to_hour(connection: Connection, now: datetime, labels: Iterable[str]) -> None:
    """Counts first verdicts. Call it just before `add_verdicts`."""
    place = {"hour": hour_of(now), "shard": random.randrange(_HOUR_SHARDS)}
    for label, added in sorted(Counter(labels).items()):  # sorted, or two batches deadlock
        connection.execute(_ADD_TO_HOUR, {**place, "verdict": label, "added": added})


def add_verdicts(connection: Connection, added: int) -> None:
    """Call it last in the transaction that stores them."""
    connection.execute(_ADD, {"shard": random.randrange(_SHARDS), "added": added})


def total_verdicts(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(verdict_counts.c.total))) or 0)


def count_rows(connection: Connection, key: Column[int], *where: ColumnElement[bool]) -> int:
    """Exact up to EXACT_UP_TO. Past that, the rest are taken to lie as densely among the keys."""
    head = select(key.label("key")).where(*where).order_by(key).limit(EXACT_UP_TO).subquery()
    counted, first, reached = connection.execute(
        select(func.count(), func.min(head.c.key), func.max(head.c.key))
    ).one()
    if counted < EXACT_UP_TO:
        return int(counted)
    last = connection.execute(select(func.max(key)).where(*where)).scalar_one()
    return round(float(counted * (last - first + 1) / (reached - first + 1)))
