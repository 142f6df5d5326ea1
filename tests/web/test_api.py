import json
import re
from urllib.parse import quote

import httpx
import pytest

from fnd.posts.post import MAX_POST_BYTES
from fnd.store.reading.record import read_record
from tests.review.steps import case_of
from tests.web.clients import Site, on_loopback

BAD_POSTS = {
    b'{"id": "deep", "text": "a", "x": ' + b"[" * 5000 + b"]" * 5000 + b"}": "64 deep",
    b'{"id": "big", "text": "' + b"a" * MAX_POST_BYTES + b'"}': "1 MiB",
    b'{"id": "a\\u0000", "text": "a"}': "NUL",
    b'{"id": "bytes", "text": "\xff"}': "UTF-8",
    b'{"id": "broken", "text": }': "not valid JSON",
    b'{"id": "odd", "text": "a", "published_at": "\\ud800"}': "published_at",
    b"7": "JSON object",
}
MIXED = (
    b'{"posts": [{"id": "first", "text": "cut \\ud83d and \\u0000"}, %s, {"id": "last", "text": "]}"}]}'
    % (b", ".join(BAD_POSTS))
)


def assert_refusals(refused):
    assert [each["index"] for each in refused] == list(range(1, len(BAD_POSTS) + 1))
    for each, cause in zip(refused, BAD_POSTS.values(), strict=True):
        assert cause in each["cause"]


def all_pages(client, path, field, **query):
    found = []
    while (page := client.get(path, params=query).json())["next"]:
        found, query = found + page[field], query | {"cursor": page["next"]}
    return found + page[field]


def test_check_refuses_bad_posts_alone_and_stores_nothing(lite):
    client = lite.api("service")
    checked = client.post("/v1/check", content=MIXED).json()
    assert [each["id"] for each in checked["verdicts"]] == ["first", "last"]
    assert_refusals(checked["refused"])
    unnamed = client.post("/v1/check", json={"posts": [{"text": "Hello there"}] * 70}).json()
    assert [each["id"] for each in unnamed["verdicts"]] == [str(n) for n in range(1, 71)]
    assert sum(client.get("/v1/status").json()["messages"].values()) == 0


def test_bad_posts_become_dead_letters_and_the_rest_go_on(site):
    client, admin = site.api("service"), site.api("admin")
    response = client.post("/v1/posts", content=MIXED)
    assert (response.status_code, response.json()["stored"]) == (202, 2)
    assert_refusals(response.json()["refused"])
    assert client.post("/v1/posts", content=MIXED).json()["duplicates"] == 2
    assert client.get("/v1/posts/first").json() == read_record(site.database, "first")
    letters = all_pages(admin, "/v1/dead-letters", "dead_letters", limit=3)
    assert len({each["key"] for each in letters}) == len(letters) == len(BAD_POSTS)
    assert "cause" in admin.post(f"/v1/dead-letters/{letters[0]['key']}/replay").json()
    assert admin.post("/v1/dead-letters/999/replay").status_code == 404


def test_a_version_with_other_content_is_refused_by_its_place(lite):
    posts = [{"id": "p", "version": 1, "text": text} for text in ("one", "other")] + [{"text": "no id"}]
    received = lite.api("service").post("/v1/posts", json={"posts": posts}).json()
    assert (received["stored"], [each["index"] for each in received["refused"]]) == (1, [1, 2])


def test_a_request_that_is_not_a_list_of_posts_is_refused_whole(lite):
    client = lite.api("service")
    bodies = [
        b"",
        b"[]",
        b"{}",
        b'{"posts": 3}',
        b'{"posts": [{"id": "a", "text": "b"}',
        b'{"posts": []} x',
        b"\xff",
    ]
    for body in [*bodies, b'{"x":' * 5000]:
        assert client.post("/v1/posts", content=body).json()["error"]["code"] == "invalid"
    posts = [{"id": str(n), "text": "a"} for n in range(1001)]
    assert "1,000 posts" in client.post("/v1/posts", json={"posts": posts}).json()["error"]["message"]
    assert client.get("/v1/status").json()["pending"] == 0
    assert client.post("/v1/posts", json={"posts": posts[:1000]}).json()["stored"] == 1000


def test_a_full_inbox_says_to_come_back(lite):
    client, posts = Site(lite.database, inbox_limit=1).api("service"), [{"id": c, "text": "a"} for c in "ab"]
    first, second = (client.post("/v1/posts", json={"posts": posts}) for _ in range(2))
    assert (first.status_code, second.status_code, second.headers["Retry-After"]) == (202, 429, "30")


