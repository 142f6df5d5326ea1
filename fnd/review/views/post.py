"""One post as a moderator is shown it. No query's cost grows with the record."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, func, select

from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict
from fnd.store.intake.history import restore
from fnd.store.reading.past_posts import read_post
from fnd.store.tables import contents, messages, narratives, posts, versions
from fnd.store.tables.cases import case_posts

MOST_VERSIONS = 6
_HEAD = 8000  # holds the longest id, and the start of what follows it
# In JSON a bare quotation mark after a comma cannot be inside a string.
_OPENING = re.compile(r',"(?:title|text)":"((?:[^"\\]|\\u[0-9a-f]{4}|\\[^u]){1,300})')


class Version(NamedTuple):
    """`post` is None once it has been erased or pruned."""

    number: int
    received_at: datetime
    post: Post | None


class Narrative(NamedTuple):
    text: str
    model: str


class Shown(NamedTuple):
    """`history` is the latest few versions, newest first, and may go past the version that is shown."""

    key: int
    version: int
    post: Post | None
    deleted: bool
    verdict: Verdict | None
    narrative: Narrative | None
    history: list[Version]


def read_shown(connection: Connection, key: int, version: int, verdict_key: int | None) -> Shown:
    state = connection.execute(select(posts).where(posts.c.key == key)).one()
    post = read_post(connection, key, version, state.reach, state.shares_revision)
    message = connection.scalar(select(messages.c.body).where(messages.c.event_key == verdict_key))
    verdict = msgspec.json.decode(message, type=Verdict) if message else None
    narrative = _narrative(connection, verdict_key)
    return Shown(key, version, post, bool(state.deleted_at), verdict, narrative, _history(connection, key))


def excerpts(connection: Connection, held: Collection[tuple[int, int]]) -> dict[tuple[int, int], str | None]:
    """How posts open, by the keys of a case and a post in it. None where the text is gone."""
    if not held:
        return {}
    head = select(func.substr(contents.c.body, 1, _HEAD)).where(
        contents.c.post_key == case_posts.c.post_key, contents.c.version == case_posts.c.version
    )
    query = select(case_posts.c.case_key, case_posts.c.post_key, head.scalar_subquery()).where(
        case_posts.c.case_key.in_({case_key for case_key, _ in held}),
        case_posts.c.post_key.in_({post_key for _, post_key in held}),
    )
    return {(case, post): text and _opening(text) for case, post, text in connection.execute(query)}


def _opening(head: str) -> str:
    return " — ".join(msgspec.json.decode(f'"{part}"') for part in _OPENING.findall(head))


def _narrative(connection: Connection, verdict_key: int | None) -> Narrative | None:
    query = select(*narratives.c["text", "model"]).where(narratives.c.event_key == verdict_key)
    row = connection.execute(query).first()
    return Narrative(*row) if row else None


def _history(connection: Connection, key: int) -> list[Version]:
    body = select(contents.c.body).where(contents.c.post_key == key, contents.c.version == versions.c.version)
    query = (
        select(versions.c.version, versions.c.received_at, body.scalar_subquery())
        .where(versions.c.post_key == key)
        .order_by(versions.c.version.desc())
        .limit(MOST_VERSIONS)
    )
    return [
        Version(number, at, restore(text, number, None, None) if text else None)
        for number, at, text in connection.execute(query)
    ]
