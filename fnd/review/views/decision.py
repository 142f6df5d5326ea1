"""A decision, and a page of the posts that it ruled on."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select, tuple_

from fnd.errors import NotFoundError
from fnd.store.database import Database
from fnd.store.reading.identities import post_ids
from fnd.store.reading.review_record import select_decisions, select_rulings
from fnd.store.tables.decisions import applications, decisions, rulings

PAGE = 50

_Row = Row[*tuple[Any, ...]]


class DecisionView(NamedTuple):
    """`size` counts the rulings so far, and `after` is where the following page of them starts."""

    decision: _Row
    size: int
    applying: bool
    rulings: list[tuple[str | None, _Row]]
    after: tuple[int, int] | None


def read_decision(database: Database, key: int, after: tuple[int, int]) -> DecisionView:
    order, its = rulings.c["post_key", "event_key"], rulings.c.decision_key == key
    query = select_rulings().add_columns(*order).where(its, order[0] >= after[0], tuple_(*order) > after)
    with database.snapshot() as connection:
        if (decision := decision_row(connection, key)) is None:
            raise NotFoundError(f"there is no decision {key}")
        found = connection.execute(query.order_by(*order).limit(PAGE + 1)).all()
        rows = found[:PAGE]
        ids = post_ids(connection, {row.post_key for row in rows})
        return DecisionView(
            decision,
            connection.scalar(select(func.count()).where(its)) or 0,
            bool(connection.scalar(select(applications.c.decision_key).filter_by(decision_key=key))),
            [(ids.get(row.post_key), row) for row in rows],
            (rows[-1].post_key, rows[-1].event_key) if len(found) > PAGE else None,
        )


def just_decided(database: Database, key: int | None, user: str) -> _Row | None:
    """The decision, if it is the user's own and still stands."""
    if key is None:
        return None
    with database.snapshot() as connection:
        row = decision_row(connection, key)
    return row if row and row.actor == user and row.kind != "undo" and not row.undone_by else None


def decision_row(connection: Connection, key: int | None) -> _Row | None:
    if key is None:
        return None
    return connection.execute(select_decisions().where(decisions.c.key == key)).first()
