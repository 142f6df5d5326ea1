"""What posts were last found to be, and whether a recheck adds anything to it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.scoring.verdict import Match, Verdict
from fnd.store.statements import among
from fnd.store.tables import audit_events, messages, verdicts


class Last(NamedTuple):
    version: int
    event_key: int


class Finding(Struct, frozen=True):
    """The part of a verdict's message that the claims decide."""

    verdict: str
    matches: list[Match]


def read_finding(message: str) -> Finding:
    return msgspec.json.decode(message, type=Finding)


def last_verdicts(connection: Connection, post_keys: Collection[int]) -> dict[int, Last]:
    """By post key, the latest verdict on the highest version that has one."""
    version = select(verdicts.c.version).where(verdicts.c.event_key == audit_events.c.key)
    query = select(audit_events.c.post_key, version.scalar_subquery(), audit_events.c.key).where(
        among(connection, audit_events.c.post_key, post_keys), audit_events.c.type == "verdict"
    )
    return {
        post_key: Last(number, key) for post_key, number, key in sorted(map(tuple, connection.execute(query)))
    }


def unchanged(connection: Connection, rechecks: Mapping[int, tuple[int, Verdict]]) -> list[int]:
    """Of pairs of post key and verdict by inbox key, those that find what the post's last verdict found."""
    if not rechecks:
        return []
    last = last_verdicts(connection, {post_key for post_key, _ in rechecks.values()})
    keys = {each.event_key for each in last.values()}
    query = select(messages.c.event_key, messages.c.body).where(among(connection, messages.c.event_key, keys))
    found = {key: _gist(read_finding(body)) for key, body in connection.execute(query)}
    return [
        key
        for key, (post_key, verdict) in rechecks.items()
        if (before := last.get(post_key))
        and before.version == verdict.version
        and found.get(before.event_key) == _gist(verdict)
    ]


def _gist(finding: Finding | Verdict) -> tuple[str, set[Match]]:
    """Without the similarities, which shift a little with every import."""
    return finding.verdict, {msgspec.structs.replace(match, similarity=0.0) for match in finding.matches}
