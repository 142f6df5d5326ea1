"""Opening cases, and putting posts in them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select
from sqlalchemy import case as sql_case

from fnd.review.copies import copy_digest
from fnd.store.case_totals import Case, refresh, store_totals, totals
from fnd.store.database import Database
from fnd.store.intake.history import restore
from fnd.store.statements import Values, among, insert_all, reserve_keys
from fnd.store.tables import audit_events, contents, posts, verdicts, versions
from fnd.store.tables.cases import case_posts, case_wordings, cases, reports


class Member(NamedTuple):
    """A post as a case holds it."""

    post_key: int
    version: int
    verdict_key: int | None
    digest: bytes
    similarity: float = 1.0
    risk: float = 0.0
    reach: int = 0
    grouped: bool = False


class Opening(NamedTuple):
    origin: str
    members: Sequence[Member]
    kind: str = "review"
    precedent: int | None = None


def members_for(connection: Connection, database: Database, post_keys: Collection[int]) -> list[Member]:
    """Each post at its latest version, with that version's latest verdict if it has one yet."""
    latest = select(func.max(versions.c.version)).where(versions.c.post_key == posts.c.key).correlate(posts)
    body = select(contents.c.body).where(
        contents.c.post_key == posts.c.key, contents.c.version == latest.scalar_subquery()
    )
    query = select(posts.c.key, latest.scalar_subquery(), body.scalar_subquery(), posts.c.reach)
    rows = connection.execute(query.where(among(connection, posts.c.key, post_keys)).order_by(posts.c.key))
    judged = _latest_verdicts(connection, post_keys)
    members = []
    for key, version, content, reach in rows.all():
        if version is not None:
            verdict_key, risk = judged.get((key, version), (None, 0.0))
            # A post whose text is gone is a copy of nothing.
            digest = copy_digest(database, restore(content, version, None, None)) if content else b""
            members.append(Member(key, version, verdict_key, digest, 1.0, risk, reach or 0))
    return members


def _latest_verdicts(
    connection: Connection, post_keys: Collection[int]
) -> dict[tuple[int, int], tuple[int, float]]:
    query = (
        select(*verdicts.c["post_key", "version", "event_key", "risk"])
        .join_from(audit_events, verdicts, verdicts.c.event_key == audit_events.c.key)
        .where(among(connection, audit_events.c.post_key, post_keys))
        .order_by(audit_events.c.post_key, audit_events.c.sequence)
    )
    return {(post, version): (key, risk or 0.0) for post, version, key, risk in connection.execute(query)}


def open_case(
    connection: Connection,
    origin: str,
    members: Sequence[Member],
    kind: str = "review",
    precedent: int | None = None,
) -> int:
    """The caller holds the posts' locks."""
    return open_cases(connection, [Opening(origin, members, kind, precedent)])[0]


def open_cases(connection: Connection, openings: Sequence[Opening]) -> Sequence[int]:
    if not openings:
        return []
    now, keys = datetime.now(UTC), reserve_keys(connection, cases, len(openings))
    rows, held = [], {}
    for key, (origin, members, kind, precedent) in zip(keys, openings, strict=True):
        empty = Case(key, kind, origin, "open", now, 0, 0.0, 0, 0.0, None, precedent, False, None, False)
        row = {"key": key, "kind": kind, "origin": origin, "opened_at": now, "precedent": precedent}
        joined = max(0, len(members) - 1) if origin == "flagged" else 0
        rows.append(row | totals(_with(empty, members), joined) | {"state": "open" if members else "closed"})
        held[key] = members
    insert_all(connection, cases, rows)
    insert_all(connection, case_posts, _rows(held, now))
    return keys


def add_members(connection: Connection, joining: Mapping[Case, Sequence[Member]]) -> None:
    """To locked cases that do not hold these posts."""
    by_key = {case.key: members for case, members in joining.items()}
    insert_all(connection, case_posts, _rows(by_key, datetime.now(UTC)))
    grown = {
        case.key: totals(_with(case, members), len(members)) | {"precedent": case.precedent}
        for case, members in joining.items()
    }
    store_totals(connection, grown)


def merge(connection: Connection, case: Case, into: int, ceiling: float) -> None:
    """Moves all of a locked case to another and closes it. No similarity stays above `ceiling`."""
    similarity = sql_case((case_posts.c.similarity > ceiling, ceiling), else_=case_posts.c.similarity)
    moved = case_posts.update().where(case_posts.c.case_key == case.key)
    connection.execute(moved.values(case_key=into, similarity=similarity))
    for table in (case_wordings, reports):
        connection.execute(table.update().where(table.c.case_key == case.key).values(case_key=into))
    gained = {"growth": cases.c.growth + case.growth, "reports": cases.c.reports + case.reports}
    connection.execute(cases.update().where(cases.c.key == into).values(gained))
    refresh(connection, case.key)
    refresh(connection, into)


def _with(case: Case, members: Sequence[Member]) -> Case:
    return case._replace(
        size=case.size + len(members),
        risk=max([case.risk, *(each.risk for each in members)]),
        reach=case.reach + sum(each.reach for each in members),
    )


def _rows(by_case: Mapping[int, Sequence[Member]], now: datetime) -> list[Values]:
    return [
        {"case_key": key, "joined_at": now, **each._asdict()}
        for key, members in by_case.items()
        for each in members
    ]
