"""All that the case page shows, read at one moment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from fnd.errors import NotFoundError
from fnd.review.views.decision import decision_row
from fnd.review.views.post import Shown, excerpts, read_shown
from fnd.review.views.queue import first_post
from fnd.store.case_totals import is_leased
from fnd.store.database import Database
from fnd.store.tables.cases import case_posts, cases, reports
from fnd.store.tables.decisions import appeals, escalations, rulings

WORDINGS_A_PAGE = 8
MOST_REPORTS = 10
_OUTLYING_POSTS = 4000

_Row = Row[*tuple[Any, ...]]


class Wording(NamedTuple):
    """A post of the case, and how many of the case's posts are exact copies of it, itself included."""

    post_key: int
    copies: int
    similarity: float
    excerpt: str | None
    shown: bool


class CaseView(NamedTuple):
    """`case` is a row of `cases` with `leased`.

    `appealed` is the decision that the appeal is against, and `shown` is None for a case with no post left.
    """

    case: _Row
    shown: Shown | None
    wordings: list[Wording]
    more_wordings: bool
    reports: list[_Row]
    report_count: int
    appeal: _Row | None
    appealed: _Row | None
    precedent: _Row | None
    decision: _Row | None
    escalations: list[_Row]


def read_case(database: Database, key: int, post_key: int | None = None, page: int = 1) -> CaseView:
    """Shows the case's first post, unless `post_key` names another. `page` is that of the wordings."""
    with database.snapshot() as connection:
        extras = (is_leased(connection).label("leased"), first_post().label("first_post"))
        case = connection.execute(select(cases, *extras).where(cases.c.key == key)).first()
        if case is None:
            raise NotFoundError(f"there is no case {key}")
        member = _member(connection, key, post_key) or _member(connection, key, case.first_post)
        wordings = _wordings(connection, key, page, member.digest) if member else []
        appeal = _appeal(connection, key)
        return CaseView(
            case,
            read_shown(connection, member.post_key, member.version, member.verdict_key) if member else None,
            wordings[:WORDINGS_A_PAGE],
            len(wordings) > WORDINGS_A_PAGE,
            *_reports(connection, key),
            appeal,
            appealed=decision_row(connection, appeal.decision_key if appeal else None),
            precedent=decision_row(connection, case.precedent),
            decision=decision_row(connection, case.decision_key),
            escalations=_escalations(connection, key) if case.escalated else [],
        )


def _member(connection: Connection, key: int, post_key: int | None) -> _Row | None:
    if post_key is None:
        return None
    return connection.execute(select(case_posts).filter_by(case_key=key, post_key=post_key)).first()


def _wordings(connection: Connection, key: int, page: int, shown: bytes) -> list[Wording]:
    """The least like the first post come first. One more than a page, if there are more."""
    start = (page - 1) * WORDINGS_A_PAGE
    rows = _least_alike(connection, key, start + WORDINGS_A_PAGE + 1)[start:]
    theirs = case_posts.c.case_key == key, case_posts.c.digest.in_([row.digest for row in rows])
    counts = select(case_posts.c.digest, func.count()).where(*theirs).group_by(case_posts.c.digest)
    copies = {bytes(digest): count for digest, count in connection.execute(counts)}
    texts = excerpts(connection, [(key, row.oldest) for row in rows])
    return [
        Wording(row.oldest, copies[row.digest], row.least, texts[key, row.oldest], row.digest == shown)
        for row in rows
    ]


def _least_alike(connection: Connection, key: int, wanted: int) -> Sequence[_Row]:
    """Grouping all of a big case is slow, so its outlying end is tried first."""
    order = case_posts.c["similarity", "post_key"]
    held = select(case_posts.c.digest, *order).where(case_posts.c.case_key == key)
    for some in (held.order_by(*order).limit(_OUTLYING_POSTS).subquery(), held.subquery()):
        least, oldest = func.min(some.c.similarity).label("least"), func.min(some.c.post_key).label("oldest")
        query = select(some.c.digest, least, oldest).group_by(some.c.digest).order_by(least, oldest)
        if len(rows := connection.execute(query.limit(wanted)).all()) == wanted:
            break
    return rows


def _reports(connection: Connection, key: int) -> tuple[list[_Row], int]:
    theirs = reports.c.case_key == key
    count = connection.scalar(select(func.count()).where(theirs)) or 0
    # OFFSET keeps the planner from walking every case's reports in the order of their keys.
    held = select(*reports.c["event_key", "reason", "at"]).where(theirs).offset(0).subquery()
    latest = select(held).order_by(held.c.event_key.desc()).limit(MOST_REPORTS)
    return list(connection.execute(latest)) if count else [], count


def _appeal(connection: Connection, key: int) -> _Row | None:
    query = select(appeals, *rulings.c["decision_key", "action", "automatic"]).join_from(
        appeals, rulings, rulings.c.event_key == appeals.c.ruling_key
    )
    return connection.execute(query.where(appeals.c.case_key == key)).first()


def _escalations(connection: Connection, key: int) -> list[_Row]:
    rows = connection.execute(select(escalations).where(escalations.c.case_key == key))
    return sorted(rows, key=lambda row: row.event_key)
