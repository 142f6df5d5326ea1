"""A chunk of a decision's posts: ruling on it, and moving it into or out of a case."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from fnd.review.cases import add_members, members_for, open_case
from fnd.review.deciding.rulings import Standing, Target, hold_decisions, rule, standings_of
from fnd.review.post_locks import lock_unerased
from fnd.settings import Settings
from fnd.store.case_totals import lock_cases, lock_grouping, refresh
from fnd.store.database import Database
from fnd.store.statements import among
from fnd.store.tables.cases import case_posts, cases
from fnd.store.tables.decisions import rulings

CHUNK = 1000


class Work(NamedTuple):
    decision: Row[Any]
    fills_case: int | None
    done_up_to: int

    def after(self, post_keys: Sequence[int]) -> Work | None:
        """What is left once a chunk is done."""
        return self._replace(done_up_to=post_keys[-1]) if len(post_keys) >= CHUNK else None


def rule_on_case(connection: Connection, _: Database, settings: Settings, work: Work) -> Work | None:
    key = work.decision.key
    query = select(*case_posts.c["post_key", "version", "verdict_key", "joined_at"]).where(
        case_posts.c.case_key == work.decision.case_key, case_posts.c.post_key > work.done_up_to
    )
    members = connection.execute(query.order_by(case_posts.c.post_key).limit(CHUNK)).all()
    post_keys = [member[0] for member in members]
    present = lock_unerased(connection, post_keys)
    if not hold_decisions(connection, [key]):
        return None
    standing = standings_of(connection, present)
    targets = [
        Target(key, post_key, version, verdict_key)
        for post_key, version, verdict_key, joined_at in members
        if post_key in present and not _overtaken(standing.get(post_key), version, joined_at)
    ]
    rule(connection, settings, targets)
    return work.after(post_keys)


def _overtaken(standing: Standing | None, version: int, joined_at: datetime) -> bool:
    """Whether a later version has been ruled on, or this one by a person since it joined the case."""
    if standing is None or standing.undone:
        return False
    if standing.version == version:
        return standing.by_person and standing.at > joined_at
    return standing.version > version


def ruled_posts(connection: Connection, decision_key: int, after: int) -> Sequence[int]:
    """The next chunk of the posts that a decision has ruled on, inherited copies too."""
    query = select(rulings.c.post_key).where(
        rulings.c.decision_key == decision_key, rulings.c.post_key > after
    )
    return connection.scalars(query.order_by(rulings.c.post_key).limit(CHUNK)).all()


def fill_case(
    connection: Connection,
    database: Database,
    work: Work,
    ruled: Sequence[Standing],
    origin: str,
    precedent: int | None = None,
) -> Work:
    """Puts posts in the case that is being filled, or in a new one if that is not open.

    A post edited since its ruling is left out: its new version has had its own way to a case.
    """
    versions = {each.post_key: each.version for each in ruled}
    found = members_for(connection, database, versions) if versions else []
    if not (members := [each for each in found if each.version == versions[each.post_key]]):
        return work
    lock_grouping(connection)
    case = lock_cases(connection, [work.fills_case or 0]).get(work.fills_case or 0)
    if case is None or case.state != "open":
        return work._replace(fills_case=open_case(connection, origin, members, precedent=precedent))
    add_members(connection, {case: members})
    return work


def leave_case(connection: Connection, case_key: int, post_keys: Collection[int]) -> None:
    if post_keys:
        lock_grouping(connection)
        rows = case_posts.c.case_key == case_key, among(connection, case_posts.c.post_key, post_keys)
        if connection.execute(case_posts.delete().where(*rows)).rowcount:
            refresh(connection, case_key)


def open_cases_of(
    connection: Connection, post_keys: Collection[int], origin: str | None = None
) -> dict[int, int]:
    """For each post that awaits a review, one case in which it does."""
    query = select(*case_posts.c["post_key", "case_key"]).where(
        among(connection, case_posts.c.post_key, post_keys)
    )
    rows = connection.execute(query).all()
    waiting = select(cases.c.key).where(cases.c.key.in_({row[1] for row in rows}), cases.c.kind == "review")
    waiting = waiting.where(cases.c.state == "open", *([cases.c.origin == origin] if origin else []))
    case_keys = set(connection.scalars(waiting))
    return {post_key: case_key for post_key, case_key in rows if case_key in case_keys}
