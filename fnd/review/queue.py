"""Leasing cases to moderators, one case each."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, exists, select

from fnd.errors import ConflictError, ForbiddenError, NotFoundError
from fnd.review import writing
from fnd.review.deciding.appeal_states import bar
from fnd.review.deciding.events import post_ids_of
from fnd.review.post_locks import lock_unerased
from fnd.settings import Settings
from fnd.store.audit.events import append_events
from fnd.store.case_totals import NO_LEASE, is_leased, lock_grouping
from fnd.store.database import Database
from fnd.store.statements import clock, read_clock
from fnd.store.tables.cases import case_posts, cases
from fnd.store.tables.decisions import applications, case_bars, escalations

MOST_POST_IDS = 1000
LAST_KEY = 2**63 - 1


class Lease(Struct):
    """`post_ids` stops at 1,000, and `size` counts them all."""

    id: int
    kind: str
    origin: str
    post_ids: list[str]
    size: int
    escalated: bool
    expires_at: datetime


def next_case(database: Database, settings: Settings, user: str, admin: bool) -> Lease | None:
    """The case that the user holds, renewed; failing that, the most urgent that they may take."""
    with database.transaction() as connection:
        lock_grouping(connection)
        allowed = select(cases).where(_may_be_offered(connection, user, admin)).limit(1).with_for_update()
        held = allowed.where(cases.c.leased_to == user, is_leased(connection))
        if case := connection.execute(held).first():
            return _grant(connection, settings, case, user, case.leased_at)
        free = allowed.where(~is_leased(connection)).order_by(cases.c.priority.desc())
        if case := connection.execute(free).first():
            return _grant(connection, settings, case, user, datetime.now(UTC))
    return None


def take(database: Database, settings: Settings, case_key: int, user: str, admin: bool) -> Lease:
    """Leases one case by name, even if the user skipped it, and gives back any other that they hold."""
    with database.transaction() as connection:
        case = _lock_permitted(connection, case_key, user, admin)
        if case.leased and case.leased_to != user:
            raise ConflictError(f"another moderator holds case {case_key}")
        skip_of_user = (case_bars.c.case_key == case_key) & (case_bars.c.moderator == user)
        connection.execute(case_bars.delete().where(skip_of_user))
        return _grant(connection, settings, case, user, case.leased_at if case.leased else datetime.now(UTC))


def renew(database: Database, settings: Settings, case_key: int, user: str, admin: bool) -> Lease:
    with database.transaction() as connection:
        case = lock_held(connection, case_key, user, admin)
        return _grant(connection, settings, case, user, case.leased_at)


def skip(database: Database, settings: Settings, case_key: int, user: str, admin: bool) -> None:
    with database.transaction() as connection:
        _give_back(connection, settings, case_key, user, admin, "skip")


def escalate(
    database: Database, settings: Settings, case_key: int, user: str, admin: bool, note: str | None = None
) -> None:
    """From now on only admins get the case. An admin who escalates leaves it to the others."""
    note = writing.optional(note, "note")
    with database.transaction() as connection:
        event_key = _give_back(connection, settings, case_key, user, admin, "escalation")
        connection.execute(cases.update().where(cases.c.key == case_key).values(escalated=True))
        row = {"event_key": event_key, "case_key": case_key, "actor": user, "note": note}
        connection.execute(escalations.insert().values(**row, at=datetime.now(UTC)))


def lock_held(connection: Connection, case_key: int, user: str, admin: bool) -> Row[Any]:
    """Locks a case that the user may act on. A lapsed lease counts while the case is as they left it."""
    case = _lock_permitted(connection, case_key, user, admin)
    if case.leased_to != user:
        who = "another moderator holds" if case.leased else "you do not hold"
        raise ConflictError(f"{who} case {case_key}")
    if not case.leased and _joined_since(connection, case_key, case.lease_expires):
        raise ConflictError(f"your lease lapsed, and case {case_key} has changed since: take it again")
    return case


def _first_post(connection: Connection, case_key: int) -> int | None:
    check_key(case_key, "case")
    query = select(case_posts.c.post_key).where(case_posts.c.case_key == case_key)
    first: int | None = connection.scalar(query.order_by(case_posts.c.post_key).limit(1))
    return first


def check_key(key: int, what: str) -> None:
    """A number that no column can hold would fail the query."""
    if not 0 < key <= LAST_KEY:
        raise NotFoundError(f"there is no such {what}")


def refuse_first_moderator(connection: Connection, case_key: int, user: str) -> None:
    bars = case_bars.c.case_key == case_key, case_bars.c.moderator == user, case_bars.c.until.is_(None)
    if connection.scalar(select(exists().where(*bars))):
        raise ForbiddenError("an appeal is for someone other than the moderator who decided first")


def _lock_permitted(connection: Connection, case_key: int, user: str, admin: bool) -> Row[Any]:
    check_key(case_key, "case")
    lock_grouping(connection)
    facts = is_leased(connection).label("leased"), _being_filled().label("filling")
    query = select(cases, *facts).where(cases.c.key == case_key).with_for_update(of=cases)
    if (case := connection.execute(query).first()) is None:
        raise NotFoundError("there is no such case")
    if case.state != "open":
        raise ConflictError(f"case {case_key} has been {case.state}")
    refuse_first_moderator(connection, case_key, user)
    if case.escalated and not admin:
        raise ForbiddenError(f"case {case_key} has been escalated to the admins")
    if case.filling:
        raise ConflictError(f"case {case_key} is still getting its posts: try again shortly")
    return case


def _may_be_offered(connection: Connection, user: str, admin: bool) -> ColumnElement[bool]:
    in_force = case_bars.c.until.is_(None) | (case_bars.c.until > clock(connection))
    barred = exists().where(case_bars.c.case_key == cases.c.key, case_bars.c.moderator == user, in_force)
    offered = (cases.c.state == "open") & ~barred & ~_being_filled()
    return offered if admin else offered & ~cases.c.escalated


def _being_filled() -> ColumnElement[bool]:
    return exists().where(applications.c.case_key == cases.c.key)


def _joined_since(connection: Connection, case_key: int, unix_time: float) -> bool:
    late = case_posts.c.joined_at >= datetime.fromtimestamp(unix_time, UTC)
    return bool(connection.scalar(select(exists().where(case_posts.c.case_key == case_key, late))))


def _grant(connection: Connection, settings: Settings, case: Row[Any], user: str, since: datetime) -> Lease:
    expires = read_clock(connection) + settings.case_lease_seconds
    others = cases.update().where(cases.c.leased_to == user, cases.c.key != case.key)
    connection.execute(others.values(NO_LEASE))
    this = cases.update().where(cases.c.key == case.key)
    connection.execute(this.values(leased_to=user, leased_at=since, lease_expires=expires))
    post_ids, expires_at = _post_ids(connection, case.key), datetime.fromtimestamp(expires, UTC)
    return Lease(case.key, case.kind, case.origin, post_ids, case.size, case.escalated, expires_at)


def _post_ids(connection: Connection, case_key: int) -> list[str]:
    query = select(case_posts.c.post_key, case_posts.c.verdict_key).where(case_posts.c.case_key == case_key)
    rows = connection.execute(query.order_by(case_posts.c.post_key).limit(MOST_POST_IDS))
    found = post_ids_of(connection, [(post_key, verdict_key) for post_key, verdict_key in rows])
    return [found[post_key] for post_key in sorted(found)]


def _give_back(
    connection: Connection, settings: Settings, case_key: int, user: str, admin: bool, event_type: str
) -> int:
    """Returns the key of the audit event, which goes on the case's first post alone."""
    post_key = _first_post(connection, case_key)
    lock_unerased(connection, [post_key] if post_key else [])
    case = lock_held(connection, case_key, user, admin)
    if post_key is None:
        raise ConflictError(f"case {case_key} has no post left")
    connection.execute(cases.update().where(cases.c.key == case_key).values(NO_LEASE))
    bar(connection, case_key, user, until=read_clock(connection) + settings.skip_hours * 3600)
    detail = {"case_id": case_key, "size": case.size}
    return append_events(connection, event_type, user, datetime.now(UTC), [(post_key, detail)])[0].key
