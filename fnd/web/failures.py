"""From a failure to a response: one JSON shape for the API, and a page for a browser."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from fnd import errors
from fnd.monitoring.measuring import count
from fnd.monitoring.metrics import OUTAGES
from fnd.posts.parsing import storable
from fnd.web import pages
from fnd.web.access import bearer_token

_STATUSES = {
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ForbiddenError: 403,
    errors.InputError: 422,
    errors.InvalidPostError: 422,
}
# Not Python's names for the statuses, which change between releases.
CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "too_many",
    500: "internal",
    503: "unavailable",
}
_OUTAGES = (errors.UnavailableError, errors.SetupError, PoolTimeoutError)
_RETRY_SECONDS = 5
_MAX_MESSAGE_LENGTH = 500
_NO_PAGE = "no page has this address"
_PAGE_OF_FORM = re.compile(r"/(?:cases|decisions)/\d+")

log = structlog.get_logger(__name__)


class Failure(NamedTuple):
    status: int
    message: str
    headers: dict[str, str]


def handle_failures(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, errors.TooManyError, *_STATUSES, *_OUTAGES):
        app.add_exception_handler(kind, answer_failure)


def answer_failure(request: Request, error: Exception) -> Response:
    wants_page = _wants_page(request)
    status, message, headers = (wants_page and _bad_address(error)) or _failure(error)
    message = storable(message[:_MAX_MESSAGE_LENGTH])
    if not wants_page:
        body = {"code": CODES.get(status, "error"), "message": message}
        return JSONResponse({"error": body}, status, headers)
    if status == 401:
        return RedirectResponse(_login_address(request), 303)
    response = pages.error_page(request, status, message)
    response.headers.update(headers)
    return response


def _bad_address(error: Exception) -> Failure | None:
    """The framework's words for these are written for programmers."""
    if isinstance(error, RequestValidationError):
        place, name = (error.errors()[0]["loc"][each] for each in (0, -1))
        if place == "path":
            return Failure(404, _NO_PAGE, {})
        return Failure(422, f"the {'address' if place == 'query' else 'form'} has no valid “{name}”", {})
    if isinstance(error, HTTPException) and error.status_code in (404, 405):
        message = _NO_PAGE if error.status_code == 404 else "this address does not take that kind of request"
        return Failure(error.status_code, message, dict(error.headers or {}))
    return None


def _failure(error: Exception) -> Failure:
    if isinstance(error, HTTPException):
        return Failure(error.status_code, error.detail, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        return Failure(422, "; ".join(causes), {})
    if isinstance(error, errors.TooManyError):
        return Failure(429, str(error), {"Retry-After": str(error.retry_seconds)})
    if isinstance(error, _OUTAGES):
        count(OUTAGES)
        log.warning("outage", reason=str(error))  # it names hosts, so the caller is not told
        message = "the server cannot work at the moment, and its log says why: try again shortly"
        return Failure(503, message, {"Retry-After": str(_RETRY_SECONDS)})
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return Failure(status, str(error), {})
    return Failure(500, "the server failed unexpectedly, and its log says where", {})


def _wants_page(request: Request) -> bool:
    guard = getattr(request.state, "guard", None)
    if guard and guard.takes_session and not guard.takes_token:
        return True
    if request.scope["path"].startswith("/v1/") or (guard and guard.takes_token and not guard.takes_session):
        return False
    if guard and guard.takes_token:
        return bearer_token(request) is None and "text/html" in request.headers.get("Accept", "")
    return True


def _login_address(request: Request) -> str:
    """It leads back to the page that was asked for, or to that on which a decision was being written."""
    path = request.scope.get("raw_path", b"/").decode("latin-1")
    if request.method != "GET":
        page = _PAGE_OF_FORM.match(path)
        return "/login?" + urlencode({"next": page[0]}) if page else "/login"
    query = request.scope["query_string"].decode("latin-1")
    return "/login?" + urlencode({"next": f"{path}?{query}" if query else path})
