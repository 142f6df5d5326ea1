"""What moderation did in a period: the figures of a transparency report."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime

from msgspec import Struct, field
from sqlalchemy import Connection, func, select

from fnd.review.audit.period import Period, period
from fnd.store.database import Database
from fnd.store.tables.cases import cases, reports
from fnd.store.tables.decisions import appeals, decisions, rulings

_RESTRICTIONS = ("label", "demote", "remove")
_APPEAL_STATES = ("open", "upheld", "overturned", "moot")


class Durations(Struct):
    count: int
    median: float | None
    p90: float | None


class Report(Struct):
    """`actions` counts posts restricted. A rate is None when there is nothing to divide by."""

    first: date = field(name="from")
    last: date = field(name="to")
    decisions: dict[str, int]
    actions: dict[str, int]
    allowed: int
    automated: int
    share_automated: float | None
    user_reports: int
    appeals: dict[str, int]
    reversal_rate: float | None
    handling_seconds: dict[str, Durations]


def report(database: Database, first: date | None = None, last: date | None = None) -> Report:
    """For whole days in UTC, both included; by default the last 30."""
    days = period(first, last)
    with database.snapshot() as connection:
        actions, automated = _actions(connection, days)
        outcomes = _appeals(connection, days)
        kinds = select(decisions.c.kind, func.count()).where(days.covers(decisions.c.at))
        by_kind = dict(connection.execute(kinds.group_by(decisions.c.kind)).all())
        restricted = {action: actions[action] for action in _RESTRICTIONS}
        return Report(
            *days,
            decisions=dict.fromkeys(("review", "policy", "appeal", "undo"), 0) | by_kind,
            actions=restricted,
            allowed=actions["allow"],
            automated=automated,
            share_automated=_rate(automated, sum(restricted.values())),
            user_reports=_user_reports(connection, days),
            appeals={"opened": outcomes.total(), **{state: outcomes[state] for state in _APPEAL_STATES}},
            reversal_rate=_rate(outcomes["overturned"], outcomes["overturned"] + outcomes["upheld"]),
            handling_seconds=_handling(connection, days),
        )


def _actions(connection: Connection, days: Period) -> tuple[Counter[str], int]:
    """Rulings by action, and how many restrictions were automatic. Appeals and undos count apart."""
    kind = select(decisions.c.kind).where(decisions.c.key == rulings.c.decision_key).scalar_subquery()
    query = select(rulings.c.action, rulings.c.automatic, func.count()).where(
        days.covers(rulings.c.at), rulings.c.automatic | (kind == "review")
    )
    actions: Counter[str] = Counter()
    automated = 0
    for action, automatic, count in connection.execute(query.group_by(*rulings.c["action", "automatic"])):
        actions[action] += count
        automated += count if automatic and action != "allow" else 0
    return actions, automated


def _appeals(connection: Connection, days: Period) -> Counter[str]:
    query = select(appeals.c.state, func.count()).where(days.covers(appeals.c.opened_at))
    return Counter(dict(connection.execute(query.group_by(appeals.c.state)).all()))


def _user_reports(connection: Connection, days: Period) -> int:
    return connection.scalar(select(func.count()).select_from(reports).where(days.covers(reports.c.at))) or 0


def _handling(connection: Connection, days: Period) -> dict[str, Durations]:
    opened_at = select(cases.c.opened_at).where(cases.c.key == decisions.c.case_key).scalar_subquery()
    query = select(*decisions.c["kind", "at", "leased_at"], opened_at.label("opened_at")).where(
        days.covers(decisions.c.at), decisions.c.kind.in_(("review", "appeal"))
    )
    rows = connection.execute(query).all()
    return {
        "review": _durations((row.opened_at, row.at) for row in rows if row.kind == "review"),
        "appeal": _durations((row.opened_at, row.at) for row in rows if row.kind == "appeal"),
        "with_moderator": _durations((row.leased_at, row.at) for row in rows),
    }


def _durations(spans: Iterable[tuple[datetime | None, datetime]]) -> Durations:
    """Percentiles by nearest rank."""
    seconds = sorted(round(max(0.0, (end - start).total_seconds()), 1) for start, end in spans if start)
    if not seconds:
        return Durations(0, None, None)
    return Durations(len(seconds), *(seconds[math.ceil(share * len(seconds)) - 1] for share in (0.5, 0.9)))


def _rate(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
