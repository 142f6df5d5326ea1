"""The page for a request that failed."""

from fastapi import Request, Response

from fnd.web.pages.rendering import render, render_bare

_TITLES = {
    403: "You may not do that",
    404: "There is nothing here",
    405: "That is not a page",
    409: "Things have moved on",
    413: "That is too large",
    429: "Too many attempts",
    500: "Something went wrong",
    503: "Not available just now",
}


def error_page(request: Request, status: int, message: str) -> Response:
    """Reads no database. An author whose link fails is shown no way into the console."""
    values = {"title": _TITLES.get(status, "That did not work"), "status": status, "message": message}
    if request.scope["path"].startswith("/notice"):
        response = render_bare("error.html", None, **values, public=True)
    else:
        response = render(request, "error.html", None, **values)
    response.status_code = status
    return response
