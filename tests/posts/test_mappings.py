"""Mappings, on invented messages in each platform's shape."""

import json

import pytest
from typer.testing import CliRunner

from fnd.cli.check import Faults
from fnd.cli.main import app
from fnd.errors import SetupError
from fnd.posts.layout import Layout
from fnd.posts.mappings.loading import load_mapping, mappings_by_topic
from fnd.posts.mappings.markup import html_links, html_text
from fnd.posts.post import Post, Rejected, Skipped

LINK = "https://gazette.example/a?b=1&c=2"
SKY_ID = "at://did:plc:wren/app.bsky.feed.post/3k"
SKY_POST = {
    "text": "gazette.example/a... #news",
    "createdAt": "2026-01-01T00:00:00Z",
    "langs": ["en"],
    "facets": [{"features": [{"uri": LINK}]}, {"features": [{"tag": "news"}]}],
    "embed": {"external": {"uri": LINK}},
}
STATUS = {
    "id": "7",
    "created_at": "2026-01-01T00:00:00.000Z",
    "edited_at": None,
    "visibility": "public",
    "spoiler_text": "",
    "url": "https://toots.example/@wren/7",
    "account": {"id": "3"},
    "reblog": None,
    "content": "<p>It&#39;s &lt;b&gt;<br>so, "
    '<a href="https://toots.example/@finch" class="u-url mention">@finch</a>'
    '</p><p><a href="https://gazette.example/a?b=1&amp;c=2"><span>gazette</span>.example</a></p>',
}
TWEET = {"id": "20", "edit_history_tweet_ids": ["10", "20"], "text": "cut", "author_id": "3"}


def read(name, message):
    return load_mapping(name).apply(message, b"raw")


def sky_v1(**changes):
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k", "record": SKY_POST}
    return {"did": "did:plc:wren", "time_us": 1767225600000001, "kind": "commit", "commit": commit | changes}


def sky_v2(**changes):
    payload = {"did": "did:plc:wren", "time": "2026-01-01T00:00:00.000001Z", **sky_v1(**changes)["commit"]}
    return {"$type": "message", "payload": payload}


def event(name, **changes):
    return {"stream": ["public"], "event": name, "payload": json.dumps(STATUS | changes)}


def written(tmp_path, text, name="ours.toml"):
    (tmp_path / name).write_text(text)
    return str(tmp_path / name)


@pytest.mark.parametrize("wire", [sky_v1, sky_v2])
def test_jetstream(wire):
    [post] = read("jetstream", wire())
    assert (post.id, post.version, post.links, post.url) == (SKY_ID, 1767225600000001, (LINK,), None)
    assert post.permalink == "https://bsky.app/profile/did:plc:wren/post/3k"
    assert read("jetstream", wire(operation="delete", record=None)) == [Post(SKY_ID, deleted=True)]
    assert read("jetstream", wire(operation="delete", collection="app.bsky.feed.like")) == [Skipped()]
    [undated] = read("jetstream", wire(record=SKY_POST | {"createdAt": "soon"}))
    assert (undated.text, undated.published_at) == (post.text, None)


def test_a_character_reference_may_have_any_count_of_digits():
    assert (
        html_text(f"&#{'0' * 5000}65; &#x{'0' * 5000}42; &#{'9' * 5000}; &#0; &#; &#x;")
        == "A B \ufffd \ufffd &#; &#x;"
    )


def test_mastodon():
    [post] = read("mastodon", STATUS)
    assert post.text == "It's <b>\nso, @finch\n\ngazette.example"
    assert (post.id, post.links, post.url, post.permalink) == ("7", (LINK,), None, STATUS["url"])
    assert read("mastodon", event("update")) == [post]
    assert read("mastodon", [STATUS, STATUS]) == [post, post]
    [edit] = read("mastodon", event("status.update", edited_at="2026-01-02T00:00:00Z", spoiler_text="Mind"))
    assert edit.version > post.version
    assert edit.text == f"Mind\n\n{post.text}"
    assert read("mastodon", {"event": "delete", "payload": "7"}) == [Post("7", deleted=True)]


