"""Checking the audit events, verdicts, rulings and decisions against the chain, a few thousand at a time."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json
from sqlalchemy import JSON, Connection, Row, Text, cast, func, select

from fnd.store.audit.chain import seal
from fnd.store.audit.digests import (
    ENTRY,
    EVENT_FIELDS,
    FIRST_HASH,
    RULING_DIGEST,
    VERDICT_FIELDS,
    event_digest,
    ruling_digest,
    seal_hash,
)
from fnd.store.database import Database
from fnd.store.statements import among
from fnd.store.tables import audit_events, verdicts
from fnd.store.tables.audit import audit_seals, audit_unsealed
from fnd.store.tables.decisions import decisions, rulings

_SEALS_A_QUERY = 64
_EVENTS_A_QUERY = 4096

Problem = Literal["altered", "missing", "seal_altered", "seal_missing", "unchained", "head_not_found"]
_MESSAGES: dict[Problem, str] = {
    "altered": "event {} or its verdict, ruling or decision has been altered",
    "missing": "event {} is missing",
    "seal_altered": "the seal that starts at event {} has been altered",
    "seal_missing": "a seal is missing before event {}",
    "unchained": "event, verdict or ruling {} is not in the chain: it was slipped in, or its seal is gone",
    "head_not_found": "that head is not in the chain: what followed event {} was cut off, "
    "the chain was rewritten, or the head is another database's",
}


class Fault(Struct, frozen=True):
    """`event_key` is the `key` in `audit_events`. `event_id` is None when the row is gone."""

    problem: Problem
    event_key: int
    event_id: str | None

    def __str__(self) -> str:
        name = f"{self.event_key} ({self.event_id})" if self.event_id else self.event_key
        return _MESSAGES[self.problem].format(name)


class Report(NamedTuple):
    """`events` counts those found intact. `head` is None if there is a fault."""

    events: int
    head: str | None
    fault: Fault | None


class _BrokenError(Exception):
    """Holds a problem and an event's key."""


def verify(database: Database, kept_head: bytes | None = None) -> Report:
    """Seals what is left, then checks it all. `kept_head` is a head from any earlier time."""
    seal(database)
    with database.snapshot() as connection:
        walk = _Walk(connection, kept_head)
        try:
            walk.check()
        except _BrokenError as error:
            problem, key = error.args
            event_id = connection.scalar(select(audit_events.c.event_id).where(audit_events.c.key == key))
            return Report(walk.events, None, Fault(problem, key, event_id))
    return Report(walk.events, walk.head.hex(), None)


class _Walk:
    def __init__(self, connection: Connection, kept_head: bytes | None) -> None:
        self.connection = connection
        self.sought = None if kept_head == FIRST_HASH else kept_head
        self.head = FIRST_HASH
        self.events = self.last_key = 0
        self.linked: list[tuple[int, bytes]] = []

    def check(self) -> None:
        for expected, row in enumerate(_seals(self.connection), 1):
            self._link(expected, row)
            if len(self.linked) >= _EVENTS_A_QUERY:
                self._compare()
        self._compare()
        _check_nothing_else(self.connection, self.events)
        if self.sought is not None:
            raise _BrokenError("head_not_found", self.last_key)

    def _link(self, expected: int, row: Row[Any]) -> None:
        self.head = seal_hash(self.head, row.entries)
        if row.number != expected or row.hash != self.head or len(row.entries) % ENTRY.size:
            self._compare()  # an earlier event may be at fault too
            problem = "seal_altered" if row.number == expected else "seal_missing"
            raise _BrokenError(problem, int.from_bytes(row.entries[:8], signed=True))
        if self.head == self.sought:
            self.sought = None
        self.linked += ENTRY.iter_unpack(row.entries)

    def _compare(self) -> None:
        stored = _stored_digests(self.connection, [key for key, _ in self.linked])
        for key, digest in self.linked:
            if stored.get(key) != digest:
                raise _BrokenError("altered" if key in stored else "missing", key)
            self.events += 1
            self.last_key = key
        self.linked.clear()