def test_any_id_can_be_named_in_a_path(lite):
    ids = [
        "at://did:plc:x/app.bsky.feed.post/3k",
        "a",
        "a/reports",
        "a/notice",
        "a%2Fb",
        "a/b",
        "a?b#c",
        "a\n",
        "é /",
    ]
    with on_loopback(lite.app) as url, httpx.Client(base_url=url, headers=lite.bearer("service")) as client:
        client.post("/v1/posts", json={"posts": [{"id": each, "text": repr(each)} for each in ids]})
        for each in ids:
            for kept in ("", "/:"):
                path = f"/v1/posts/{quote(each, safe=kept)}"
                assert client.post(f"{path}/reports", json={"reason": "False"}).status_code == 201
                assert client.get(path).json()["post"]["text"] == repr(each)
            assert len(client.get(path).json()["reports"]) == 2


def test_a_case_is_decided_appealed_overturned_audited_and_erased(site):
    case = case_of(site.database, "p1", "p2", "p3")
    service, auditor, admin = map(site.api, ("service", "auditor", "admin"))
    ann, bob = site.api("ann", "moderator"), site.api("bob", "moderator")
    assert ann.post("/v1/cases/next").json().items() >= {"id": case, "kind": "review", "size": 3}.items()
    assert bob.post("/v1/cases/next").status_code == 204
    assert auditor.get(f"/v1/cases/{case}").json()["leased_to"] == "ann"
    assert [p["id"] for p in all_pages(ann, f"/v1/cases/{case}/posts", "posts", limit=2)] == [
        "p1",
        "p2",
        "p3",
    ]

    path, removal = f"/v1/cases/{case}/decision", {"action": "remove", "reason": "Cut \ud83d and \0"}
    for bad in ({"action": "remove"}, removal | {"reason": " "}, removal | {"action": "\ud800"}, []):
        assert ann.post(path, content=json.dumps(bad)).status_code == 422
    assert bob.post(path, content=json.dumps(removal)).status_code == 409
    decision = ann.post(path, content=json.dumps(removal)).json()["id"]

    assert site.visitor().get(service.post("/v1/posts/p1/notice").json()["url"]).status_code == 200
    appeal = service.post("/v1/posts/p1/appeals", json={"reason": "A joke"}).json()["case_id"]
    assert ann.post(f"/v1/cases/{appeal}/take").status_code == 403
    assert bob.post("/v1/cases/next").json()["kind"] == "appeal"
    overturn = bob.post(f"/v1/cases/{appeal}/decision", json={"action": "allow", "reason": "It is"})
    assert overturn.json()["outcome"] == "overturned"

    assert len(auditor.get(f"/v1/decisions/{decision}").json()["posts"]) == 3
    assert len(all_pages(auditor, "/v1/audit", "events", moderator="ann", type="decision", limit=1)) == 3
    assert auditor.get("/v1/report").json()["reversal_rate"] == 1
    assert [len(auditor.get(f"/v1/statements?format={f}").text.splitlines()) for f in ("jsonl", "csv")] == [
        3,
        4,
    ]
    assert [each.post(f"/v1/decisions/{decision}/undo").status_code for each in (bob, ann)] == [403, 200]
    assert admin.post("/v1/erasures", json={"post_id": "p1"}).json()["posts"] == 1
    assert "cheese" not in service.get("/v1/posts/p1").text


def test_cases_are_paged_skipped_and_escalated(lite):
    keys = [case_of(lite.database, f"p{n}", priority=n // 4 / 3) for n in range(27)]
    ann, admin = lite.api("moderator"), lite.api("admin")
    assert [each["id"] for each in all_pages(ann, "/v1/cases", "cases")] == keys[::-1]
    taken = []
    for verb in ("skip", "escalate"):
        taken.append(ann.post("/v1/cases/next").json()["id"])
        assert ann.post(f"/v1/cases/{taken[-1]}/{verb}").status_code == 204
    assert taken[0] != taken[1]
    assert [each["id"] for each in admin.get("/v1/cases?holding=escalated").json()["cases"]] == taken[1:]
    assert [ann.get(f"/v1/cases?cursor={each}").status_code for each in ("x", "nan_1", "1_-1")] == [422] * 3


def test_the_enforcement_switch_is_thrown_and_read(lite):
    assert lite.api("admin").put("/v1/enforcement", json={"on": False}).json()["on"] is False
    assert lite.api("moderator").get("/v1/enforcement").json()["on"] is False


@pytest.mark.parametrize("caller", ["api", "browser"])
def test_the_docs_page_shows_every_call_and_loads_nothing_from_elsewhere(lite, caller):
    client = getattr(lite, caller)("auditor")
    page, paths = client.get("/docs").text, client.get("/openapi.json").json()["paths"]
    assert all(f"<code>{path}</code>" in page for path in paths)
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    assert not re.search(r'(src|href)="(https?:)?//|style=', page)
