from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import permutations

from msgspec.structs import replace

from fnd.posts.post import Post, Rejected, Share
from fnd.store import tables
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.reading.record import read_record
from fnd.store.work import leases
from fnd.store.work.inbox import leased_entries
from tests.store.steps import assess, rows, send

A, B = Post("p", text="first wording"), Post("p", text="second wording")


def texts(database, post_id="p"):
    return {version["version"]: version["text"] for version in read_record(database, post_id)["versions"]}


def test_a_post_reaches_the_stages_as_it_came(database):
    post = Post(
        "at://\t\\N\n😀",
        version=2**63 - 1,
        text='tab\t line\r\n back\\slash \\N \\. "quote" %s \u2028',
        author_id="\\N",
        links=("https://example.org",),
        published_at=datetime(2026, 1, 2, tzinfo=UTC),
        reach=5,
        shares=(Share("a", None, 1.5),),
    )
    send(database, post)
    [entry] = leased_entries(database, leases.grant(database, 10, 60))
    assert entry.post == post
    assert entry.received_at.tzinfo is UTC
    assert rows(database, tables.contents)[0].author_id == "\\N"


def test_a_message_sent_twice_is_a_duplicate(database):
    post = replace(A, reach=3, shares=(Share("a"),))
    assert send(database, post, post) == {"stored": 1, "duplicates": 1}
    assert send(database, post) == {"duplicates": 1}
    assert len(rows(database, tables.inbox)) == 1


def test_other_content_is_a_new_version_even_when_it_reverts(database):
    send(database, A, B)
    send(database, A)
    assert texts(database) == {1: A.text, 2: B.text, 3: A.text}


def test_a_partition_read_again_adds_no_versions(database):
    arrivals = [Arrival(post, "posts/0", offset) for offset, post in enumerate([A, A, B, A, B])]
    receive(database, arrivals)
    assert receive(database, arrivals) == {"duplicates": 5}
    assert len(texts(database)) == 4


def test_new_content_at_an_old_offset_is_stored(database):
    """As when a topic is deleted and made again."""
    receive(database, [Arrival(A, "posts/0", 100)])
    assert receive(database, [Arrival(B, "posts/0", 0)]) == {"stored": 1}


def test_stated_versions_end_the_same_in_any_order(database):
    edits = [replace(A, version=1), replace(B, version=2), replace(A, version=3)]
    for n, order in enumerate(permutations(edits)):
        send(database, *(replace(post, id=str(n)) for post in order * 2))
        assert texts(database, str(n)) == {1: A.text, 2: B.text, 3: A.text}
        assert read_record(database, str(n))["post"]["version"] == 3


def test_a_version_cannot_be_stated_again_with_other_content(database):
    assert send(database, replace(A, version=4), replace(B, version=4)) == {"stored": 1, "dead_letters": 1}
    assert texts(database) == {4: A.text}
    assert "version 4" in read_record(database, "p")["dead_letters"][0]["cause"]


def test_the_last_version_has_no_successor(database):
    assert send(database, replace(A, version=2**63 - 1), B) == {"stored": 1, "dead_letters": 1}


def test_reach_alone_makes_no_version_and_never_falls(database):
    send(database, replace(A, reach=1))
    assert send(database, Post("p", reach=50), Post("p", reach=20)) == {"updated": 1, "duplicates": 1}
    post = read_record(database, "p")["post"]
    assert (post["version"], post["text"], post["reach"]) == (1, A.text, 50)
    assert len(rows(database, tables.inbox)) == 1


def test_late_shares_append_a_verdict_to_the_same_version(database):
    send(database, A)
    assess(database)
    update = Post("p", shares=(Share("a"),))
    assert send(database, update, update) == {"updated": 1, "duplicates": 1}
    assess(database)
    first, second = read_record(database, "p")["verdicts"]
    assert (second["version"], second["cause"], second["sequence"]) == (1, "shares", 2)
    assert second["received_at"] == first["received_at"]
    assert [row.shares_revision for row in rows(database, tables.verdicts)] == [None, 1]


def test_an_update_that_overtakes_its_post_waits_for_it(database):
    assert send(database, Post("p", reach=9, shares=(Share("a"),))) == {"updated": 1}
    assert leases.grant(database, 10, 60) is None
    send(database, A)
    [entry] = leased_entries(database, leases.grant(database, 10, 60))
    assert entry.post == replace(A, version=1, reach=9, shares=(Share("a"),))


def test_a_delete_is_final_whenever_it_comes(database):
    delete = Post("p", deleted=True)
    assert send(database, delete, A) == {"deleted": 1, "skipped": 1}
    assert send(database, delete, B) == {"duplicates": 1, "skipped": 1}
    record = read_record(database, "p")
    assert record["post"]["deleted"]
    assert [event["type"] for event in record["audit"]] == ["deleted"]
    assert rows(database, tables.inbox) == []


def test_a_bad_message_is_kept_once_and_the_rest_go_on(database):
    bad = Rejected("not JSON: \0 \ud800", b"\xff\0{", row=2)
    assert send(database, A, bad) == {"stored": 1, "dead_letters": 1}
    send(database, bad)
    [letter] = rows(database, tables.dead_letters)
    assert (letter.cause, letter.raw, letter.position) == ("not JSON:  ?", b"\xff\0{", 2)


def test_overlapping_batches_store_each_post_once(database):
    posts = [Post(str(n), text="same") for n in range(300)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda batch: send(database, *batch), [posts, posts[::-1]] * 4))
    assert sum(outcome.get("stored", 0) for outcome in outcomes) == len(rows(database, tables.inbox)) == 300
