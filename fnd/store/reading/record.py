"""One post's whole record."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, select

from fnd.store.audit.digests import RULING_DIGEST
from fnd.store.database import Database
from fnd.store.reading.review_record import appeals_of, decisions_of, reports_of
from fnd.store.statements import Values, among
from fnd.store.tables import (
    audit_events,
    contents,
    dead_letters,
    lookups,
    messages,
    narratives,
    posts,
    share_trees,
    verdicts,
    versions,
)

_PROVENANCE = (
    "cause",
    "bundle_id",
    "backend",
    "evidence_revision",
    "lookup_key",
    "received_at",
    "assessed_at",
)
_NUMBERS = ("version", "verdict", "risk", "confidence", "action", "base", "override", "signals", "flags")
_PRUNED = {"pruned": True}


def read_record(database: Database, post_id: str) -> Values | None:
    """The record in JSON's own types, or None for an id that never came."""
    id_hash = database.hash_id(post_id)
    with database.snapshot() as connection:
        post = connection.execute(select(posts).where(posts.c.id_hash == id_hash)).first()
        if post is None:
            return None
        record = _record(connection, post, post_id)
    plain: Values = msgspec.to_builtins(record)
    return plain


def _record(connection: Connection, post: Row[*tuple[Any, ...]], post_id: str) -> Values:
    history = _versions(connection, post.key)
    state = {
        "reach": post.reach,
        "shares": _shares(connection, post.key, post.shares_revision),
        "deleted": post.deleted_at is not None,
        "pruned": any("pruned" in version for version in history[-1:]),
        **({"erased": True} if post.erased_at else {}),
    }
    return {
        "post": {"id": post_id, **(history[-1] if history else {}), **state},
        "versions": history,
        "verdicts": list(read_verdicts(connection, audit_events.c.post_key == post.key).values()),
        "lookups": _lookups(connection, post.key),
        "decisions": decisions_of(connection, post.key),
        "appeals": appeals_of(connection, [post.key])[post.key],
        "reports": reports_of(connection, [post.key])[post.key],
        "audit": read_events(connection, [post.key])[post.key],
        "dead_letters": _dead_letters(connection, post.key),
    }


def _versions(connection: Connection, key: int) -> list[Values]:
    query = (
        select(versions.c.version, versions.c.received_at, contents.c.body)
        .outerjoin(contents, (contents.c.post_key == key) & (contents.c.version == versions.c.version))
        .where(versions.c.post_key == key)
        .order_by(versions.c.version)
    )
    return [
        {**(msgspec.json.decode(body) if body else _PRUNED), "version": version, "received_at": received_at}
        for version, received_at, body in connection.execute(query)
    ]


def _shares(connection: Connection, key: int, revision: int | None) -> object:
    query = select(share_trees.c.body).where(
        share_trees.c.post_key == key, share_trees.c.revision == revision
    )
    return msgspec.json.decode(connection.scalar(query) or "[]")


def read_verdicts(connection: Connection, events: ColumnElement[bool]) -> dict[int, Values]:
    """By event key, given a condition on `audit_events`."""
    query = (
        select(
            audit_events.c.key,
            messages.c.body,
            narratives.c.text,
            narratives.c.model,
            *audit_events.c["event_id", "sequence"],
            *verdicts.c[*_NUMBERS, *_PROVENANCE],
        )
        .select_from(audit_events)
        .join(verdicts, verdicts.c.event_key == audit_events.c.key)
        .outerjoin(messages, messages.c.event_key == audit_events.c.key)
        .outerjoin(narratives, narratives.c.event_key == audit_events.c.key)
        .where(events)
        .order_by(verdicts.c.version, audit_events.c.sequence)
    )
    return {row.key: _verdict(row._asdict()) for row in connection.execute(query)}


def _verdict(row: Values) -> Values:
    """As it was published; or, once that is pruned, what the skeleton holds."""
    del row["key"]
    body, narrative, model = row.pop("body"), row.pop("text"), row.pop("model")
    if body is None:
        return row | _PRUNED
    published: Values = msgspec.json.decode(body)
    narrated = {"narrative": narrative, "narrative_model": model} if narrative else {}
    return published | {name: row[name] for name in _PROVENANCE} | narrated


def _lookups(connection: Connection, key: int) -> list[Values]:
    query = select(lookups).where(lookups.c.post_key == key).order_by(lookups.c.version)
    return [
        {
            "lookup_key": row.key,
            "version": row.version,
            "query": row.query,
            "at": row.at,
            "unanswered": row.unanswered.split(),
            **msgspec.json.decode(row.body),
        }
        for row in connection.execute(query)
    ]


def read_events(connection: Connection, keys: Collection[int]) -> defaultdict[int, list[Values]]:
    """By post key, in order."""
    columns = audit_events.c["post_key", "event_id", "sequence", "type", "actor", "at", "detail"]
    query = select(*columns).where(among(connection, columns[0], keys)).order_by(columns[0], columns[2])
    events: defaultdict[int, list[Values]] = defaultdict(list)
    for row in connection.execute(query):
        event = row._asdict() | {"detail": read_detail(row.detail)}
        del event["post_key"]
        events[row.post_key].append(event)
    return events


def read_detail(detail: str) -> Values:
    """Less a ruling's digest, which only `fnd audit verify` has a use for."""
    values: Values = msgspec.json.decode(detail)
    values.pop(RULING_DIGEST, None)
    return values


def _dead_letters(connection: Connection, key: int) -> list[Values]:
    query = select(*dead_letters.c["version", "cause", "at"]).where(dead_letters.c.post_key == key)
    return [row._asdict() for row in connection.execute(query.order_by(dead_letters.c.key))]
