"""The pages in real Chromium."""

import json
import shutil
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from fnd.review import queue
from fnd.review.deciding import appeals, decisions
from fnd.review.notices.notice import token_for
from fnd.review.users import accounts
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.reading.record import read_record
from fnd.store.schema import upgrade
from fnd.web.app import create_app
from tests.conftest import require
from tests.web.clients import on_loopback
from tests.web.console import HOAX, HOSTILE, fill

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 360, "height": 740}
ROLES = {"ana": "moderator", "ben": "moderator", "ida": "auditor", "root": "admin"}


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


class Site:
    def __init__(self, chromium, database, settings, address):
        self.chromium, self.database, self.settings, self.address = chromium, database, settings, address
        self.faults = []

    def visitor(self, **options):
        page = self.chromium.new_context(base_url=self.address, viewport=WIDE, **options).new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note)
        page.on("request", lambda sent: sent.url.startswith(self.address) or self.faults.append(sent.url))
        return page

    def log_in(self, name, target="/queue", **options):
        page = self.visitor(**options)
        page.goto(target)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(
            accounts.add_user(self.database, name, ROLES[name], "test")["password"]
        )
        page.keyboard.press("Enter")
        page.wait_for_url(f"**{target}")
        return page

    def notice(self, post_id):
        return f"/notice/{token_for(self.database, post_id)}"

    def _note(self, message):
        """Chromium also logs each 4xx reply, which some tests ask for. One for a static file counts."""
        refused = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type in ("error", "warning") and not refused:
            self.faults.append(message.text)


@pytest.fixture
def site(chromium, quick_hashes):
    settings = Settings()
    with Database(settings) as database:
        upgrade(database)
        fill(database)
        with on_loopback(create_app(settings, database)) as address:
            site = Site(chromium, database, settings, address)
            yield site
            for context in chromium.contexts:
                context.close()
    assert site.faults == []  # a breach of the content security policy would be among them


def press(page, key, leads_to):
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text(leads_to)


def decide(page, key, reason, leads_to):
    page.keyboard.press(key)
    page.keyboard.type(reason)
    press(page, "Control+Enter", leads_to)


def test_a_post_is_removed_appealed_restored_and_audited(site):
    ana = site.log_in("ana")
    press(ana, "n", "Case 1")
    decide(ana, "4", "see [1]: unsafe?", "Case 2")  # typed keys that are also shortcuts
    expect(ana.get_by_role("status")).to_contain_text("You decided case 1: remove")

    author = site.visitor()
    author.goto(site.notice("hoax"))
    expect(author.get_by_role("heading", level=1)).to_have_text("Your post has been removed")
    expect(author.get_by_role("navigation")).to_have_count(0)
    assert not {"ana", "unsafe?", "Risk"} & set(author.inner_text("body").split())
    author.get_by_label("Why is the decision wrong?").fill("It was a joke")
    author.get_by_role("button", name="Send my appeal").click()
    expect(author.get_by_label("Your appeal")).to_contain_text("We have your appeal")

    ben = site.log_in("ben")
    press(ben, "n", "Case 3")
    expect(ben.get_by_label("The author appeals")).to_contain_text("It was a joke")
    expect(ben.get_by_label("The author appeals")).to_contain_text("see [1]: unsafe?")
    decide(ben, "1", "Satire", "Case 4")
    expect(ben.get_by_label("It follows an earlier decision")).to_be_visible()
    author.reload()
    expect(author.get_by_label("Your appeal")).to_contain_text("Your appeal succeeded")

    ida = site.log_in("ida", "/audit")
    ida.get_by_label("Author id").fill("mira")
    press(ida, "Enter", "Audit")
    events = ida.locator("tbody th")
    expect(events).to_have_text(["Appeal", "Appeal opened", "Decision", "Verdict", "Verdict"])
    expect(ida.locator("[data-label=by]")).to_have_text(["ben", "author", "ana", "fnd", "fnd"])
    ida.get_by_role("link", name="Decision 1").first.click()
    expect(ida.get_by_role("button", name="Undo")).to_have_count(0)
    with ida.expect_download() as download:
        ida.get_by_role("link", name="Download the full record").click()
    record = json.loads(download.value.path().read_text())
    assert (record["decision"]["reason"], len(record["posts"])) == ("see [1]: unsafe?", 5)


