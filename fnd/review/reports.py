"""Users' reports of a post."""

from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.errors import NotFoundError
from fnd.review import writing
from fnd.review.cases import Member, members_for, open_case
from fnd.review.deciding.rulings import Standing, standings_of
from fnd.review.post_locks import NO_POST, find_post, lock_post
from fnd.store.audit.events import append_events, live_posts
from fnd.store.case_totals import count_report, lock_grouping
from fnd.store.database import Database
from fnd.store.tables.cases import case_posts, cases, reports
from fnd.store.tables.decisions import applications


class Reported(Struct):
    """`outcome` is `opened` or `added` if a moderator will see it, and otherwise `decided` or `deleted`."""

    id: int
    case_id: int | None
    outcome: str


def report(database: Database, post_id: str, reason: str, actor: str) -> Reported:
    """Records a report of the post's latest version, whether or not that has a verdict yet."""
    reason, now = writing.required(reason, "reason"), datetime.now(UTC)
    post_key = find_post(database, post_id)
    with database.transaction() as connection:
        lock_post(connection, post_key)
        if not (members := members_for(connection, database, [post_key])):
            raise NotFoundError(NO_POST)
        case_key, outcome = _place(connection, members[0])
        detail = {"version": members[0].version, "case_id": case_key, "outcome": outcome}
        (event,) = append_events(connection, "report", actor, now, [(post_key, detail)])
        row = {
            "event_key": event.key,
            "post_key": post_key,
            "case_key": case_key,
            "reason": reason,
            "at": now,
        }
        connection.execute(reports.insert().values(row))
        if case_key:
            count_report(connection, case_key)
    return Reported(event.key, case_key, outcome)


def _place(connection: Connection, post: Member) -> tuple[int | None, str]:
    if not live_posts(connection, [post.post_key]):
        return None, "deleted"
    lock_grouping(connection)
    holding = (
        select(
            cases.c.key, cases.c.state, case_posts.c.version, applications.c.decision_key.label("applying")
        )
        .join_from(case_posts, cases, cases.c.key == case_posts.c.case_key)
        .outerjoin(applications, applications.c.decision_key == cases.c.decision_key)
        .where(case_posts.c.post_key == post.post_key, cases.c.kind == "review")
        .order_by(case_posts.c.version.desc())
    )
    held = connection.execute(holding).all()
    if case_key := next((case.key for case in held if case.state == "open"), None):
        return case_key, "added"
    on_its_way = any(case.applying and case.version == post.version for case in held)
    if on_its_way or _settles(standings_of(connection, [post.post_key]).get(post.post_key), post.version):
        return None, "decided"
    return open_case(connection, "report", [post]), "opened"


def _settles(standing: Standing | None, version: int) -> bool:
    """Reports cannot wear down a person's ruling, and can ask for no more than removal."""
    if standing is None or standing.version != version or standing.undone:
        return False
    return standing.by_person or standing.action == "remove"
