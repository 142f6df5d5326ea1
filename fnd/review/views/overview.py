"""The figures of the overview page. None reads more than some thousands of rows."""

from bisect import bisect_right
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from msgspec import Struct
from sqlalchemy import Connection, func, select

from fnd.errors import InputError
from fnd.scoring.verdict import FLAGGED
from fnd.store.case_totals import is_leased
from fnd.store.counting import hour_of
from fnd.store.database import Database
from fnd.store.reading.status import read_status
from fnd.store.statements import Values
from fnd.store.tables import verdicts
from fnd.store.tables.audit import verdict_hours
from fnd.store.tables.cases import cases
from fnd.store.tables.decisions import decisions, rulings

MAX_DAYS = 90
VERDICTS = ("FALSE", "LIKELY_FALSE", "UNCERTAIN", "TRUE", "NOT_ASSESSED")
_HOURLY_UP_TO_DAYS = 2
_BAND_EDGES = (0.0, 0.25, 0.5, 0.75, 0.9, 1.0)
_LATEST_DECISIONS = 2000
_AGES = {"under 1 hour": 1, "1 to 6 hours": 6, "6 to 24 hours": 24, "1 to 7 days": 168, "over 7 days": None}


class Step(Struct):
    """The first verdicts of one hour or day. `verdicts` has every label."""

    start: datetime
    total: int
    verdicts: dict[str, int]


class Queue(Struct):
    """Open cases. `ages` counts them by how long they have waited, in order."""

    cases: int
    posts: int
    appeals: int
    escalated: int
    leased: int
    oldest_seconds: float | None
    ages: dict[str, int]


class Band(Struct):
    """A moderator agrees by restricting what the model flagged, or allowing what it did not."""

    low: float
    high: float
    decisions: int = 0
    restricted: int = 0
    agreed: int = 0
    agreement: float | None = None


class Overview(Struct):
    """`step` is `hour` or `day`. `status` is what `fnd status` prints, with the backlog."""

    days: int
    step: str
    volume: list[Step]
    total: int
    verdicts: dict[str, int]
    status: Values
    queue: Queue
    agreement: list[Band]


def overview(database: Database, days: int = 1) -> Overview:
    """The last `days`, by the hour for one or two and by the day for more."""
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"the overview covers 1 to {MAX_DAYS} days")
    now, hourly = datetime.now(UTC), days <= _HOURLY_UP_TO_DAYS
    status = read_status(database)
    with database.snapshot() as connection:
        volume = _volume(connection, now, days, 1 if hourly else 24)
        queue, agreement = _queue(connection, now), _agreement(connection, volume[0].start)
    mix = {label: sum(step.verdicts[label] for step in volume) for label in VERDICTS}
    step = "hour" if hourly else "day"
    return Overview(days, step, volume, sum(mix.values()), mix, status, queue, agreement)


def _volume(connection: Connection, now: datetime, days: int, hours_a_step: int) -> list[Step]:
    last = hour_of(now) // hours_a_step
    steps = range(last + 1 - days * 24 // hours_a_step, last + 1)
    by = (verdict_hours.c.hour, verdict_hours.c.verdict)
    query = select(*by, func.sum(verdict_hours.c.total)).where(by[0] >= steps[0] * hours_a_step)
    counts: Counter[tuple[int, str]] = Counter()
    for hour, label, total in connection.execute(query.group_by(*by)):
        counts[hour // hours_a_step, label] += int(total)
    mixes = {step: {label: counts[step, label] for label in VERDICTS} for step in steps}
    return [
        Step(datetime.fromtimestamp(step * hours_a_step * 3600, UTC), sum(mix.values()), mix)
        for step, mix in mixes.items()
    ]


def _queue(connection: Connection, now: datetime) -> Queue:
    count = func.count()
    younger = [cases.c.opened_at > now - timedelta(hours=hours) for hours in _AGES.values() if hours]
    states = (cases.c.kind == "appeal", cases.c.escalated, is_leased(connection))
    query = select(func.min(cases.c.opened_at), count, func.sum(cases.c.size))
    counted = query.add_columns(*map(count.filter, (*states, *younger))).where(cases.c.state == "open")
    oldest, total, size, appeals, escalated, leased, *under = list(connection.execute(counted).one())
    ages = dict(zip(_AGES, (more - fewer for fewer, more in pairwise((0, *under, total))), strict=True))
    waited = max(0.0, (now - oldest).total_seconds()) if oldest else None
    return Queue(total, int(size or 0), appeals, escalated, leased, waited, ages)


def _agreement(connection: Connection, since: datetime) -> list[Band]:
    """A decision counts once, by its first post, or one hoax would outweigh all else."""
    undos = decisions.alias()
    undone = select(undos.c.key).where(undos.c.undoes == decisions.c.key).scalar_subquery()
    shown = select(rulings.c.verdict_key).where(rulings.c.decision_key == decisions.c.key)
    latest = (
        select(decisions.c.action, shown.order_by(rulings.c.post_key).limit(1).scalar_subquery().label("key"))
        .where(decisions.c.at >= since, decisions.c.kind == "review", undone.is_(None))
        .order_by(decisions.c.at.desc())
        .limit(_LATEST_DECISIONS)
    )
    decided = connection.execute(latest).all()
    keys = {key for _, key in decided} - {None}
    query = select(*verdicts.c["event_key", "verdict", "risk"]).where(verdicts.c.event_key.in_(keys))
    model = {row.event_key: row for row in connection.execute(query) if row.risk is not None}
    bands = [Band(low, high) for low, high in pairwise(_BAND_EDGES)]
    for action, key in decided:
        if verdict := model.get(key):
            band = bands[bisect_right(_BAND_EDGES[1:-1], verdict.risk)]
            band.decisions += 1
            band.restricted += action != "allow"
            band.agreed += (action != "allow") == (verdict.verdict in FLAGGED)
            band.agreement = band.agreed / band.decisions
    return bands
