"""Later exact copies of a post inherit what a person decided about it.

`decided_copies` has a keyed hash of each decided wording, filed under one post that has it. Erasure and
retention delete its rows by `post_key`, in `fnd.store.forgetting.side_rows`.
Rows also go when too old to be inherited.
"""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, select, tuple_

from fnd.evidence.matching.words import stems
from fnd.features.analysis import MENTION
from fnd.features.measure import passages_of
from fnd.posts.post import Post
from fnd.review.deciding.rulings import hold_decisions
from fnd.scoring.verdict import Action
from fnd.store.statements import among
from fnd.store.tables.cases import case_posts
from fnd.store.tables.decisions import decisions
from fnd.store.tables.enforcement import decided_copies

_MENTIONS = re.compile(MENTION)
_FEWEST_SUBJECT_WORDS = 4
_EXPIRED_AT_ONCE = 500


class Legacy(NamedTuple):
    decision_key: int
    action: Action


def remember(connection: Connection, decision_key: int, case_key: int) -> None:
    """From now on, copies of the case's posts inherit the decision."""
    wordings = (
        select(case_posts.c.digest, func.min(case_posts.c.post_key), *decisions.c["key", "action", "at"])
        .join_from(decisions, case_posts, case_posts.c.case_key == case_key)
        .where(decisions.c.key == decision_key)
        .group_by(case_posts.c.digest, *decisions.c["key", "action", "at"])
    )
    names = ["digest", "post_key", "decision_key", "action", "decided_at"]
    connection.execute(decided_copies.insert().from_select(names, wordings))


def forget(connection: Connection, decision_key: int) -> None:
    """Waits for copies that are inheriting the decision now, and no other will.

    They go on to lock the grouping, so this must come before that lock.
    """
    connection.execute(select(decisions.c.key).where(decisions.c.key == decision_key).with_for_update())
    connection.execute(decided_copies.delete().where(decided_copies.c.decision_key == decision_key))


def forget_posts(connection: Connection, post_keys: Collection[int]) -> Counter[str]:
    """Whoever else deletes these rows goes on to lock the grouping, so this too must come before that."""
    theirs = among(connection, decided_copies.c.post_key, post_keys)
    hold_decisions(connection, set(connection.scalars(select(decided_copies.c.decision_key).where(theirs))))
    return Counter({decided_copies.name: connection.execute(decided_copies.delete().where(theirs)).rowcount})


def open_since(connection: Connection, hours: float) -> datetime | None:
    """From when decisions may be inherited, or None if there is none to look for. Drops some older ones."""
    ends = (select(end(decided_copies.c.decided_at)).scalar_subquery() for end in (func.min, func.max))
    oldest, newest = connection.execute(select(*ends)).one()
    since = datetime.now(UTC) - timedelta(hours=hours)
    if oldest and oldest < since:
        _drop_before(connection, since)
    return since if newest and newest >= since else None


def legacies(connection: Connection, digests: Collection[bytes], since: datetime) -> dict[bytes, Legacy]:
    """The latest decision on each wording. It cannot be undone or overturned until the transaction ends."""
    if not (found := _decided(connection, digests, since)):
        return {}
    held = hold_decisions(connection, {legacy.decision_key for _, legacy in found})
    still = _decided(connection, {digest for digest, _ in found}, since)  # one may have fallen meanwhile
    return {digest: legacy for digest, legacy in still if legacy.decision_key in held}


def says_enough(title: str, text: str) -> bool:
    """What was wrong with one "lol" was its photo or its thread, and is not wrong with the next."""
    passages = passages_of(Post("", title=title, text=text))
    words = {word for each in passages for word in stems(_MENTIONS.sub("", each.text))}
    return len(words) >= _FEWEST_SUBJECT_WORDS


def _decided(
    connection: Connection, digests: Collection[bytes], since: datetime
) -> list[tuple[bytes, Legacy]]:
    query = select(decided_copies).where(decided_copies.c.digest.in_(digests))
    rows = connection.execute(query.order_by(*decided_copies.primary_key)).all()
    return [
        (bytes(row.digest), Legacy(row.decision_key, row.action)) for row in rows if row.decided_at >= since
    ]


def _drop_before(connection: Connection, since: datetime) -> None:
    key = decided_copies.primary_key.columns
    expired = select(*key).where(decided_copies.c.decided_at < since).limit(_EXPIRED_AT_ONCE)
    connection.execute(
        decided_copies.delete().where(tuple_(*key).in_(expired.with_for_update(skip_locked=True)))
    )
