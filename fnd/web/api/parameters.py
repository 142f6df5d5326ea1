"""What the API's routes take from the path and the query, and who may call them."""

from typing import Annotated

from fastapi import Depends, Path, Query
from starlette.convertors import PathConvertor, register_url_convertor

from fnd.errors import InputError
from fnd.review.users.accounts import User
from fnd.web.access import with_token


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # `path` stops at a line break, which an id may hold


register_url_convertor("text", _AnyText())

PostId = Annotated[str, Path(min_length=1, description="The platform's id, percent-encoded.")]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items of a page.")]

Service = Annotated[User, Depends(with_token("service"))]
Moderator = Annotated[User, Depends(with_token("moderator"))]
Auditor = Annotated[User, Depends(with_token("auditor"))]
Staff = Annotated[User, Depends(with_token("moderator", "auditor"))]
AnyUser = Annotated[User, Depends(with_token("service", "moderator", "auditor"))]
Admin = Annotated[User, Depends(with_token())]

BAD_CURSOR = "that cursor is not one that this list returned"


def key_after(cursor: str | None) -> int:
    """For a list in the order of its keys."""
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) <= 18):
        raise InputError(BAD_CURSOR)
    return int(cursor or 0)
