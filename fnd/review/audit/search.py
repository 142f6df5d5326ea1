"""Searching the audit events, a page at a time. No page's cost grows with the record."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Row, literal_column, select, tuple_

from fnd.errors import InputError
from fnd.store.database import Database
from fnd.store.reading.identities import check_id, post_ids, written_by
from fnd.store.reading.record import read_detail
from fnd.store.statements import Values, among, distinct_values
from fnd.store.tables import audit_events, contents, posts

MAX_PAGE = 1000
_POSTS_A_QUERY = 500
_QUERIES_A_PAGE = 4

_event = audit_events.c
_Rows = Sequence[Row[*tuple[Any, ...]]]


class Filters(Struct, frozen=True, kw_only=True):
    """All that are given must hold. `since` is included and `until` is not; without a zone they are UTC."""

    post: str | None = None
    author: str | None = None
    moderator: str | None = None
    type: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class Found(Struct, frozen=True):
    """`post_id` is None once the post is erased or pruned, and for an event about no post."""

    event_id: str
    post_id: str | None
    sequence: int | None
    type: str
    actor: str
    at: datetime
    detail: Values


class Page(Struct, frozen=True):
    """`next` is the cursor of the following page. Only None ends a search: a short page does not."""

    events: list[Found]
    next: str | None


def search_audit(database: Database, filters: Filters, cursor: str | None = None, limit: int = 50) -> Page:
    """Newest first. An author's events come post by post, the newest post first."""
    _check(filters, cursor, limit)
    id_hash = database.hash_id(filters.post) if filters.post else None
    with database.snapshot() as connection:
        if id_hash or filters.author:
            rows, following = _by_post(connection, filters, id_hash, cursor, limit)
        else:
            rows, following = _by_time(connection, filters, cursor, limit)
        ids = post_ids(connection, {row.post_key for row in rows} - {None})
    return Page([_found(row, ids.get(row.post_key)) for row in rows], following)


def all_events(database: Database, filters: Filters) -> Iterator[Found]:
    """Every page in turn."""
    page = search_audit(database, filters, None, MAX_PAGE)
    yield from page.events
    while page.next:
        page = search_audit(database, filters, page.next, MAX_PAGE)
        yield from page.events


def event_types(connection: Connection) -> Iterator[str]:
    return distinct_values(connection, _event.type)


def _check(filters: Filters, cursor: str | None, limit: int) -> None:
    if not 1 <= limit <= MAX_PAGE:
        raise InputError(f"a page holds 1 to {MAX_PAGE} events")
    if cursor and not re.fullmatch(r"[0-9]{1,18}-[0-9]{1,18}", cursor):
        raise InputError("that cursor is not one that a search returned")
    for name in ("post", "author", "moderator", "type"):
        check_id(getattr(filters, name) or "", f"`{name}`")


def _found(row: Row[*tuple[Any, ...]], post_id: str | None) -> Found:
    detail = read_detail(row.detail)
    return Found(row.event_id, post_id, row.sequence, row.type, row.actor, row.at, detail)


def _conditions(filters: Filters, columns: Any) -> Iterator[ColumnElement[bool]]:
    if filters.moderator:
        yield columns.actor == filters.moderator
    if filters.type:
        yield columns.type == filters.type
    if filters.since:
        yield columns.at >= _utc(filters.since)
    if filters.until:
        yield columns.at < _utc(filters.until)


def _utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise InputError(f"{time.isoformat()} is out of range") from None


def _by_time(
    connection: Connection, filters: Filters, cursor: str | None, limit: int
) -> tuple[_Rows, str | None]:
    """Both indexes start with the type, so each type is read apart and the results are merged."""
    query = select(audit_events).order_by(_event.at.desc(), _event.key.desc()).limit(limit + 1)
    if cursor:
        key = int(cursor.partition("-")[2])
        if (at := connection.scalar(select(_event.at).where(_event.key == key))) is None:
            raise InputError("that cursor is not one that a search returned")
        # The index is entered at one upper bound, and a search's cursor always lies under its `until`.
        filters = msgspec.structs.replace(filters, until=None)
        query = query.where(tuple_(_event.at, _event.key) < (at, key))
    rows: list[Row[*tuple[Any, ...]]] = []
    for kind in [filters.type] if filters.type else list(event_types(connection)):
        if (conditions := _of_type(filters, kind)) is not None:
            rows += connection.execute(query.where(*conditions))
    rows.sort(key=lambda row: (row.at, row.key), reverse=True)
    return rows[:limit], f"0-{rows[limit - 1].key}" if len(rows) > limit else None


def _of_type(filters: Filters, kind: str) -> list[ColumnElement[bool]] | None:
    """None if nothing can match. Verdicts are all fnd's own, which keeps them out of the index of actors."""
    filters = msgspec.structs.replace(filters, type=kind)
    if kind != "verdict":
        return [*_conditions(filters, _event), _event.type != literal_column("'verdict'")]
    if filters.moderator and filters.moderator != "fnd":
        return None
    return list(_conditions(msgspec.structs.replace(filters, moderator=None), _event))


def _by_post(
    connection: Connection, filters: Filters, id_hash: bytes | None, cursor: str | None, limit: int
) -> tuple[_Rows, str | None]:
    """Gives up after some thousands of posts, so an author of very many may get a short page."""
    post_key, key = map(int, cursor.split("-")) if cursor else (2**62, 0)
    rows: list[Row[*tuple[Any, ...]]] = []
    for _ in range(_QUERIES_A_PAGE):
        keys = _posts_up_to(connection, post_key, filters.author, id_hash)
        rows += _events_of(connection, keys, filters, (post_key, key), limit + 1 - len(rows))
        if len(rows) > limit:
            return rows[:limit], f"{rows[limit - 1].post_key}-{rows[limit - 1].key}"
        if len(keys) < _POSTS_A_QUERY:
            return rows, None
        post_key, key = keys[-1], 0
    return rows, f"{post_key}-0"


def _posts_up_to(connection: Connection, last: int, author: str | None, id_hash: bytes | None) -> list[int]:
    named = select(posts.c.key).where(posts.c.id_hash == id_hash)
    if not author:
        return list(connection.scalars(named))
    key = contents.c.post_key
    query = select(key).where(written_by(author), key == named.scalar_subquery() if id_hash else key <= last)
    return list(connection.scalars(query.distinct().order_by(key.desc()).limit(_POSTS_A_QUERY)))


def _events_of(
    connection: Connection, keys: Collection[int], filters: Filters, before: tuple[int, int], limit: int
) -> _Rows:
    # OFFSET keeps the other conditions out of this query, and so the planner on the index of posts.
    theirs = select(audit_events).where(among(connection, _event.post_key, keys)).offset(0).subquery()
    order = (theirs.c.post_key, theirs.c.key)
    query = select(theirs).where(tuple_(*order) < before, *_conditions(filters, theirs.c))
    return connection.execute(query.order_by(*(column.desc() for column in order)).limit(limit)).all()
