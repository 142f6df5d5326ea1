"""Who may call a route. Each has exactly one guard, or the app refuses to start.

    router = APIRouter(route_class=GuardedRoute)

    @router.post("/cases/{key}/skip")
    def skip(user: Annotated[User, Depends(logged_in("moderator"))], database: TheDatabase) -> Response: ...

    @router.get("/login", dependencies=[Depends(anyone)])

A guard runs before the body is read, and sets `request.state.user`. It also checks the CSRF token of every
request that is not a GET and has no bearer token, so no form can forget to.
"""

from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, replace
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute, iter_route_contexts
from starlette.types import Message

from fnd.errors import ForbiddenError, SetupError
from fnd.review.users.accounts import ROLES, Role, User, user_with_token
from fnd.web import sessions
from fnd.web.state import database_of

MAX_BODY_BYTES = 128 << 10
MAX_FORM_BYTES = 4 << 20  # a whole post, percent-encoded


@dataclass(frozen=True)
class Guard:
    """`roles` is None for a route that is open to all."""

    roles: frozenset[Role] | None
    takes_token: bool = False
    takes_session: bool = False
    max_body_bytes: int = MAX_BODY_BYTES

    async def __call__(self, request: Request) -> User | None:
        """As a dependency, it only hands on what `admit` found."""
        user: User | None = request.state.user
        return user

    def with_body_of(self, max_bytes: int) -> Guard:
        return replace(self, max_body_bytes=max_bytes)

    async def admit(self, request: Request) -> None:
        token = bearer_token(request) if self.takes_token else None
        if self.roles is not None:
            user = request.state.user = await run_in_threadpool(self._identify, request, token)
            if user.role not in self.roles:
                raise ForbiddenError(f"this needs the role {self._named_roles()}")
        if token is None and request.method not in ("GET", "HEAD"):
            await sessions.check_csrf(request)

    def _named_roles(self) -> str:
        *others, last = (role for role in ROLES if role in (self.roles or ()))
        return f"{', '.join(others)} or {last}" if others else last

    def _identify(self, request: Request, token: str | None) -> User:
        if token is not None:
            user = user_with_token(database_of(request), token)
        else:
            user = sessions.session_user(request) if self.takes_session else None
        if user is None:
            message = "the token is unknown or revoked" if token else "send `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return user


anyone = Guard(None)


def logged_in(*roles: Role) -> Guard:
    """For a page. An admin has every role. Without a session the browser is sent to `/login?next=…`."""
    return Guard(frozenset((*roles, "admin")), takes_session=True, max_body_bytes=MAX_FORM_BYTES)


def with_token(*roles: Role) -> Guard:
    """For the API, which ignores cookies. An admin has every role."""
    return Guard(frozenset((*roles, "admin")), takes_token=True)


def with_token_or_login(*roles: Role) -> Guard:
    return replace(with_token(*roles), takes_session=True)


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


class GuardedRoute(APIRoute):
    """FastAPI parses a body before it runs dependencies, so a dependency alone would guard too late."""

    @property
    def guard(self) -> Guard:
        guards = set(_guards(self.dependant))
        if len(guards) != 1:
            raise SetupError(f"the route {self.path} has {len(guards)} guards, and needs exactly one")
        return guards.pop()

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, guard = super().get_route_handler(), self.guard

        async def guarded(request: Request) -> Response:
            request = _capped(request, guard.max_body_bytes)
            request.state.user, request.state.guard = None, guard
            await guard.admit(request)
            return await handle(request)

        return guarded


def require_guards(app: FastAPI) -> None:
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, GuardedRoute):
            raise SetupError(f"the route {route.path} is unguarded: use APIRouter(route_class=GuardedRoute)")


def _guards(dependant: Dependant) -> Iterator[Guard]:
    for each in dependant.dependencies:
        yield from [each.call] if isinstance(each.call, Guard) else _guards(each)


def _capped(request: Request, max_bytes: int) -> Request:
    """The same request, whose body is refused as soon as it is known to be too large."""
    stated, received = request.headers.get("Content-Length", ""), 0

    def check(size: float) -> None:
        if size > max_bytes:
            raise HTTPException(413, f"this request's body may take at most {max_bytes:,} bytes")

    async def receive() -> Message:
        nonlocal received
        check(float(stated) if stated.isdecimal() else 0)
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return Request(request.scope, receive)
