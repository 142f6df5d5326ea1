"""Every route of the app, with every role and with none."""

import re

from fastapi.routing import iter_route_contexts

from fnd.review.users.accounts import ROLES
from tests.web.clients import csrf_of

OPEN = """
GET /healthz, GET /readyz, GET /static/{path}, GET /login, POST /login,
GET /notice/{token}, POST /notice/{token}
"""
BY_TOKEN = {
    "service moderator auditor admin": "GET /v1/posts/{id}, GET /v1/status, GET /docs, GET /openapi.json",
    "service moderator admin": "POST /v1/check",
    "service auditor admin": "GET /metrics",
    "service admin": """
        POST /v1/posts, POST /v1/posts/{id}/reports, POST /v1/posts/{id}/appeals,
        POST /v1/posts/{id}/notice""",
    "moderator auditor admin": """
        GET /v1/cases, GET /v1/cases/{id}, GET /v1/cases/{id}/posts, GET /v1/enforcement""",
    "moderator admin": """
        POST /v1/cases/next, POST /v1/cases/{id}/take, POST /v1/cases/{id}/decision, POST /v1/cases/{id}/skip,
        POST /v1/cases/{id}/escalate, POST /v1/decisions/{id}/undo""",
    "auditor admin": "GET /v1/audit, GET /v1/decisions/{id}, GET /v1/report, GET /v1/statements",
    "admin": """
        GET /v1/dead-letters, POST /v1/dead-letters/{id}/replay, POST /v1/erasures, PUT /v1/enforcement""",
}
BY_SESSION = {
    "service moderator auditor admin": """
        GET /, GET /docs, GET /openapi.json, GET /password, POST /password, POST /logout""",
    "moderator auditor admin": """
        GET /queue, GET /cases/{key}, GET /decisions/{key}, GET /overview, GET /audit/post,
        GET /check, POST /check""",
    "moderator admin": """
        POST /queue/next, POST /cases/{key}/take, POST /cases/{key}/renew, POST /cases/{key}/decision,
        POST /cases/{key}/skip, POST /cases/{key}/escalate, POST /decisions/{key}/undo""",
    "auditor admin": "GET /audit, GET /decisions/{key}/record, GET /report, GET /report/statements.{form}",
    "admin": "GET /dead-letters, POST /dead-letters/{key}/replay, POST /enforcement",
}


def listed(routes):
    return {each.strip() for each in routes.split(",")}


def allowed(table, role):
    return listed(OPEN).union(*(listed(routes) for roles, routes in table.items() if role in roles.split()))


def routes_of(app):
    found = {
        f"{method} {each.path_format}" for each in iter_route_contexts(app.routes) for method in each.methods
    }
    return sorted(found, key=lambda route: (route == "POST /logout", route))


def admitted(client, app, csrf=""):
    """The routes that get past their guard. No thing that they name exists, so they change nothing."""
    passed = set()
    for route in routes_of(app):
        method, path = re.sub(r"{\w+}", "7", route).split()
        response = client.request(method, path, headers={"X-CSRF-Token": csrf})
        assert response.status_code < 500, route
        sent_away = (
            response.headers.get("Location", "").startswith("/login") and "Set-Cookie" not in response.headers
        )
        wrong_password = "rong name or password" in response.text
        if wrong_password or not (sent_away or response.status_code in (401, 403)):
            passed.add(route)
    return passed


def test_the_tables_name_exactly_the_routes(lite):
    assert set(routes_of(lite.app)) == allowed(BY_TOKEN, "admin") | allowed(BY_SESSION, "admin")


def test_each_role_reaches_its_routes_and_no_other(lite):
    # With a token alone there is no form, and so no CSRF token.
    forms = {route for route in listed(OPEN) if route.startswith("POST")}
    for role in ROLES:
        assert admitted(lite.api(role), lite.app) == allowed(BY_TOKEN, role) - forms, role
        browser = lite.browser(role)
        assert admitted(browser, lite.app, csrf_of(browser, "/docs")) == allowed(BY_SESSION, role), role


def test_without_a_user_only_the_open_routes_answer(lite):
    for headers in ({}, {"Authorization": "Bearer unknown"}):
        visitor = lite.visitor(headers=headers)
        assert admitted(visitor, lite.app, csrf_of(visitor)) == listed(OPEN)


def test_no_form_is_taken_without_its_csrf_token(lite):
    reads = {route for route in allowed(BY_SESSION, "admin") if route.startswith("GET")}
    assert admitted(lite.browser("admin"), lite.app) == reads
