"""Running the system: its status, dead letters, erasure and the enforcement switch."""

from datetime import datetime
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from msgspec import UNSET, Struct, UnsetType

from fnd.review.enforcement import limits
from fnd.review.erasure import erasing
from fnd.store.intake import redelivery
from fnd.store.intake.dead_letters import describe, read_dead_letters
from fnd.store.reading.status import read_status
from fnd.web.access import GuardedRoute
from fnd.web.api.parameters import Admin, AnyUser, Cursor, Limit, Staff, key_after
from fnd.web.contract import TheBody, answers, reply
from fnd.web.parameters import Key
from fnd.web.state import TheDatabase, TheSettings, wake

router = APIRouter(route_class=GuardedRoute, tags=["Operations"])


class DeadLetter(Struct):
    """A `message` could not be read, and has its place in a stream. A `post` could not be assessed."""

    key: int
    at: datetime
    cause: str
    kind: Literal["message", "post"]
    id: str | UnsetType | None = UNSET
    version: int | UnsetType | None = UNSET
    stream: str | UnsetType | None = UNSET
    position: int | UnsetType | None = UNSET


class DeadLetters(Struct):
    dead_letters: list[DeadLetter]
    next: str | None


class Erasure(Struct, forbid_unknown_fields=True):
    """Give exactly one."""

    post_id: str | None = None
    author_id: str | None = None


class Switch(Struct):
    on: bool


@router.get("/status")
@answers(dict[str, Any])
def get_status(_: AnyUser, database: TheDatabase) -> Response:
    """Read what `fnd status` prints."""
    return reply(read_status(database))


@router.get("/dead-letters")
@answers(DeadLetters)
def list_dead_letters(_: Admin, database: TheDatabase, cursor: Cursor = None, limit: Limit = 100) -> Response:
    """List dead letters. The oldest come first."""
    stored = islice(read_dead_letters(database, after=key_after(cursor)), limit + 1)
    letters = [DeadLetter(**describe(database, each, with_raw=False)) for each in stored]
    return reply(DeadLetters(letters[:limit], str(letters[limit - 1].key) if len(letters) > limit else None))


@router.post("/dead-letters/{id}/replay")
@answers(dict[str, int | str], fails=[404, 409])
def replay_dead_letter(
    _: Admin, id: Key, request: Request, database: TheDatabase, settings: TheSettings
) -> Response:
    """Try a dead letter again. The reply counts outcomes, and has a `cause` if it is still refused."""
    outcome = redelivery.replay_by_key(database, settings, id)
    wake(request)
    return reply(outcome)


@router.post("/erasures")
@answers(erasing.Erased, body=Erasure)
def erase(user: Admin, body: Annotated[Erasure, TheBody], database: TheDatabase) -> Response:
    """Erase a post, or all of an author's. It cannot be undone."""
    return reply(erasing.erase(database, post_id=body.post_id, author_id=body.author_id, actor=user.name))


@router.get("/enforcement")
@answers(limits.State)
def get_enforcement(_: Staff, database: TheDatabase) -> Response:
    """Read whether automatic enforcement is on."""
    return reply(limits.state(database))


@router.put("/enforcement")
@answers(limits.State, body=Switch)
def switch_enforcement(user: Admin, body: Annotated[Switch, TheBody], database: TheDatabase) -> Response:
    """Stop or resume automatic enforcement. Scoring goes on."""
    return reply(limits.switch(database, body.on, user.name))
