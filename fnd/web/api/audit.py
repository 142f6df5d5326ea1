"""Reading the record: search, a decision's file, the period report and statements of reasons."""

from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from fnd.review.audit import dossier, period_report, search, statements
from fnd.scoring.policy import load_policy
from fnd.web.access import GuardedRoute
from fnd.web.api.parameters import Auditor, Cursor, Limit
from fnd.web.contract import JSON, answers, reply
from fnd.web.parameters import STATEMENT_FORMATS, Key, StatementFormat
from fnd.web.state import TheDatabase, TheSettings

router = APIRouter(route_class=GuardedRoute, tags=["Audit"])

FirstDay = Annotated[date | None, Query(alias="from", description="In UTC. By default, 30 days in all.")]
LastDay = Annotated[date | None, Query(alias="to", description="Included. By default, today.")]


class DecisionRecord(Struct):
    """Each of `posts` has the post as decided, and its verdict, ruling, reports, appeals and events."""

    exported_at: datetime
    decision: dict[str, Any]
    case: dict[str, Any] | None
    finding: dict[str, Any] | None
    posts: list[dict[str, Any]]


@router.get("/audit")
@answers(search.Page)
def search_audit(
    _: Auditor,
    database: TheDatabase,
    post: str | None = None,
    author: str | None = None,
    moderator: str | None = None,
    type: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Response:
    """Search the audit events. The newest come first."""
    filters = search.Filters(
        post=post, author=author, moderator=moderator, type=type, since=since, until=until
    )
    return reply(search.search_audit(database, filters, cursor, limit))


@router.get("/decisions/{id}")
@answers(DecisionRecord, fails=[404])
def get_decision(_: Auditor, id: Key, database: TheDatabase) -> Response:
    """Read a decision's full record."""
    return StreamingResponse(dossier.decision_record(database, id), media_type=JSON)


@router.get("/report")
@answers(period_report.Report)
def get_report(_: Auditor, database: TheDatabase, first: FirstDay = None, last: LastDay = None) -> Response:
    """Read a period's figures."""
    return reply(period_report.report(database, first, last))


@router.get("/statements")
@answers(str, media=[media for media, _ in STATEMENT_FORMATS.values()])
def export_statements(
    _: Auditor,
    database: TheDatabase,
    settings: TheSettings,
    first: FirstDay = None,
    last: LastDay = None,
    format: StatementFormat = "jsonl",
) -> Response:
    """Export a period's statements of reasons. They are streamed, one a line."""
    media, write = STATEMENT_FORMATS[format]
    found = statements.statements(database, load_policy(settings.policy).statements, first, last)
    return StreamingResponse(write(found), media_type=media)
