"""The queue: reading cases, leasing them, and deciding them."""

import math
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from sqlalchemy import Row

from fnd.errors import InputError
from fnd.review import queue
from fnd.review.deciding import decisions
from fnd.review.deciding.findings import Finding
from fnd.review.views.case import read_case
from fnd.review.views.case_posts import CasePosts, posts_of
from fnd.review.views.queue import Filters, Holding, list_cases
from fnd.web.access import GuardedRoute
from fnd.web.api.parameters import BAD_CURSOR, Cursor, Limit, Moderator, Staff, key_after
from fnd.web.contract import TheBody, answers, reply
from fnd.web.parameters import Key, Origin
from fnd.web.state import TheDatabase, TheSettings, wake

router = APIRouter(route_class=GuardedRoute, tags=["Cases"])


class Case(Struct):
    """`precedent` is the id of a decision on posts that say the same."""

    id: int
    kind: str
    origin: str
    state: str
    opened_at: datetime
    size: int
    risk: float
    reach: int
    growth: float
    priority: float
    escalated: bool
    leased_to: str | None
    precedent: int | None
    decision_id: int | None


class Cases(Struct):
    cases: list[Case]
    next: str | None


class CaseDetail(Case):
    """`appeal_reason` is what the author wrote."""

    reports: int
    appeal_reason: str | None


class Decision(Struct):
    action: Literal["allow", "label", "demote", "remove"]
    reason: str
    finding: Finding | None = None


class Remark(Struct):
    reason: str | None = None


@router.get("/cases", name="list_cases")
@answers(Cases)
def list_open_cases(
    user: Staff,
    database: TheDatabase,
    origin: Origin = "",
    holding: Holding = "",
    cursor: Cursor = None,
) -> Response:
    """List open cases. The most urgent come first, 25 a page."""
    filters = Filters(origin=origin, holding=holding)
    page = list_cases(database, user.name, filters, _place(cursor) if cursor else None)
    following = f"{page.after[0]!r}_{page.after[1]}".replace("+", "") if page.after else None
    return reply(Cases([Case(**_facts(each.case)) for each in page.cases], following))


@router.post("/cases/next")
@answers(queue.Lease, others={204: None})
def next_case(user: Moderator, database: TheDatabase, settings: TheSettings) -> Response:
    """Lease the most urgent case that you may take. If you hold one already, you get that one."""
    lease = queue.next_case(database, settings, user.name, user.is_admin)
    return reply(lease) if lease else Response(status_code=204)


@router.get("/cases/{id}")
@answers(CaseDetail, fails=[404])
def get_case(_: Staff, id: Key, database: TheDatabase) -> Response:
    """Read a case, in any state."""
    view = read_case(database, id)
    reason = view.appeal.reason if view.appeal else None
    return reply(CaseDetail(**_facts(view.case), reports=view.report_count, appeal_reason=reason))


@router.get("/cases/{id}/posts")
@answers(CasePosts, fails=[404])
def list_case_posts(
    _: Staff, id: Key, database: TheDatabase, cursor: Cursor = None, limit: Limit = 100
) -> Response:
    """List a case's posts."""
    return reply(posts_of(database, id, key_after(cursor), limit))


@router.post("/cases/{id}/take")
@answers(queue.Lease, fails=[403, 404, 409])
def take_case(user: Moderator, id: Key, database: TheDatabase, settings: TheSettings) -> Response:
    """Lease this case, or renew your lease of it."""
    return reply(queue.take(database, settings, id, user.name, user.is_admin))


@router.post("/cases/{id}/decision")
@answers(decisions.Decided, body=Decision, fails=[403, 404, 409])
def decide_case(
    user: Moderator,
    id: Key,
    body: Annotated[Decision, TheBody],
    request: Request,
    database: TheDatabase,
    settings: TheSettings,
) -> Response:
    """Decide a case that you hold. A finding joins the fact-checked claims.

    On an appeal, another action than the first overturns.
    """
    decided = decisions.decide(
        database, settings, id, user.name, user.is_admin, body.action, body.reason, body.finding
    )
    wake(request)
    return reply(decided)


@router.post("/cases/{id}/skip")
@answers(None, 204, fails=[403, 404, 409])
def skip_case(user: Moderator, id: Key, database: TheDatabase, settings: TheSettings) -> Response:
    """Give a case back to the other moderators."""
    queue.skip(database, settings, id, user.name, user.is_admin)
    return Response(status_code=204)


@router.post("/cases/{id}/escalate")
@answers(None, 204, body=Remark, body_required=False, fails=[403, 404, 409])
def escalate_case(
    user: Moderator, id: Key, body: Annotated[Remark, TheBody], database: TheDatabase, settings: TheSettings
) -> Response:
    """Pass a case to the admins."""
    queue.escalate(database, settings, id, user.name, user.is_admin, body.reason)
    return Response(status_code=204)


@router.post("/decisions/{id}/undo")
@answers(decisions.Decided, body=Remark, body_required=False, fails=[403, 404, 409])
def undo_decision(
    user: Moderator,
    id: Key,
    body: Annotated[Remark, TheBody],
    request: Request,
    database: TheDatabase,
    settings: TheSettings,
) -> Response:
    """Reverse a decision on all of its posts. Only an admin can undo another's."""
    undone = decisions.undo(database, settings, id, user.name, user.is_admin, body.reason)
    wake(request)
    return reply(undone)


def _facts(case: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    row = case._asdict()
    row |= {
        "id": case.key,
        "decision_id": case.decision_key,
        "leased_to": case.leased_to if case.leased else None,
    }
    return {name: row[name] for name in Case.__struct_fields__}


def _place(cursor: str) -> tuple[float, int]:
    priority, _, key = cursor.partition("_")
    try:
        if math.isfinite(float(priority)):
            return float(priority), key_after(key)
    except ValueError:
        pass
    raise InputError(BAD_CURSOR)
