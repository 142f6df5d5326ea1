"""What every response carries, and the one log line of a request."""

import time

import structlog
from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fnd.web.failures import answer_failure
from fnd.web.sessions import is_https, new_browser_cookie

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",  # a notice's address is its key
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
}

log = structlog.get_logger(__name__)


class Envelope:
    """Middleware. It also answers for a crash, so that the server never prints one with a post in it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope.setdefault("state", {})
        request, started, status = Request(scope), time.monotonic(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                _add_headers(request, MutableHeaders(scope=message))
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            status = 499
        except Exception as error:
            log.error("request_failed", exc_info=error)
            if status:
                raise  # only a broken connection can now tell the caller that the body is not whole
            await answer_failure(request, error)(scope, receive, send_with_headers)
        _log(request, status, time.monotonic() - started)
        return None


def _add_headers(request: Request, headers: MutableHeaders) -> None:
    headers.update(_HEADERS)
    headers.setdefault("Cache-Control", "no-store")
    if is_https(request):
        headers["Strict-Transport-Security"] = "max-age=31536000"
    if cookie := new_browser_cookie(request):
        headers.append("Set-Cookie", cookie)


def _log(request: Request, status: int, seconds: float) -> None:
    """Names the route, never the path, which may hold a post's id or a notice's signature."""
    route, user = request.scope.get("route"), getattr(request.state, "user", None)
    write = log.info if status >= 400 else log.debug
    write(
        "request",
        method=request.method,
        route=getattr(route, "path_format", None),
        status=status,
        user=user and user.name,
        seconds=round(seconds, 4),
    )
