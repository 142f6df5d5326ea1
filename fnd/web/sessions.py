"""A browser's cookies: logging in and out, and the token that proves a form is ours."""

import hmac
from typing import Any

from fastapi import Request, Response

from fnd.errors import ForbiddenError
from fnd.review.users import login
from fnd.review.users.accounts import User
from fnd.review.users.secrets import digest, new_secret
from fnd.web.state import database_of, settings_of

SESSION_COOKIE = "fnd_session"
BROWSER_COOKIE = "fnd_browser"
CSRF_FIELD = "csrf"
CSRF_HEADER = "X-CSRF-Token"

_AGAIN = "go back, reload the form and send it again"  # reloading the refusal would only repeat it


def log_in(request: Request, name: str, password: str) -> tuple[User, str]:
    """The user and a new session. Raises ForbiddenError or TooManyError, with a message for the form."""
    database, seconds = database_of(request), settings_of(request).session_hours * 3600
    address = request.client.host if request.client else ""
    user, session = login.log_in(database, name, password, address, _browser(request), seconds)
    if previous := _session(request):
        login.log_out(database, previous)
    return user, session


def hand_over(request: Request, response: Response, session: str) -> None:
    response.set_cookie(SESSION_COOKIE, session, **_attributes(request))


def log_out(request: Request, response: Response) -> None:
    login.log_out(database_of(request), _session(request))
    response.delete_cookie(SESSION_COOKIE, **_attributes(request))


def change_password(request: Request, user: User, present: str, new: str) -> None:
    """Keeps this session and ends the others. Raises InputError, ForbiddenError or TooManyError."""
    login.change_password(database_of(request), user.name, present, new, _session(request))


def session_user(request: Request) -> User | None:
    session = _session(request)
    return login.user_with_session(database_of(request), session) if session else None


def csrf_token(request: Request) -> str:
    """Every form sends this as the field `csrf`, and a script as the header `X-CSRF-Token`."""
    return digest(f"csrf {_session(request) or _browser(request)}").hex()


async def check_csrf(request: Request) -> None:
    # The body's cap is the only one: Starlette's own, on a field, is less than a post takes percent-encoded.
    form = await request.form(max_part_size=request.state.guard.max_body_bytes)
    sent = request.headers.get(CSRF_HEADER) or form.get(CSRF_FIELD)
    # A sibling subdomain can plant cookies, and so know the token, but cannot forge this header.
    is_ours = request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
    if is_ours and not request.cookies.keys() & {SESSION_COOKIE, BROWSER_COOKIE}:
        how = "use its https address, allow its cookies" if is_https(request) else "allow its cookies"
        raise ForbiddenError(f"your browser kept no cookie from this site: {how}, {_AGAIN}")
    if not (is_ours and isinstance(sent, str) and _is_same(sent, csrf_token(request))):
        raise ForbiddenError(f"this form has expired or came from another site: {_AGAIN}")


def _is_same(sent: str, secret: str) -> bool:
    return hmac.compare_digest(digest(sent), digest(secret))


def new_browser_cookie(request: Request) -> str | None:
    """The Set-Cookie header for a browser that got its secret during this request."""
    if not (secret := getattr(request.state, "new_browser", None)):
        return None
    carrier = Response()
    carrier.set_cookie(BROWSER_COOKIE, secret, max_age=login.BROWSER_SECONDS, **_attributes(request))
    return carrier.headers["set-cookie"]


def is_https(request: Request) -> bool:
    """Any proxy is believed here, since a false claim only makes the caller's own cookies stricter."""
    forwarded = request.headers.get("X-Forwarded-Proto", "")
    public = settings_of(request).public_url or ""
    return request.scope["scheme"] == "https" or forwarded.startswith("https") or public.startswith("https")


def _session(request: Request) -> str:
    return request.cookies.get(SESSION_COOKIE, "")


def _browser(request: Request) -> str:
    secret = request.cookies.get(BROWSER_COOKIE) or getattr(request.state, "new_browser", None)
    if not secret:
        secret = request.state.new_browser = new_secret()
    return secret


def _attributes(request: Request) -> dict[str, Any]:
    # Lax, not Strict, so that a link to a case opens it.
    return {"httponly": True, "samesite": "lax", "secure": is_https(request)}
