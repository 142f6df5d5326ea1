"""One decision's full record, as a JSON file that is written a few posts at a time."""

from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection, select, tuple_

from fnd.errors import NotFoundError
from fnd.store.database import Database
from fnd.store.evidence_tables import claims
from fnd.store.reading.record import read_events, read_verdicts
from fnd.store.reading.review_record import appeals_of, reports_of, select_decisions, select_rulings
from fnd.store.statements import Values, among
from fnd.store.tables import audit_events, contents
from fnd.store.tables.cases import cases
from fnd.store.tables.decisions import decisions, rulings

_PAGE = 200


def decision_record(database: Database, decision_key: int) -> Iterator[bytes]:
    """The parts of one JSON object. NotFoundError is raised by this call, before any part is asked for."""
    with database.snapshot() as connection:
        query = select_decisions().where(decisions.c.key == decision_key)
        if not 0 < decision_key < 2**63 or (decision := connection.execute(query).first()) is None:
            raise NotFoundError(f"no decision has the id {decision_key}")
        head = {
            "exported_at": datetime.now(UTC),
            "decision": decision._asdict(),
            "case": _case(connection, decision.case_id),
            "finding": _finding(connection, decision.claim_id),
        }
    return _parts(database, decision_key, head)


def _case(connection: Connection, key: int | None) -> Values | None:
    columns = cases.c["kind", "origin", "opened_at", "size", "risk", "reach", "escalated", "precedent"]
    row = connection.execute(select(cases.c.key.label("id"), *columns).where(cases.c.key == key)).first()
    return row._asdict() if row else None


def _finding(connection: Connection, claim_id: str | None) -> Values | None:
    query = select(claims).where(claims.c.id == claim_id).order_by(claims.c.added.desc()).limit(1)
    row = connection.execute(query).first()
    return {**msgspec.json.decode(row.body), "retracted": row.ended is not None} if row else None


def _parts(database: Database, decision_key: int, head: Values) -> Iterator[bytes]:
    """No transaction is open between parts, so a slow download holds nothing up."""
    yield msgspec.json.encode(head)[:-1] + b',"posts":['
    after, separator = (0, 0), b"\n"
    while True:
        with database.snapshot() as connection:
            page = _posts(connection, decision_key, after)
        if not page:
            break
        yield separator + b",\n".join(map(msgspec.json.encode, page.values()))
        after, separator = max(page), b",\n"
    yield b"\n]}\n"


def _posts(
    connection: Connection, decision_key: int, after: tuple[int, int]
) -> dict[tuple[int, int], Values]:
    order = rulings.c["post_key", "event_key"]
    body = select(contents.c.body).where(
        contents.c.post_key == rulings.c.post_key, contents.c.version == rulings.c.version
    )
    query = select_rulings().add_columns(*order, rulings.c.verdict_key, body.scalar_subquery().label("body"))
    query = query.where(rulings.c.decision_key == decision_key, tuple_(*order) > after)
    rows = [row._asdict() for row in connection.execute(query.order_by(*order).limit(_PAGE))]
    keys = {row["post_key"] for row in rows}
    shown = {row["verdict_key"] for row in rows} - {None}
    verdicts = read_verdicts(connection, among(connection, audit_events.c.key, shown))
    appeals, reports = appeals_of(connection, keys), reports_of(connection, keys)
    events, page = read_events(connection, keys), {}
    for ruling in rows:
        key, event_key, content = ruling.pop("post_key"), ruling.pop("event_key"), ruling.pop("body")
        page[key, event_key] = {
            "post": content and msgspec.Raw(content),
            "verdict": verdicts.get(ruling.pop("verdict_key")),
            "ruling": ruling,
            "reports": reports[key],
            "appeals": appeals[key],
            "audit": events[key],
        }
    return page
