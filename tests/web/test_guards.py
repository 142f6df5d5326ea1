import re

import httpx
import pytest
from fastapi import APIRouter, Depends
from structlog.testing import capture_logs

from fnd.errors import SetupError
from fnd.review.users import accounts
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web.access import MAX_BODY_BYTES, GuardedRoute, require_guards, with_token
from tests.web.clients import Site, csrf_of, log_in, on_loopback


def test_a_route_without_a_guard_stops_the_app(lite):
    with pytest.raises(SetupError, match="0 guards"):
        APIRouter(route_class=GuardedRoute).get("/open")(lambda: None)
    lite.app.get("/open")(lambda: None)
    with pytest.raises(SetupError, match="unguarded"):
        require_guards(lite.app)


def test_every_kind_of_response_has_the_security_headers(lite):
    client = lite.visitor()
    for path in ("/login", "/queue", "/healthz", "/v1/cases", "/missing", "/static/console.css"):
        headers = client.get(path).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert (headers["X-Content-Type-Options"], headers["Referrer-Policy"]) == ("nosniff", "no-referrer")
        assert headers["Cache-Control"] == ("no-cache" if "static" in path else "no-store")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_are_kept_from_scripts_and_other_sites(lite, scheme):
    client = lite.visitor(base_url=f"{scheme}://testserver")
    for response in (client.get("/login"), log_in(client, "admin", lite.login("admin")["password"])):
        attributes = set(response.headers["Set-Cookie"].split("; "))
        assert {"HttpOnly", "SameSite=lax"} <= attributes
        assert ("Secure" in attributes) == (scheme == "https")


def test_a_form_needs_its_own_browsers_token_even_to_log_in(lite):
    client, login = lite.visitor(), {"name": "admin", "password": lite.login("admin")["password"]}
    own = csrf_of(client)
    for token in ({}, {"csrf": "é"}, {"csrf": csrf_of(lite.visitor())}):
        assert client.post("/login", data=login | token).status_code == 403
    elsewhere = {"Sec-Fetch-Site": "same-site"}
    assert client.post("/login", data=login | {"csrf": own}, headers=elsewhere).status_code == 403
    assert client.post("/login", data=login | {"csrf": own}).status_code == 303
    assert client.post("/logout", data={"csrf": own}).status_code == 403


def test_logging_out_and_revoking_end_a_session_on_the_server(lite):
    client, other = lite.browser("admin"), lite.browser("admin")
    copy = lite.visitor(cookies=dict(client.cookies))
    assert copy.get("/docs").status_code == 200
    client.post("/logout", data={"csrf": csrf_of(client, "/password")})
    assert [each.get("/docs").status_code for each in (copy, other)] == [401, 200]
    accounts.revoke(lite.database, "admin", "fnd")
    assert [each.get("/docs").status_code for each in (other, lite.api("admin"))] == [401, 401]


def test_a_throttled_login_says_how_long_to_wait(lite):
    client = lite.visitor()
    *_, last = (log_in(client, "nobody", "wrong") for _ in range(6))
    assert (last.status_code, 0 < int(last.headers["Retry-After"]) <= 900) == (429, True)


def test_a_body_is_capped_as_it_streams_and_only_after_the_token(lite):
    def chunks():
        yield from [b" " * (MAX_BODY_BYTES // 2)] * 3

    with on_loopback(lite.app) as address:
        url = f"{address}/v1/cases/1/decision"
        assert httpx.post(url, content=chunks()).status_code == 401
        for body in (chunks(), b"".join(chunks())):
            refused = httpx.post(url, content=body, headers=lite.bearer("moderator"))
            assert (refused.status_code, refused.json()["error"]["code"]) == (413, "too_large")


def test_an_outage_is_503_with_retry_after_and_names_no_host(tmp_path):
    url = f"postgresql:///fnd?host={tmp_path}"  # a folder that has no server's socket
    client = Site(Database(Settings(database_url=url))).visitor(headers={"Authorization": "Bearer any"})
    response = client.post("/v1/posts", json={"posts": []})
    assert (response.status_code, response.headers["Retry-After"]) == (503, "5")
    assert "postgres" not in response.text
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


def test_logs_name_routes_but_no_id_token_or_link_and_a_crash_says_nothing(lite):
    def crash():
        raise ValueError("private")

    router = APIRouter(route_class=GuardedRoute, dependencies=[Depends(with_token())])
    router.get("/v1/crash")(crash)
    lite.app.include_router(router)
    client = lite.api("admin")
    with capture_logs() as logs:
        for path in ("/v1/posts/private", "/notice/private", "/v1/audit?post=private", "/private"):
            client.get(path)
    assert len(logs) == 4
    assert not re.search("private|fnd_", repr(logs))
    with capture_logs():
        crashed = client.get("/v1/crash")
    assert (crashed.status_code, crashed.json()["error"]["code"]) == (500, "internal")
    assert "private" not in crashed.text
