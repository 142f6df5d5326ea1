"""Searching the record, and one post's whole record."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel

from fnd.errors import InputError, NotFoundError
from fnd.review.audit.search import Filters, event_types, search_audit
from fnd.review.post_locks import NO_POST
from fnd.store.reading.record import read_record
from fnd.web.pages.rendering import new_router, render
from fnd.web.pages.roles import auditors, staff
from fnd.web.state import TheDatabase

router = new_router()


class Search(BaseModel):
    """As a form sends it, with blanks for what is not given."""

    post: str = ""
    author: str = ""
    moderator: str = ""
    type: str = ""
    since: str = ""
    until: str = ""
    cursor: str = ""

    def filters(self) -> Filters:
        named = {name: getattr(self, name) or None for name in ("post", "author", "moderator", "type")}
        return Filters(**named, since=_time(self.since), until=_time(self.until))


@router.get("/audit", dependencies=[Depends(auditors)])
def search(request: Request, database: TheDatabase, asked: Annotated[Search, Query()]) -> Response:
    with database.snapshot() as connection:
        types = list(event_types(connection))
    try:
        page = search_audit(database, asked.filters(), asked.cursor or None)
    except InputError as error:
        return render(request, "audit.html", error, asked=asked, types=types)
    return render(request, "audit.html", asked=asked, types=types, page=page)


@router.get("/audit/post", dependencies=[Depends(staff)])
def show_post(
    request: Request, database: TheDatabase, post_id: Annotated[str, Query(alias="id")]
) -> Response:
    """The id is a parameter, since a browser would take `..` out of a path."""
    if (record := read_record(database, post_id)) is None:
        raise NotFoundError(NO_POST)
    return render(request, "record.html", record=record)


def _time(typed: str) -> datetime | None:
    try:
        return datetime.fromisoformat(typed) if typed else None
    except ValueError:
        raise InputError("write a date as 2027-01-31, and a time as 2027-01-31T14:30") from None
