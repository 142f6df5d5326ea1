"""What people did about posts: decisions, appeals and reports, as the record shows them."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, select

from fnd.store.statements import Values, among
from fnd.store.tables import audit_events
from fnd.store.tables.cases import reports
from fnd.store.tables.decisions import appeals, decision_reasons, decisions, rulings, standings

_Query = Select[*tuple[Any, ...]]


def select_decisions() -> _Query:
    undos = decisions.alias()
    undone_by = select(undos.c.key).where(undos.c.undoes == decisions.c.key).scalar_subquery()
    return select(
        decisions.c.key.label("id"),
        decisions.c.case_key.label("case_id"),
        *decisions.c["kind", "action", "actor", "at", "leased_at", "undoes"],
        undone_by.label("undone_by"),
        *decision_reasons.c["reason", "claim_id"],
    ).outerjoin_from(decisions, decision_reasons, decision_reasons.c.decision_key == decisions.c.key)


def select_rulings() -> _Query:
    standing = select(standings.c.ruling_key).where(standings.c.post_key == rulings.c.post_key)
    return select(
        *audit_events.c["event_id", "sequence"],
        *rulings.c["version", "action", "previous_action", "automatic", "at"],
        standing.where(standings.c.ruling_key == rulings.c.event_key).exists().label("standing"),
    ).join_from(rulings, audit_events, audit_events.c.key == rulings.c.event_key)


def decisions_of(connection: Connection, post_key: int) -> list[Values]:
    """Oldest first, each with the action and time of its ruling on this post."""
    query = select_rulings().add_columns(rulings.c.decision_key.label("id"))
    ruled = connection.execute(query.where(rulings.c.post_key == post_key).order_by(rulings.c.event_key))
    effects = [row._asdict() for row in ruled]
    if not effects:
        return []
    query = select_decisions().where(among(connection, decisions.c.key, {each["id"] for each in effects}))
    decided = {row.id: row._asdict() for row in connection.execute(query)}
    return [decided.get(effect["id"], {}) | effect for effect in effects]


def appeals_of(connection: Connection, post_keys: Collection[int]) -> defaultdict[int, list[Values]]:
    decision = select(rulings.c.decision_key).where(rulings.c.event_key == appeals.c.ruling_key)
    query = select(
        appeals.c.key.label("id"),
        appeals.c.case_key.label("case_id"),
        decision.scalar_subquery().label("decision_id"),
        *appeals.c["post_key", "state", "reason", "opened_at", "closed_at"],
    )
    return _by_post(connection, query.where(among(connection, appeals.c.post_key, post_keys)), "opened_at")


def reports_of(connection: Connection, post_keys: Collection[int]) -> defaultdict[int, list[Values]]:
    query = select(reports.c.case_key.label("case_id"), *reports.c["post_key", "reason", "at"])
    return _by_post(connection, query.where(among(connection, reports.c.post_key, post_keys)), "at")


def _by_post(connection: Connection, query: _Query, order: str) -> defaultdict[int, list[Values]]:
    found = defaultdict(list)
    for values in sorted((row._asdict() for row in connection.execute(query)), key=lambda row: row[order]):
        found[values.pop("post_key")].append(values)
    return found
