"""The list of cases, a page at a time."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Row, func, select, tuple_

from fnd.review.views.post import excerpts
from fnd.store.case_totals import is_leased
from fnd.store.database import Database
from fnd.store.tables.cases import case_posts, cases

PAGE = 25

Holding = Literal["", "free", "leased", "mine", "escalated"]


class Filters(NamedTuple):
    origin: str = ""
    holding: Holding = ""
    least_risk: float = 0.0


class Listed(NamedTuple):
    """`case` is a row of `cases`, with `leased`: whether its lease still runs."""

    case: Row[*tuple[Any, ...]]
    excerpt: str | None


class Page(NamedTuple):
    """`after` is the place at which the following page starts, if there is one."""

    cases: list[Listed]
    after: tuple[float, int] | None


def list_cases(database: Database, user: str, filters: Filters, after: tuple[float, int] | None) -> Page:
    """Open cases, the most urgent first."""
    with database.snapshot() as connection:
        leased = is_leased(connection)
        query = (
            select(cases, leased.label("leased"), first_post().label("first_post"))
            .where(cases.c.state == "open", *_conditions(filters, user, leased))
            .order_by(cases.c.priority.desc(), cases.c.key.desc())
        )
        if after:
            query = query.where(cases.c.priority <= after[0], tuple_(cases.c.priority, cases.c.key) < after)
        found = connection.execute(query.limit(PAGE + 1)).all()
        rows = found[:PAGE]
        texts = excerpts(connection, [(row.key, row.first_post) for row in rows])
    listed = [Listed(row, texts.get((row.key, row.first_post))) for row in rows]
    return Page(listed, (rows[-1].priority, rows[-1].key) if len(found) > PAGE else None)


def first_post() -> ColumnElement[int]:
    """The key of the post that stands for a row of `cases`: the oldest of those most like its first."""
    others = case_posts.alias()
    best = select(func.max(others.c.similarity)).where(others.c.case_key == cases.c.key).correlate(cases)
    query = select(case_posts.c.post_key).where(
        case_posts.c.case_key == cases.c.key, case_posts.c.similarity >= best.scalar_subquery()
    )
    in_index_order = query.order_by(case_posts.c.similarity, case_posts.c.post_key)
    return in_index_order.limit(1).correlate(cases).scalar_subquery()


def _conditions(filters: Filters, user: str, leased: ColumnElement[bool]) -> Iterator[ColumnElement[bool]]:
    if filters.origin:
        yield cases.c.origin == filters.origin
    if filters.least_risk:
        yield cases.c.risk >= filters.least_risk
    if filters.holding:
        mine = leased & (cases.c.leased_to == user)
        yield {"free": ~leased, "leased": leased, "mine": mine, "escalated": cases.c.escalated}[
            filters.holding
        ]