def _seals(connection: Connection) -> Iterator[Row[Any]]:
    query, after = select(audit_seals).order_by(audit_seals.c.number).limit(_SEALS_A_QUERY), 0
    while page := connection.execute(query.where(audit_seals.c.number > after)).all():
        yield from page
        after = page[-1].number


def _stored_digests(connection: Connection, keys: Sequence[int]) -> dict[int, bytes]:
    """A row too damaged to be read gets an empty digest."""
    if len(keys) <= _EVENTS_A_QUERY:
        try:
            return _read_digests(connection, keys)
        except ValueError, TypeError, LookupError, AttributeError:
            if len(keys) == 1:
                return {keys[0]: b""}
    half = len(keys) // 2
    return _stored_digests(connection, keys[:half]) | _stored_digests(connection, keys[half:])


def _read_digests(connection: Connection, keys: Sequence[int]) -> dict[int, bytes]:
    # JSON comes as text, because msgspec reads it several times faster than the drivers do.
    columns = [cast(c, Text) if isinstance(c.type, JSON) else c for c in verdicts.c[VERDICT_FIELDS]]
    query = select(verdicts.c.event_key, *columns).where(among(connection, verdicts.c.event_key, keys))
    found = {
        key: (json.decode(signals), risk, base, override, json.decode(flags), *rest)
        for key, signals, risk, base, override, flags, *rest in connection.execute(query).all()
    }
    query = select(*audit_events.c[EVENT_FIELDS]).where(among(connection, audit_events.c.key, keys))
    events, ruled = connection.execute(query).all(), _ruling_digests(connection, keys)
    return {
        row[0]: event_digest(tuple(row), found.get(row[0]))
        if _stated(row.detail) == ruled.get(row[0])
        else b""
        for row in events
    }


def _stated(detail: str) -> str | None:
    """The digest of the ruling that an event says it has."""
    return json.decode(detail).get(RULING_DIGEST) if RULING_DIGEST in detail else None


def _ruling_digests(connection: Connection, keys: Sequence[int]) -> dict[int, str]:
    rows = connection.execute(select(rulings).where(among(connection, rulings.c.event_key, keys))).all()
    query = select(decisions).where(among(connection, decisions.c.key, {row.decision_key for row in rows}))
    decided = {row.key: row for row in connection.execute(query)}
    return {row.event_key: ruling_digest(row._asdict(), decided[row.decision_key]) for row in rows}


def _check_nothing_else(connection: Connection, sealed: int) -> None:
    """Finds rows that the chain knows nothing of. Events committed since the sealing are not such."""
    waiting = list(connection.scalars(select(audit_unsealed.c.entries)))
    known = sealed + sum(map(len, waiting)) // ENTRY.size
    if connection.scalar(select(func.count()).select_from(audit_events)) != known:
        _find_unchained(connection, waiting)
    for event_key in (verdicts.c.event_key, rulings.c.event_key):
        has_event = select(audit_events.c.key).where(audit_events.c.key == event_key).exists()
        if (key := connection.scalar(select(event_key).where(~has_event).limit(1))) is not None:
            raise _BrokenError("unchained", key)


def _find_unchained(connection: Connection, waiting: list[bytes]) -> None:
    import numpy as np

    keys = array("q", (key for entries in waiting for key, _ in ENTRY.iter_unpack(entries)))
    keys.extend(key for row in _seals(connection) for key, _ in ENTRY.iter_unpack(row.entries))
    query = select(audit_events.c.key).execution_options(yield_per=_EVENTS_A_QUERY)
    stored = array("q", connection.scalars(query))
    if len(extra := np.setdiff1d(stored, keys)):
        raise _BrokenError("unchained", int(extra[0]))
    if len(lost := np.setdiff1d(keys, stored)):
        raise _BrokenError("missing", int(lost[0]))