def test_twitter():
    long = {"text": "whole", "entities": {"urls": [{"url": "https://t.co/x", "expanded_url": LINK}]}}
    [post] = read("twitter", {"data": TWEET | {"note_tweet": long}})
    assert (post.id, post.version, post.text, post.links, post.url) == ("10", 2, "whole", (LINK,), None)
    assert [each.version for each in read("twitter", {"data": [TWEET, TWEET | {"id": "10"}]})] == [2, 1]
    assert read("twitter", TWEET)[0].text == "cut"
    assert read("twitter", {"data": {"delete": {"tweet": {"id": "10"}}}}) == [Post("10", deleted=True)]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jetstream", {"did": "did:plc:wren", "kind": "identity", "identity": {}}),
        ("jetstream", {"$type": "error", "error": "ConsumerTooSlow"}),
        *[("mastodon", event("update", visibility=each)) for each in ("unlisted", "private", "direct", None)],
        ("mastodon", STATUS | {"reblog": STATUS}),
        ("mastodon", event("notification")),
        ("mastodon", {"event": "filters_changed"}),
        ("mastodon", []),
        ("twitter", {"data": [TWEET], "includes": {"users": [{"id": "3", "protected": True}]}}),
        ("twitter", {"meta": {"result_count": 0}}),
    ],
)
def test_what_is_not_a_public_post_is_skipped(name, message):
    assert read(name, message) == [Skipped()]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jetstream", 7),
        ("jetstream", sky_v1(rkey=None)),
        ("jetstream", sky_v1(record={"text": {}})),
        ("mastodon", {"event": "update", "payload": "{broken"}),
        ("mastodon", STATUS | {"content": {"a": 1}}),
        ("mastodon", STATUS | {"edited_at": "never"}),
        ("twitter", {"data": [TWEET] * 1001}),
    ],
)
def test_a_damaged_message_is_rejected_whole(name, message):
    [rejected] = read(name, message)
    assert isinstance(rejected, Rejected)
    assert rejected.raw == b"raw"


def test_one_bad_post_spoils_no_other_in_its_message():
    assert [type(each) for each in read("mastodon", [STATUS, 1, 2])] == [Rejected, Post]


@pytest.mark.parametrize("piece", ["<a", '<a "', "<a '\"", "<a x ", "&", "<"])
def test_a_mebibyte_of_unclosed_html_stays_text(piece):
    markup = piece * (2**20 // len(piece))
    assert (html_text(markup), html_links(markup)) == (markup.strip(), [])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("fields = [", "ours.toml"),
        ('fields.txet = "a"', "`txet` is unknown"),
        ('fields.text = "a..b"', "fields.text: .* empty step"),
        ('fields.text = "@post.a"', "@post is not defined"),
        ('fields.text = { from = "a", as = "pdf" }', "html_text"),
        ('fields.text = "a"\nskip = [{ when = "a" }]', "skip: "),
        ('fields.text = "a"\nskipp = []', "skipp"),
        ('fields.text = "a"\nversion = { field = "v", edit_time = "t" }', "version: give one"),
    ],
)
def test_a_faulty_mapping_is_refused_when_loaded(tmp_path, text, complaint):
    with pytest.raises(SetupError, match=complaint):
        load_mapping(written(tmp_path, text))


def test_a_mapping_for_each_topic():
    chosen = mappings_by_topic("mastodon, b=twitter, c=none", ["a", "b", "c"])
    assert [each and each.versions for each in chosen.values()] == ["edit_time", "field", None]
    for setting, complaint in [("d=twitter", "topic d"), ("twitter,mastodon", "two"), ("sky", "jetstream")]:
        with pytest.raises(SetupError, match=complaint):
            mappings_by_topic(setting, ["a"])


def test_a_table_is_mapped_by_its_headings(tmp_path):
    mapping = load_mapping(written(tmp_path, 'fields.text = "words"'))
    written(tmp_path, "Words,other\nHello,x\n", "posts.csv")
    assert list(Faults().valid_posts(tmp_path / "posts.csv", mapping, Layout())) == [Post("1", text="Hello")]


def test_check_and_submit_count_what_they_skip(tmp_path):
    messages = [sky_v1(), sky_v2(), sky_v1(collection="app.bsky.feed.like"), sky_v2(operation="delete")]
    file = written(tmp_path, "\n".join(map(json.dumps, messages)), "sky.jsonl")
    faults = Faults()
    assert len(list(faults.valid_posts(tmp_path / "sky.jsonl", load_mapping("jetstream"), Layout()))) == 2
    assert (faults.skipped, faults.count) == (2, 0)
    result = CliRunner().invoke(app, ["submit", file, "--mapping", "jetstream"], catch_exceptions=False)
    once = dict.fromkeys(["stored", "duplicates", "skipped", "deleted"], 1)
    assert json.loads(result.stdout) == once | {"updated": 0, "dead_letters": 0}
