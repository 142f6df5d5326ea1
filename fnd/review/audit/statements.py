"""Statements of reasons for the EU's DSA Transparency Database. They hold nothing that names a person."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Column, ColumnElement, Label, Row, Select, func, select, tuple_

from fnd.review.audit.period import Period, period
from fnd.scoring.statement_terms import StatementTerms
from fnd.scoring.verdict import FLAGGED
from fnd.store.database import Database
from fnd.store.statements import Values
from fnd.store.tables import audit_events, contents, verdicts, versions
from fnd.store.tables.cases import cases, reports
from fnd.store.tables.decisions import decisions, rulings

FIELDS = (
    *("puid", "decision_visibility", "decision_ground", "decision_ground_reference_url"),
    *("incompatible_content_ground", "incompatible_content_explanation", "content_type", "category"),
    *("category_specification", "territorial_scope", "content_date", "application_date", "decision_facts"),
    *("source_type", "automated_detection", "automated_decision"),
)
_VISIBILITY = {"label": "LABELLED", "demote": "DEMOTED", "remove": "REMOVED"}
_EARLIEST_CONTENT = date(2000, 1, 1)
_REVISITS = ("appeal", "undo")
_PAGE = 500
_FORMULA_STARTS = ("=", "+", "-", "@")

_Row = Row[*tuple[Any, ...]]


class _Dated(Struct):
    published_at: datetime | None = None


def statements(
    database: Database, terms: StatementTerms, first: date | None = None, last: date | None = None
) -> Iterator[Values]:
    """One for each restriction imposed in those days, oldest first. A bad period is refused at once."""
    return (_statement(row, terms) for row in _restrictions(database, period(first, last)))


def as_json_lines(found: Iterable[Values]) -> Iterator[bytes]:
    return (msgspec.json.encode(statement) + b"\n" for statement in found)


def as_csv(found: Iterable[Values]) -> Iterator[bytes]:
    """A line at a time, the header first."""
    for cells in chain([FIELDS], ([_cell(each.get(name, "")) for name in FIELDS] for each in found)):
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
        yield line.getvalue().encode()


def _cell(value: str | list[str]) -> str:
    text = value if isinstance(value, str) else ",".join(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _restrictions(database: Database, days: Period) -> Iterator[_Row]:
    """No transaction is open while the caller has a row."""
    order = rulings.c["at", "event_key"]
    query = _facts().where(rulings.c.action != "allow").order_by(*order).limit(_PAGE)
    page = query.where(days.covers(rulings.c.at))
    while True:
        with database.snapshot() as connection:
            rows = connection.execute(page).all()
        # An appeal or undo that leaves the action as it was imposes nothing.
        yield from (row for row in rows if row.action != row.previous_action or row.kind not in _REVISITS)
        if len(rows) < _PAGE:
            return
        last = rows[-1]
        page = query.where(days.covers(rulings.c.at), tuple_(*order) > (last.at, last.event_key))


def _facts() -> Select[*tuple[Any, ...]]:
    """Subqueries, unlike joins, stay index look-ups however many rulings the planner expects."""

    def one(column: Column[Any], **same: ColumnElement[Any]) -> Label[Any]:
        return select(column).filter_by(**same).correlate(rulings).scalar_subquery().label(column.name)

    version = {"post_key": rulings.c.post_key, "version": rulings.c.version}
    case_key = one(decisions.c.case_key, key=rulings.c.decision_key)
    earlier = func.count().filter(reports.c.event_key < rulings.c.event_key)
    reported = select(earlier).where(reports.c.post_key == rulings.c.post_key).correlate(rulings)
    return select(
        *rulings.c["event_key", "at", "action", "previous_action", "automatic"],
        one(audit_events.c.event_id, key=rulings.c.event_key),
        one(decisions.c.kind, key=rulings.c.decision_key),
        one(cases.c.origin, key=case_key),
        one(cases.c.size, key=case_key),
        one(verdicts.c.verdict, event_key=rulings.c.verdict_key),
        one(versions.c.received_at, **version),
        one(contents.c.body, **version),
        reported.scalar_subquery().label("reports"),
    )


def _statement(row: _Row, terms: StatementTerms) -> Values:
    detected = was_detected(row)
    notified = not detected and row.reports > 0
    automation, how = _automation(row)
    reference = {"decision_ground_reference_url": terms.reference_url} if terms.reference_url else {}
    return {
        "puid": row.event_id,
        "decision_visibility": [f"DECISION_VISIBILITY_CONTENT_{_VISIBILITY[row.action]}"],
        "decision_ground": "DECISION_GROUND_INCOMPATIBLE_CONTENT",
        **reference,
        "incompatible_content_ground": terms.ground,
        "incompatible_content_explanation": terms.ground_explanation,
        "content_type": ["CONTENT_TYPE_TEXT"],
        "category": terms.category,
        "category_specification": ["KEYWORD_MISINFORMATION_DISINFORMATION"],
        "territorial_scope": list(terms.territorial_scope),
        "content_date": _content_date(row).isoformat(),
        "application_date": row.at.date().isoformat(),
        "decision_facts": f"{_how_found(row, detected, notified)} {how}",
        "source_type": "SOURCE_TYPE_OTHER_NOTIFICATION" if notified else "SOURCE_VOLUNTARY",
        "automated_detection": "Yes" if detected else "No",
        "automated_decision": f"AUTOMATED_DECISION_{automation}",
    }


def was_detected(row: _Row) -> bool:
    """Whether software, and not a user or chance, brought the post up."""
    if row.automatic or row.origin == "flagged":
        return True
    return row.origin not in ("report", "sample") and row.verdict in FLAGGED


def _how_found(row: _Row, detected: bool, notified: bool) -> str:
    if detected:
        return "Software identified the content as possible misinformation."
    if notified:
        return "A user reported the content."
    if row.origin == "sample":
        return "The content was drawn at random for review."
    return "The content came up in the platform's own review."


def _automation(row: _Row) -> tuple[str, str]:
    if row.kind == "policy":
        return "FULLY", "The platform's policy restricted it automatically, without review by a person."
    if row.automatic:
        return "FULLY", "It was restricted automatically, as an exact copy of what a moderator had judged."
    if row.kind == "undo":
        return "NOT_AUTOMATED", "A person withdrew a later decision, which restored this restriction."
    if row.kind == "appeal":
        return "NOT_AUTOMATED", "A moderator decided on this restriction after an appeal."
    if (row.size or 0) > 1:
        return "PARTIALLY", "A moderator judged it together with posts that software found to say the same."
    return "NOT_AUTOMATED", "A moderator reviewed it and decided on the restriction."


def _content_date(row: _Row) -> date:
    """The day of publication if that is known and possible, or else the day of receipt."""
    published = msgspec.json.decode(row.body or "{}", type=_Dated).published_at
    received: date = (row.received_at or row.at).date()
    return published.date() if published and _EARLIEST_CONTENT <= published.date() <= received else received
