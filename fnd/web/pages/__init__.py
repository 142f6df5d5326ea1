"""The review console and the author's notice."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

router = APIRouter(include_in_schema=False)


def error_page(request: Request, status: int, message: str) -> Response:
    """What a browser is shown for any failure; `fnd.web.failures` calls it. `request.state.user` may be unset."""
    return PlainTextResponse(message, status)
