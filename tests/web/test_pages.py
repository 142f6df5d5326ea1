"""The pages' forms and edges, without a browser."""

import re

import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from fnd.posts.post import Post, Rejected, Share
from fnd.review import queue
from fnd.review.deciding import decisions
from fnd.review.enforcement import limits as enforcement
from fnd.review.erasure import erasing as erasure
from fnd.review.notices import notice as notices
from fnd.review.users import accounts as users
from fnd.scoring.propagation_signal import cite_shares
from fnd.scoring.verdict import Signal
from fnd.settings import Settings
from fnd.web.app import create_app
from tests.store import steps
from tests.web import console
from tests.web.console import HOAX, fill

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


class Visitor:
    def __init__(self, database, name, role):
        self.client = TestClient(create_app(Settings(), database))
        self.name, self.password = name, users.add_user(database, name, role, "test")["password"]
        self.get = self.client.get
        self.log_in()

    def log_in(self, **more):
        return self.send("/login", **{"name": self.name, "password": self.password} | more)

    def send(self, path, **fields):
        (csrf,) = re.findall(r'name="csrf" value="(\w+)"', self.get("/login").text)
        return self.client.post(path, data={"csrf": csrf, **fields})


@pytest.fixture
def admin(database):
    fill(database)
    return Visitor(database, "root", "admin")


@on_sqlite
def test_only_the_holder_gets_the_form_and_a_late_reason_is_handed_back(database, admin):
    auditor = Visitor(database, "ida", "auditor")
    assert "Take this case" in admin.get("/cases/1").text
    assert "Take this case" not in auditor.get("/cases/1").text
    queue.take(database, Settings(), 1, "ana", False)
    for page in (admin.get("/cases/1").text, auditor.get("/cases/1").text):
        assert "With ana" in page
        assert 'action="/cases/' not in page
    late = admin.send("/cases/1/decision", action="remove", reason="my long reason")
    assert (late.status_code, "my long reason" in late.text) == (409, True)
    assert admin.send("/cases/1/renew").status_code == 409
    admin.send("/cases/2/take")
    assert "A reason is required" in admin.send("/cases/2/decision", action="remove", reason=" ").text


@on_sqlite
def test_an_admin_stops_enforcement_replays_letters_and_exports(database, admin):
    assert "Resume enforcement" in admin.send("/enforcement", on="False").text
    assert not enforcement.state(database).on
    assert "still refused" in admin.send("/dead-letters/1/replay").text
    steps.send(database, Rejected("an old fault", b'{"id": "mended", "text": "fine"}'))
    assert "an old fault" not in admin.send("/dead-letters/2/replay").text
    assert "fine" in admin.get("/audit/post?id=mended").text
    admin.send("/queue/next")
    admin.send("/cases/1/decision", action="label", reason="false")
    assert len(admin.get("/report/statements.csv").text.splitlines()) == 1 + 5
    for path in ("/report?from=soon", "/report?from=2027-02-01&to=2027-01-01", "/audit?since=x&post=%00"):
        refused = admin.get(path)
        assert (refused.status_code, 'role="alert"' in refused.text) == (422, True)


def test_pages_outlive_the_erasure_and_deletion_of_their_posts(database, admin):
    queue.take(database, Settings(), 1, "ana", False)
    decisions.decide(database, Settings(), 1, "ana", False, "remove", "false")
    notice = f"/notice/{notices.token_for(database, 'hoax')}"
    steps.send(database, Post("outlier", deleted=True))
    for post_id in ("hoax", "copy0", "copy1", "copy2"):
        erasure.erase(database, post_id=post_id, actor="root")
    for path in ("/cases/1", "/decisions/1", "/audit", "/audit/post?id=hoax", "/audit/post?id=outlier"):
        page = admin.get(path)
        assert (page.status_code, HOAX in page.text) == (200, False), path
    gone = admin.get(notice)
    assert (gone.status_code, "/queue" in gone.text) == (404, False)


@on_sqlite
def test_a_login_leads_only_to_this_site_and_the_password_can_be_changed(database):
    ana = Visitor(database, "ana", "moderator")
    ana.client.follow_redirects = False
    for target, expected in {
        "/overview?days=7": "/overview?days=7",
        "//x.example": "/queue",
        "/\\x": "/queue",
    }.items():
        assert ana.log_in(next=target).headers["location"] == expected
    new = "a much longer password"
    assert "differ" in ana.send("/password", current=ana.password, new=new, again="other").text
    ana.send("/password", current=ana.password, new=new, again=new)
    ana.send("/logout")
    assert ana.get("/queue").headers["location"].startswith("/login")
    assert (ana.log_in().status_code, ana.log_in(password=new).status_code) == (403, 303)


@on_sqlite
def test_the_case_page_names_an_influential_account_until_it_is_erased(database, monkeypatch):
    post = Post("p", text="Look at this", shares=(Share("first"), Share("sharer-zoe", "first", 300)))
    signals = {"propagation": Signal(0.8, 1.0, cite_shares(post.shares, [1]))}
    monkeypatch.setattr(console, "verdict_on", lambda each: replace(steps.verdict_on(each), signals=signals))
    console.open_case(database, post)
    admin = Visitor(database, "root", "admin")
    assert "sharer-zoe</bdi></strong>: share 2 came after 5 minutes" in admin.get("/cases/1").text
    erasure.erase(database, author_id="sharer-zoe")
    page = admin.get("/cases/1").text
    assert "share 2 came after 5 minutes" in page and "sharer-zoe" not in page
