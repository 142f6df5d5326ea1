"""Totals of what became of messages, committed with the messages themselves."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, get_args

from sqlalchemy import Connection, bindparam, func, select

from fnd.store.intake.history import Arrival
from fnd.store.statements import insert_new
from fnd.store.tables.intake import message_counts

Outcome = Literal["stored", "updated", "deleted", "duplicates", "skipped", "dead_letters"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_ADD = (
    message_counts.update()
    .where(message_counts.c.reader == bindparam("by"), message_counts.c.stream == bindparam("of"))
    .values({name: message_counts.c[name] + bindparam(f"more_{name}") for name in OUTCOMES})
)


def count_messages(
    connection: Connection, arrivals: Sequence[Arrival], outcomes: Sequence[Outcome], reader: str | None
) -> None:
    """Adds to the totals. A `reader`, which is a consumer group, counts each offset of a stream once."""
    if not arrivals:
        return
    streams = [(arrival.stream or "") if reader else "" for arrival in arrivals]
    positions = _lock_positions(connection, reader or "", set(streams))
    fresh: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
    for stream, arrival, outcome in zip(streams, arrivals, outcomes, strict=True):
        if reader:
            if (arrival.position or 0) <= positions[stream]:
                continue
            positions[stream] = arrival.position or 0
        fresh[stream][outcome] += 1
    _add(connection, reader or "", positions, fresh)


def uncount_dead_letter(connection: Connection) -> None:
    """A replayed message is counted anew, under what became of it."""
    one_less: Counter[Outcome] = Counter({"dead_letters": -1})
    _add(connection, "", _lock_positions(connection, "", [""]), {"": one_less})


def message_totals(connection: Connection) -> dict[str, int]:
    """How many messages have ended in each outcome, from every source."""
    sums = connection.execute(select(*(func.sum(message_counts.c[name]) for name in OUTCOMES))).one()
    return {name: int(total or 0) for name, total in zip(OUTCOMES, sums, strict=True)}


def _lock_positions(connection: Connection, reader: str, streams: Collection[str]) -> dict[str, int]:
    # Sorted, or two readers deadlock.
    rows = [{"reader": reader, "stream": stream, "position": -1} for stream in sorted(streams)]
    connection.execute(insert_new(connection, message_counts), rows)
    query = (
        select(message_counts.c.stream, message_counts.c.position)
        .where(message_counts.c.reader == reader, message_counts.c.stream.in_(streams))
        .order_by(message_counts.c.stream)
        .with_for_update()
    )
    return {row.stream: row.position for row in connection.execute(query)}


def _add(
    connection: Connection, reader: str, positions: dict[str, int], counts: dict[str, Counter[Outcome]]
) -> None:
    rows = [
        {"by": reader, "of": stream, "position": positions[stream]}
        | {f"more_{name}": counted[name] for name in OUTCOMES}
        for stream, counted in counts.items()
    ]
    if rows:
        connection.execute(_ADD, rows)
