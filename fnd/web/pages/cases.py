"""The case page, and what its holder can do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, Query, Request, Response
from pydantic import BaseModel

from fnd.errors import FndError
from fnd.review import queue
from fnd.review.deciding import decisions
from fnd.review.deciding.findings import Finding
from fnd.review.deciding.rulings import ACTIONS
from fnd.review.users.accounts import User
from fnd.review.views.case import CaseView, read_case
from fnd.review.views.decision import just_decided
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web.pages.forms import REFUSALS, Lines
from fnd.web.pages.queue import to_next_case
from fnd.web.pages.rendering import new_router, redirect, render
from fnd.web.pages.roles import Moderator, Staff, moderates
from fnd.web.parameters import Key, OptionalKey
from fnd.web.state import TheDatabase, TheSettings, database_of, settings_of, wake

router = new_router()

_RATINGS = {rating: rating.capitalize() for rating in ("false", "misleading", "true", "satire")}
# A browser runs a background tab's timers about once a minute, and a call may be lost.
_RENEWALS_A_LEASE = 4


class Draft(BaseModel):
    """The decision form. Nothing is refused here, so that a refusal can hand all of it back."""

    action: str = ""
    reason: Lines = ""
    claim: str = ""
    rating: str = "false"


@dataclass
class _Desk:
    """A moderator's request about one case."""

    request: Request
    user: Moderator
    key: Key

    @property
    def call(self) -> tuple[Database, Settings, int, str, bool]:
        """What the queue's functions take first."""
        return (
            database_of(self.request),
            settings_of(self.request),
            self.key,
            self.user.name,
            self.user.is_admin,
        )

    def attempt(self, draft: Draft, act: Callable[[], Response]) -> Response:
        try:
            return act()
        except REFUSALS as error:
            return _page(
                self.request, self.user, read_case(database_of(self.request), self.key), draft, error
            )

    def move_on(self, **news: object) -> Response:
        return to_next_case(database_of(self.request), settings_of(self.request), self.user, **news)


Desk = Annotated[_Desk, Depends()]
Sent = Annotated[Draft, Form()]


@router.get("/cases/{key}")
def show_case(
    request: Request,
    user: Staff,
    database: TheDatabase,
    key: Key,
    post: OptionalKey = None,
    page: Annotated[int, Query(ge=1, le=10**9)] = 1,
    decided: OptionalKey = None,
) -> Response:
    view = read_case(database, key, post, page)
    return _page(request, user, view, Draft(), page=page, decided=just_decided(database, decided, user.name))


@router.post("/cases/{key}/take")
def take(desk: Desk, draft: Sent) -> Response:
    def act() -> Response:
        queue.take(*desk.call)
        if not draft.reason:
            return redirect(f"/cases/{desk.key}")
        return _page(desk.request, desk.user, read_case(database_of(desk.request), desk.key), draft)

    return desk.attempt(draft, act)


@router.post("/cases/{key}/renew")
def renew(user: Moderator, database: TheDatabase, settings: TheSettings, key: Key) -> Response:
    queue.renew(database, settings, key, user.name, user.is_admin)
    return Response(status_code=204)


@router.post("/cases/{key}/decision")
def decide(desk: Desk, draft: Sent) -> Response:
    def act() -> Response:
        finding = Finding(draft.claim, draft.rating) if draft.claim.strip() else None
        decided = decisions.decide(*desk.call, draft.action, draft.reason, finding)
        wake(desk.request)
        return desk.move_on(decided=decided.id)

    return desk.attempt(draft, act)


@router.post("/cases/{key}/skip")
def skip(desk: Desk, draft: Sent) -> Response:
    def act() -> Response:
        queue.skip(*desk.call)
        return desk.move_on(done="skipped")

    return desk.attempt(draft, act)


@router.post("/cases/{key}/escalate")
def escalate(desk: Desk, draft: Sent) -> Response:
    def act() -> Response:
        queue.escalate(*desk.call, draft.reason)
        return desk.move_on(done="escalated")

    return desk.attempt(draft, act)


def _page(
    request: Request,
    user: User,
    view: CaseView,
    draft: Draft,
    error: FndError | None = None,
    page: int = 1,
    decided: object = None,
) -> Response:
    case, may_act = view.case, view.case.state == "open" and moderates(user)
    return render(
        request,
        "case.html",
        error,
        view=view,
        draft=draft,
        page=page,
        decided=decided,
        holding=may_act and case.leased and case.leased_to == user.name,
        may_take=may_act and not case.leased and (user.is_admin or not case.escalated),
        actions=ACTIONS,
        ratings=_RATINGS,
        renew_seconds=settings_of(request).case_lease_seconds / _RENEWALS_A_LEASE,
    )