def test_the_case_fits_one_screen_and_keys_work_it(site):
    page = site.log_in("ana")
    page.clock.install()
    press(page, "n", "Case 1")
    assert page.evaluate("document.documentElement.scrollHeight") == WIDE["height"]
    for panel in page.locator(".panel").all():
        expect(panel).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".post-text")).to_have_text(HOAX)
    expect(page.locator(".post-text mark")).to_have_text(["velmora root ", "CURES", " diabetes"])
    expect(page.locator(".absent th")).to_have_text(["Consensus", "Freshness", "Propagation"])
    expect(page.get_by_label("Fact-checks")).to_contain_text("3 Nov 2026")
    expect(page.locator("del, ins")).to_have_count(2)
    expect(page.locator(".copies strong")).to_have_text(["1 post", "4 posts"])
    with page.expect_response("**/cases/1/renew") as renewal:
        page.clock.fast_forward(int(site.settings.case_lease_seconds * 500))
    assert renewal.value.status == 204

    page.keyboard.press("2")
    page.keyboard.type("half")
    page.get_by_role("link", name="My aunt says").click()
    expect(page.locator(".post-text")).to_contain_text("My aunt says")
    expect(page.get_by_label("Reason")).to_have_value("half")
    press(page, "Control+Enter", "Case 2")
    press(page, "u", "Case 1")
    assert [each["action"] for each in read_record(site.database, "copy0")["decisions"]] == ["label", "allow"]
    press(page, "s", "Case 2")
    press(page, "e", "Queue")
    expect(page.get_by_role("row", name="Case 2")).to_contain_text("Escalated")


def test_it_works_without_javascript_and_a_refusal_keeps_the_reason(site):
    page = site.log_in("ana", "/cases/1", java_script_enabled=False)
    page.get_by_role("button", name="Take this case").click()
    page.get_by_label("Demote").check()
    page.get_by_label("Reason").fill(HOSTILE)
    page.locator("summary").click()
    page.get_by_label("The claim").fill("x" * 5001)
    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 5,000 characters")
    expect(page.get_by_label("Reason")).to_have_value(HOSTILE)
    page.get_by_label("The claim").fill("Velmora root cures diabetes.")
    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_role("status")).to_contain_text("demote")
    assert read_record(site.database, "hoax")["decisions"][0]["claim_id"]


FAULTS_OF_LAYOUT = """() => [
    document.documentElement.scrollWidth > innerWidth && "scrolls sideways",
    document.querySelector("main :is(script, b, [onerror]), [style]") && "has planted markup",
    [...document.links].some(link => !/^https?:/.test(link.href)) && "has a link that is not to the web",
    [...document.links].some(a => a.origin != origin && !a.relList.contains("noreferrer")) && "refers",
].filter(Boolean)"""


def faults_of(page):
    """Wide and light, then narrow and dark."""
    found = []
    for size, scheme in ((WIDE, "light"), (NARROW, "dark")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found += page.evaluate(FAULTS_OF_LAYOUT)
        broken = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        found += [
            (each["id"], each["nodes"][0]["html"])
            for each in broken
            if each["impact"] in ("serious", "critical")
        ]
    return found


def test_every_page_is_accessible_fits_a_phone_and_keeps_text_as_text(site):
    queue.take(site.database, site.settings, 2, "ana", False)
    decisions.decide(site.database, site.settings, 2, "ana", False, "remove", HOSTILE)
    page, axe, found = site.log_in("root"), Axe().axe_script, {}

    def look(path=None, shows=None):
        if path:
            page.goto(path)
        if shows:
            assert shows in page.text_content("main"), page.url
        page.evaluate(axe)
        if faults := faults_of(page):
            found[page.url] = faults

    look(site.notice(HOSTILE), HOSTILE)
    appeals.open_appeal(site.database, site.settings, HOSTILE, HOSTILE, "platform")
    queue.take(site.database, site.settings, 1, "root", True)
    for path in ("/cases/3", "/decisions/1", f"/audit/post?{urlencode({'id': HOSTILE})}", "/dead-letters"):
        look(path, HOSTILE)
    look("/queue", HOSTILE[:100])
    for path in ("/cases/1", "/audit", "/report", "/overview", "/password", "/login"):
        look(path)
    look("/cases/99", "There is no case 99")
    page.goto("/check")
    page.get_by_label("Text").fill(f"{HOAX} {HOSTILE}")
    page.get_by_role("button", name="Check").click(timeout=180_000)  # the model loads
    look(shows="Risk is for ranking")
    assert found == {}
