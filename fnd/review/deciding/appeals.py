"""An author's appeal against the ruling that stands on their post."""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, Row, select

from fnd.errors import ConflictError
from fnd.review import writing
from fnd.review.cases import members_for, open_case
from fnd.review.deciding import appeal_states, applying, inheritance, second_looks
from fnd.review.deciding.rulings import Standing, Target, read_rulings, rule, standings_of
from fnd.review.notices import links
from fnd.review.post_locks import find_post, lock_post, lock_unerased
from fnd.settings import Settings
from fnd.store.audit.events import append_events
from fnd.store.database import Database
from fnd.store.tables.decisions import appeals

AUTHOR = "author"  # the actor of an appeal that came by the signed link


class Appealed(Struct):
    id: int
    case_id: int
    state: str
    opened_at: datetime


class Hearing(NamedTuple):
    appeal_key: int
    appealed: Standing


def open_appeal(database: Database, settings: Settings, post_id: str, reason: str, actor: str) -> Appealed:
    return _open(database, settings, find_post(database, post_id), reason, actor)


def open_by_link(database: Database, settings: Settings, token: str, reason: str) -> Appealed:
    with database.snapshot() as connection:
        post_key = links.post_key_of(connection, token)
    return _open(database, settings, post_key, reason, AUTHOR)


def deadline(settings: Settings, ruling: Standing) -> datetime:
    return ruling.at + timedelta(days=settings.appeal_days)


def appeal_against(connection: Connection, ruling_key: int) -> Row[Any] | None:
    return connection.execute(select(appeals).where(appeals.c.ruling_key == ruling_key)).first()


def obstacle(connection: Connection, settings: Settings, standing: Standing | None) -> str | None:
    """Why a post with this standing cannot be appealed now, in words for its author."""
    if standing is None or standing.action == "allow" or standing.undone:
        return "this post is not restricted, so there is nothing to appeal"
    if standing.ends_appeal:
        return "this post's appeal has been decided"
    if (appeal := appeal_against(connection, standing.ruling_key)) and appeal.state != "moot":
        return "this decision has been appealed already"
    if datetime.now(UTC) > (last := deadline(settings, standing)):
        return f"the time to appeal ended on {last:%Y-%m-%d}"
    return None


def begin_hearing(connection: Connection, case_key: int, action: str) -> Hearing | None:
    """If the case is an appeal, locks its post and, for an overturn, stops inheritance.

    Both must come before the case's own lock, and are rolled back if the user may not decide it.
    """
    of_case = appeals.c.case_key == case_key
    if (post_key := connection.scalar(select(appeals.c.post_key).where(of_case))) is None:
        return None
    if not lock_unerased(connection, [post_key]):
        raise ConflictError("the post of this appeal has been erased")
    # Read under the lock, since an appeal can pass to another ruling.
    if (appeal := connection.execute(select(appeals).where(of_case)).first()) is None:
        return None
    (appealed,) = read_rulings(connection, [appeal.ruling_key])
    if action != appealed.action:
        inheritance.forget(connection, appealed.decision_key)
    return Hearing(appeal.key, appealed)


def settle(
    connection: Connection, settings: Settings, hearing: Hearing, decision_key: int, action: str
) -> str:
    """Rules on the appeal, and returns the outcome."""
    appeal_key, appealed = hearing
    if appealed.undone:
        raise ConflictError("the decision that was appealed is being undone")
    outcome = appeal_states.outcome(appealed.action, action)
    appeal_states.close(connection, appeal_key, outcome)
    target = Target(decision_key, appealed.post_key, appealed.version, appealed.verdict_key)
    rule(connection, settings, [target])
    second_looks.withdraw(connection, appealed.post_key)
    if outcome == "overturned":
        applying.schedule(connection, decision_key)
    return outcome


def _open(database: Database, settings: Settings, post_key: int, reason: str, actor: str) -> Appealed:
    reason, now = writing.required(reason, "reason"), datetime.now(UTC)
    database.read_hash_key()
    with database.transaction() as connection:
        lock_post(connection, post_key)
        standings = standings_of(connection, [post_key])
        if why_not := obstacle(connection, settings, standings.get(post_key)):
            raise ConflictError(why_not)
        standing = standings[post_key]
        case_key = _open_case(connection, database, standing)
        key = _store(connection, standing, case_key, reason, now)
        detail = {"appeal_id": key, "case_id": case_key, "decision_id": standing.decision_key}
        append_events(
            connection, "appeal_opened", actor, now, [(post_key, detail | {"version": standing.version})]
        )
    return Appealed(key, case_key, "open", now)


def _open_case(connection: Connection, database: Database, appealed: Standing) -> int:
    (latest,) = members_for(connection, database, [appealed.post_key])
    member = latest._replace(version=appealed.version, verdict_key=appealed.verdict_key)
    case_key = open_case(connection, "appeal", [member], kind="appeal", precedent=appealed.decision_key)
    appeal_states.bar(connection, case_key, appealed.actor)
    return case_key


def _store(connection: Connection, appealed: Standing, case_key: int, reason: str, now: datetime) -> int:
    """A moot appeal is taken up again: an undo has brought its ruling back, and it was never heard."""
    row = {"case_key": case_key, "state": "open", "reason": reason, "opened_at": now, "closed_at": None}
    if moot := appeal_against(connection, appealed.ruling_key):
        connection.execute(appeals.update().where(appeals.c.key == moot.key).values(row))
        return int(moot.key)
    insert = appeals.insert().values(**row, post_key=appealed.post_key, ruling_key=appealed.ruling_key)
    return int(connection.execute(insert.returning(appeals.c.key)).scalar_one())
