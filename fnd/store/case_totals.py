"""Keeping a case's size, risk, reach, growth and priority in step with its posts."""

import time
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Double, bindparam, cast, func, select

from fnd.store.case_ranking import GROWTH_SECONDS, decayed, priority
from fnd.store.database import Database
from fnd.store.statements import Values, among, clock, hold_lock
from fnd.store.tables.cases import case_posts, case_wordings, cases

NO_LEASE: Values = {"leased_to": None, "leased_at": None, "lease_expires": None}

_MOST_REACH = 2**62  # a sum of reaches may not fit the column
_COOLED_AT_ONCE = 500
_COOLING_SECONDS = GROWTH_SECONDS / 4


class Case(NamedTuple):
    key: int
    kind: str
    origin: str
    state: str
    opened_at: datetime
    size: int
    risk: float
    reach: int
    growth: float
    grown_at: float | None
    precedent: int | None
    escalated: bool
    decision_key: int | None
    leased: bool
    reports: int = 0


def lock_grouping(connection: Connection) -> None:
    """Held to the end of the transaction by whoever changes several cases. Taken after the posts' locks."""
    hold_lock(connection, b"fndcase")


def is_leased(connection: Connection) -> ColumnElement[bool]:
    """A condition on `cases`."""
    return func.coalesce(cases.c.lease_expires, 0) > clock(connection)


def lock_cases(connection: Connection, keys: Collection[int]) -> dict[int, Case]:
    if not keys:
        return {}
    query = select(*cases.c[Case._fields[:-2]], is_leased(connection), cases.c.reports)
    query = query.where(among(connection, cases.c.key, keys))
    return {
        row[0]: Case._make(row) for row in connection.execute(query.order_by(cases.c.key).with_for_update())
    }


def totals(case: Case, joined: int = 0) -> Values:
    """The columns to store for a case as it is now, after so many posts have joined."""
    now, reach = time.time(), min(case.reach, _MOST_REACH)
    growth = decayed(case.growth, now - (case.grown_at or now)) + joined
    return {
        "size": case.size,
        "risk": case.risk,
        "reach": reach,
        "growth": growth,
        "grown_at": now if growth else None,
        "priority": priority(case.origin, case.opened_at, case.risk, reach + case.size, growth, case.reports),
    }


def store_totals(connection: Connection, by_case: Mapping[int, Values]) -> None:
    if rows := [{"case_key": key, **values} for key, values in by_case.items()]:
        connection.execute(cases.update().where(cases.c.key == bindparam("case_key")), rows)


def count_report(connection: Connection, case_key: int) -> None:
    connection.execute(cases.update().where(cases.c.key == case_key).values(reports=cases.c.reports + 1))
    store_totals(connection, {case_key: totals(lock_cases(connection, [case_key])[case_key])})


def refresh(connection: Connection, case_key: int) -> None:
    """Counts a case's posts again. An open case that has none is closed."""
    if not (case := lock_cases(connection, [case_key]).get(case_key)):
        return
    query = select(func.count(), func.max(case_posts.c.risk), func.sum(cast(case_posts.c.reach, Double)))
    size, risk, reach = connection.execute(query.where(case_posts.c.case_key == case_key)).one()
    values = totals(case._replace(size=size, risk=risk or 0.0, reach=int(reach or 0)))
    if not size and case.state == "open":
        values |= {"state": "closed", **NO_LEASE}
        connection.execute(case_wordings.delete().where(case_wordings.c.case_key == case_key))
    store_totals(connection, {case_key: values})


def follow_posts(connection: Connection, reaches: Mapping[int, int], deleted: Collection[int]) -> None:
    """Brings open cases up to date with locked posts. An appeal outlasts its post's deletion."""
    query = select(*case_posts.c["case_key", "post_key"])
    query = query.where(among(connection, case_posts.c.post_key, {*reaches, *deleted}))
    if not connection.execute(query.limit(1)).first():
        return
    lock_grouping(connection)
    held = connection.execute(query).all()  # cases may have merged before the lock was had
    found = lock_cases(connection, {case_key for case_key, _ in held})
    row = (case_posts.c.case_key == bindparam("case")) & (case_posts.c.post_key == bindparam("post"))
    changed = [{"case": case, "post": post} for case, post in held if found[case].state == "open"]
    if gone := [each for each in changed if each["post"] in deleted and found[each["case"]].kind == "review"]:
        connection.execute(case_posts.delete().where(row), gone)
    if raised := [each | {"reach": reaches[each["post"]]} for each in changed if each["post"] not in deleted]:
        connection.execute(case_posts.update().where(row), raised)
    for case_key in {each["case"] for each in changed}:
        refresh(connection, case_key)


def cool(database: Database) -> bool:
    """Lowers the priority of cases that have stopped growing. True if there were any."""
    due = (cases.c.state == "open") & (cases.c.grown_at < time.time() - _COOLING_SECONDS)
    with database.snapshot() as connection:
        keys = connection.scalars(select(cases.c.key).where(due).limit(_COOLED_AT_ONCE)).all()
    if keys:
        with database.transaction() as connection:
            lock_grouping(connection)
            store_totals(
                connection, {key: totals(case) for key, case in lock_cases(connection, keys).items()}
            )
    return bool(keys)
