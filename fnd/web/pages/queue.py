"""The list of open cases, and taking the next."""

from typing import Annotated

from fastapi import Query, Request, Response

from fnd.review import queue
from fnd.review.users.accounts import User
from fnd.review.views.decision import just_decided
from fnd.review.views.queue import Filters, Holding, list_cases
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web.pages.rendering import new_router, redirect, render
from fnd.web.pages.roles import Moderator, Staff, moderates
from fnd.web.parameters import OptionalKey, Origin
from fnd.web.state import TheDatabase, TheSettings

router = new_router()


@router.get("/queue")
def show_queue(
    request: Request,
    user: Staff,
    database: TheDatabase,
    origin: Origin = "",
    holding: Holding = "",
    risk: Annotated[float, Query(ge=0, le=1)] = 0,
    priority: Annotated[float, Query(allow_inf_nan=False)] = 0,
    key: OptionalKey = None,
    decided: OptionalKey = None,
) -> Response:
    filters = Filters(origin, holding, risk)
    return render(
        request,
        "queue.html",
        page=list_cases(database, user.name, filters, (priority, key) if key else None),
        paged=key is not None,
        filters=filters,
        moderates=moderates(user),
        decided=just_decided(database, decided, user.name),
    )


@router.post("/queue/next")
def take_next(user: Moderator, database: TheDatabase, settings: TheSettings) -> Response:
    return to_next_case(database, settings, user)


def to_next_case(database: Database, settings: Settings, user: User, **news: object) -> Response:
    """Leases the next case and goes there, or else to the queue. `news` says what was just done."""
    if lease := queue.next_case(database, settings, user.name, user.is_admin):
        return redirect(f"/cases/{lease.id}", **news)
    return redirect("/queue", **news or {"done": "nothing"})
