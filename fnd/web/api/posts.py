"""One post: its record, and what users and its author say about it."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from fnd.errors import NotFoundError
from fnd.review import reports
from fnd.review.deciding import appeals
from fnd.review.notices.links import notice_url
from fnd.review.notices.notice import token_for
from fnd.review.post_locks import NO_POST
from fnd.store.reading.record import read_record
from fnd.web.access import GuardedRoute
from fnd.web.api.parameters import AnyUser, PostId, Service
from fnd.web.contract import TheBody, answers, reply
from fnd.web.state import TheDatabase, TheSettings

router = APIRouter(route_class=GuardedRoute, tags=["Posts"])


class Record(Struct):
    """What `fnd show` prints."""

    post: dict[str, Any]
    versions: list[dict[str, Any]]
    verdicts: list[dict[str, Any]]
    lookups: list[dict[str, Any]]
    decisions: list[dict[str, Any]]
    appeals: list[dict[str, Any]]
    reports: list[dict[str, Any]]
    audit: list[dict[str, Any]]
    dead_letters: list[dict[str, Any]]


class Reason(Struct):
    reason: str


class NoticeLink(Struct):
    """Whoever has the link can read the notice and appeal, so give it to the author alone."""

    url: str


# The only GET under /posts/, and the others all end in a word: so no id can be taken for another route.
@router.get("/posts/{id:text}")
@answers(Record, fails=[404])
def get_post(_: AnyUser, id: PostId, database: TheDatabase) -> Response:
    """Read a post's whole record."""
    if (record := read_record(database, id)) is None:
        raise NotFoundError(NO_POST)
    return reply(record)


@router.post("/posts/{id:text}/reports")
@answers(reports.Reported, 201, body=Reason, fails=[404, 409])
def report_post(
    user: Service, id: PostId, body: Annotated[Reason, TheBody], database: TheDatabase
) -> Response:
    """Pass on a user's report."""
    return reply(reports.report(database, id, body.reason, user.name), 201)


@router.post("/posts/{id:text}/appeals")
@answers(appeals.Appealed, 201, body=Reason, fails=[404, 409])
def appeal_post(
    user: Service, id: PostId, body: Annotated[Reason, TheBody], database: TheDatabase, settings: TheSettings
) -> Response:
    """Pass on the author's appeal."""
    return reply(appeals.open_appeal(database, settings, id, body.reason, user.name), 201)


@router.post("/posts/{id:text}/notice")
@answers(NoticeLink, fails=[404, 409])
def notice_link(
    _: Service, id: PostId, request: Request, database: TheDatabase, settings: TheSettings
) -> Response:
    """Get the signed link to the author's notice. It is the same each time."""
    url = notice_url(settings, token_for(database, id))
    return reply(NoticeLink(url if settings.public_url else str(request.base_url).rstrip("/") + url))
