"""The pages' forms and edges, without a browser."""

import pytest
from msgspec.structs import replace

from fnd.posts.post import Post, Rejected, Share
from fnd.review import queue
from fnd.review.deciding import decisions
from fnd.review.enforcement import limits
from fnd.review.erasure import erasing
from fnd.review.notices.notice import token_for
from fnd.scoring.propagation_signal import cite_shares
from fnd.scoring.verdict import Evidence, Signal
from fnd.settings import Settings
from fnd.store.reading.record import read_record
from tests.store import steps
from tests.web import console
from tests.web.clients import csrf_of, log_in
from tests.web.console import HOAX, fill

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


class Visitor:
    """Logged in, and following redirects as a browser does."""

    def __init__(self, site, name, role):
        self.client = site.browser(name, role)
        self.client.follow_redirects = True
        self.name, self.password, self.get = name, site.login(name)["password"], self.client.get

    def log_in(self, **more):
        return self.send("/login", **{"name": self.name, "password": self.password} | more)

    def send(self, path, **fields):
        return self.client.post(path, data={"csrf": csrf_of(self.client), **fields})


@pytest.fixture
def admin(site):
    fill(site.database)
    return Visitor(site, "root", "admin")


@on_sqlite
def test_only_the_holder_gets_the_form_and_a_late_reason_is_handed_back(site, database, admin):
    auditor = Visitor(site, "ida", "auditor")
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
    assert not limits.state(database).on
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
    notice = f"/notice/{token_for(database, 'hoax')}"
    steps.send(database, Post("outlier", deleted=True))
    for post_id in ("hoax", "copy0", "copy1", "copy2"):
        erasing.erase(database, post_id=post_id, actor="root")
    for path in ("/cases/1", "/decisions/1", "/audit", "/audit/post?id=hoax", "/audit/post?id=outlier"):
        page = admin.get(path)
        assert (page.status_code, HOAX in page.text) == (200, False), path
    gone = admin.get(notice)
    assert (gone.status_code, "<a " in gone.text) == (404, False)


@on_sqlite
def test_a_login_leads_only_to_this_site_and_the_password_can_be_changed(site):
    ana = Visitor(site, "ana", "moderator")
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
def test_the_case_page_names_an_influential_account_until_it_is_erased(site, database, monkeypatch):
    post = Post("p", text="Look at this", shares=(Share("first"), Share("sharer-zoe", "first", 300)))
    signals = {"propagation": Signal(0.8, 1.0, cite_shares(post.shares, [1]))}
    monkeypatch.setattr(console, "verdict_on", lambda each: replace(steps.verdict_on(each), signals=signals))
    console.open_case(database, post)
    admin = Visitor(site, "root", "admin")
    assert "sharer-zoe</bdi></strong>: share 2 came after 5 minutes" in admin.get("/cases/1").text
    erasing.erase(database, author_id="sharer-zoe")
    page = admin.get("/cases/1").text
    assert "share 2 came after 5 minutes" in page and "sharer-zoe" not in page


def test_a_service_user_lands_on_the_reference_and_can_log_out(lite):
    client = lite.visitor()
    assert log_in(client, " service ", lite.login("service")["password"]).headers["location"] == "/docs"
    assert client.get("/").headers["location"] == "/docs"
    assert "the role moderator, auditor or admin." in client.get("/queue").text
    assert client.post("/logout", data={"csrf": csrf_of(client)}).headers["location"] == "/login"
    assert client.get("/docs").status_code == 401


@on_sqlite
def test_failures_are_told_in_a_visitors_words(site, admin):
    for path, status, words in [
        ("/nowhere", 404, "No page has this address"),
        ("/cases/abc", 404, "No page has this address"),
        ("/cases/1/decision", 405, "That is not a page"),
        ("/queue?risk=high", 422, "The address has no valid “risk”"),
    ]:
        page = admin.get(path)
        assert (page.status_code, words in page.text) == (status, True), path
    without_cookies = site.visitor().post("/login", data={"csrf": csrf_of(site.visitor())})
    assert (without_cookies.status_code, "kept no cookie" in without_cookies.text) == (403, True)
    assert site.visitor().post("/cases/1/decision").headers["location"] == "/login?next=%2Fcases%2F1"


@on_sqlite
def test_a_pasted_post_meets_the_limit_of_posts_and_not_that_of_form_fields(admin):
    refused = admin.send("/check", text="ж" * 600_000)
    assert (refused.status_code, "1 MiB" in refused.text, "ж" * 600_000 in refused.text) == (422, True, True)


@on_sqlite
def test_a_line_break_in_a_reason_is_one_character(database, admin):
    admin.send("/cases/1/take")
    admin.send("/cases/1/decision", action="label", reason="a\r\n" * 2500)
    assert read_record(database, "hoax")["decisions"][0]["reason"] == ("a\n" * 2500).strip()


@on_sqlite
def test_a_cited_link_is_shown_however_many_come_before_it(site, database, monkeypatch):
    post = Post("p", text="Look", links=(*(f"https://{n}.example" for n in range(25)), "https://cnn.com.co"))
    signals = {"source": Signal(0.9, 2.0, [Evidence("links.25", 8, 18, "cnn.com.co", "imitates cnn.com")])}
    monkeypatch.setattr(console, "verdict_on", lambda each: replace(steps.verdict_on(each), signals=signals))
    console.open_case(database, post)
    page = site.browser("admin").get("/cases/1").text
    assert ">cnn.com.co</mark>" in page and "And 5 more links" in page
