"""From a template to a response, with what every page needs."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse
from jinja2 import Environment, FileSystemLoader

from fnd.errors import ConflictError, FndError, ForbiddenError, TooManyError
from fnd.web.access import GuardedRoute
from fnd.web.pages import differences, formats, highlights, share_tree, signal_bars
from fnd.web.pages.roles import navigation
from fnd.web.sessions import csrf_token

_STATUSES = {ConflictError: 409, ForbiddenError: 403, TooManyError: 429}
# An address names a message by its code, so that a link cannot put words on a page.
_DONE = {
    "skipped": "Skipped. It has gone back to the others.",
    "escalated": "Escalated to the admins.",
    "undone": "The decision is undone.",
    "nothing": "There is no case for you to take.",
    "password": "Your password is changed.",
    "stopped": "Automatic enforcement is stopped. Scoring goes on.",
    "resumed": "Automatic enforcement is on.",
    "replayed": "Replayed: it is no longer a dead letter.",
}

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {each.__name__: each for each in formats.FILTERS}
_TEMPLATES.tests["web_address"] = formats.is_web_address
_TEMPLATES.globals |= {
    "bars_of": signal_bars.bars_of,
    "changes": differences.changes,
    "draw_shares": share_tree.draw,
    "influential_shares": share_tree.influential,
    "marked_fields": highlights.marked_fields,
    "notes_of": highlights.notes_of,
    "shown_addresses": highlights.shown_addresses,
}


def compile_templates() -> None:
    """Or else each is compiled during the first request that needs it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def new_router() -> APIRouter:
    return APIRouter(route_class=GuardedRoute, include_in_schema=False)


def render(request: Request, template: str, error: FndError | None = None, **values: object) -> HTMLResponse:
    """A page of the console. With `error` it says why a form was refused, under a fitting status."""
    user = getattr(request.state, "user", None)
    shared = {
        "user": user,
        "navigation": navigation(user),
        "csrf": csrf_token(request),
        "done": _DONE.get(request.query_params.get("done", "")),
        "link": lambda **changes: _link(request.query_params, changes),
    }
    return render_bare(template, error, **shared | values)


def render_bare(template: str, error: FndError | None = None, **values: object) -> HTMLResponse:
    """A page that knows of no user, and sets no cookie."""
    page = _TEMPLATES.get_template(template).render(error=error, **values)
    response = HTMLResponse(page.encode(errors="replace"), _STATUSES.get(type(error), 422) if error else 200)
    if isinstance(error, TooManyError):
        response.headers["Retry-After"] = str(error.retry_seconds)
    return response


def redirect(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(path + _link({}, query).removesuffix("?"), 303)


def download(parts: Iterator[bytes], name: str, media_type: str) -> StreamingResponse:
    """`name` holds nothing that a user wrote."""
    return StreamingResponse(
        parts, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type
    )


def _link(query: Mapping[str, str], changes: Mapping[str, object]) -> str:
    """This page with some parameters changed. None removes one."""
    changed = {**query, "done": None, **changes}
    return "?" + urlencode({name: value for name, value in changed.items() if value is not None})
