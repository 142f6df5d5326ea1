"""Moderators' decisions as labelled posts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Row, Select, func, select

from fnd.posts.post import Post
from fnd.review.audit.period import Period
from fnd.review.copies import copy_digest
from fnd.store.database import Database
from fnd.store.reading.past_posts import read_post
from fnd.store.statements import Values
from fnd.store.tables import verdicts, versions
from fnd.store.tables.cases import case_posts, cases
from fnd.store.tables.decisions import decisions, rulings, standings

PER_DECISION = 10
_PAGE = 1000


class Labelled(NamedTuple):
    """`case` is the post's first, so that an appealed copy stays on the side of a split that its case is."""

    post: Post
    action: str
    case: str
    origin: str
    received_at: datetime
    decided_at: datetime

    @property
    def fake(self) -> bool:
        return self.action != "allow"

    def as_row(self) -> Values:
        """What `fnd train` reads."""
        own = self._asdict()
        return {**msgspec.to_builtins(own.pop("post")), "label": "fake" if self.fake else "real", **own}


def labelled_posts(
    database: Database, received: Period | None = None, per_decision: int = PER_DECISION
) -> Iterator[Labelled]:
    """Newest ruling first. Exact copies with one label come once."""
    seen: set[tuple[bytes, bool]] = set()
    taken: Counter[int] = Counter()
    for row in _standing(database, received):
        if taken[row.decision_key] >= per_decision:
            continue
        with database.snapshot() as connection:
            post = read_post(connection, row.post_key, row.version, row.reach, row.shares_revision)
        if post is None or not (post.title or post.text):
            continue
        case = str(row.case) if row.case else f"post-{row.post_key}"
        labelled = Labelled(post, row.action, case, row.origin, row.received_at, row.at)
        if (wording := (copy_digest(database, post), labelled.fake)) not in seen:
            seen.add(wording)
            taken[row.decision_key] += 1
            yield labelled


def _standing(database: Database, received: Period | None) -> Iterator[Row[Any]]:
    query = _by_people().order_by(rulings.c.event_key.desc()).limit(_PAGE)
    if received:
        query = query.where(received.covers(versions.c.received_at))
    rest = query
    while True:
        with database.snapshot() as connection:
            page: Sequence[Row[Any]] = connection.execute(rest).all()
        if not page:
            return
        yield from page
        rest = query.where(rulings.c.event_key < page[-1].event_key)


def _by_people() -> Select[Any]:
    undos = decisions.alias()
    undone = select(undos.c.key).where(undos.c.undoes == rulings.c.decision_key).exists()
    first_case = select(func.min(case_posts.c.case_key)).where(case_posts.c.post_key == rulings.c.post_key)
    return (
        select(*rulings.c["event_key", "decision_key", "post_key", "version", "action", "at"])
        .add_columns(versions.c.received_at, *verdicts.c["reach", "shares_revision"])
        .add_columns(func.coalesce(first_case.scalar_subquery(), decisions.c.case_key).label("case"))
        .add_columns(func.coalesce(cases.c.origin, decisions.c.kind).label("origin"))
        .select_from(rulings)
        .join(standings, (standings.c.post_key == rulings.c.post_key))
        .join(decisions, decisions.c.key == rulings.c.decision_key)
        .join(
            versions, (versions.c.post_key == rulings.c.post_key) & (versions.c.version == rulings.c.version)
        )
        .outerjoin(verdicts, verdicts.c.event_key == rulings.c.verdict_key)
        .outerjoin(cases, cases.c.key == decisions.c.case_key)
        .where(standings.c.ruling_key == rulings.c.event_key, ~rulings.c.automatic, ~undone)
    )
