import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pkgutil import iter_modules

import pytest
from msgspec.structs import replace
from sqlalchemy import JSON, LargeBinary, Text

from fnd.errors import InputError
from fnd.evidence.live.reply import Reply
from fnd.posts.post import Post, Rejected, Share
from fnd.review import queue, reports
from fnd.review.deciding import appeals, applying, decisions, inheritance
from fnd.review.deciding.findings import Finding
from fnd.review.erasure import erasing
from fnd.review.erasure.erasing import erase
from fnd.review.post_locks import find_post
from fnd.scoring.verdict import Match
from fnd.settings import Settings
from fnd.store import tables
from fnd.store.audit.verification import verify
from fnd.store.case_totals import lock_grouping
from fnd.store.evidence_tables import claims
from fnd.store.forgetting import retention
from fnd.store.forgetting.mentions import possible_ids
from fnd.store.forgetting.striking import strike
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.reading.record import read_record
from fnd.store.tables.cases import case_wordings, cases
from fnd.store.tables.decisions import decision_reasons
from fnd.store.work.lookup_limits import cache_reply
from tests.review.audit_steps import case_of, decide, stored, tables_holding
from tests.store.steps import assess, commit, rows, send, take

MARK = "zq7marker"
POST = Post(f"p-{MARK}", text=f"The {MARK} dam has burst", author_id=f"u-{MARK}", shares=(Share(MARK),))

# Every column of text or bytes, by what erasure does about it.
ERASED = {
    "appeals": "reason",
    "case_posts": "digest",
    "case_wordings": "encoder vector terms body",
    "claim_vectors": "encoder digest vector",
    "claims": "id body",
    "contents": "digest author_id body",
    "dead_letters": "digest stream cause raw record_key",
    "decided_copies": "digest action",
    "decision_reasons": "reason claim_id",
    "escalations": "note",
    "follow_ups": "kind lease_token",
    "inbox": "cause lease_token failure",
    "lookup_cache": "digest body",
    "lookups": "query body unanswered",
    "messages": "post_id body",
    "narratives": "model text",
    "outbox": "receiver",
    "reports": "reason",
    "share_trees": "digest body",
}
NOTHING_OF_A_POST = {
    "activations": "bundle_id",
    "appeals": "state",
    "audit_events": "event_id type actor detail",
    "audit_seals": "entries hash",
    "audit_unsealed": "entries",
    "case_bars": "moderator",
    "cases": "kind origin state leased_to",
    "claim_sweep": "awaited",
    "decisions": "kind action actor",
    "enforcement": "switched_by",
    "escalations": "actor",
    "follow_up_counts": "kind outcome",
    "hash_keys": "name secret",
    "known_browsers": "hash",
    "leases": "token stage",
    "login_attempts": "subject",
    "lookup_turns": "service",
    "message_counts": "reader stream",
    "receivers": "name",
    "registrations": "bundle_id",
    "repeats": "stream",
    "rulings": "action previous_action",
    "sessions": "hash",
    "source_ratings": "id body",
    "users": "name folded_name role password_hash token_hash",
    "verdict_hours": "verdict",
    "verdicts": "cause verdict confidence action signals flags bundle_id backend",
    "versions": "stream",
}
KEPT_TO_BAR_A_REPLAY = {"posts": "id_hash", "tombstones": "kind hash"}
BEYOND_REACH = {"bundle_files": "bundle_id name content"}


def test_every_column_of_text_or_bytes_is_classified():
    for module in iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    groups = (ERASED, NOTHING_OF_A_POST, KEPT_TO_BAR_A_REPLAY, BEYOND_REACH)
    classified = {(table, name) for each in groups for table, names in each.items() for name in names.split()}
    assert classified == {
        (name, column.name)
        for name, table in tables.metadata.tables.items()
        for column in table.columns
        if isinstance(column.type, Text | LargeBinary | JSON)
    }


def plant(database):
    """Puts the mark wherever people and workers can, given that POST is stored and assessed."""
    key, now = find_post(database, POST.id), datetime.now(UTC)
    case_key = case_of(database, [POST.id])
    reports.report(database, POST.id, f"reported {MARK}", "platform")
    queue.take(database, Settings(), case_key, "bo", False)
    queue.escalate(database, Settings(), case_key, "bo", False, f"noted {MARK}")
    decide(database, case_key, reason=f"because {MARK}", finding=Finding(POST.text, "false"))
    appeals.open_appeal(database, Settings(), POST.id, f"appealed {MARK}", "platform")
    cache_reply(database, b"digest", Reply([], []), 60)
    with database.transaction() as connection:
        verdict_key = rows(database, tables.verdicts)[0].event_key
        connection.execute(tables.lookup_cache.update().values(body=MARK))
        connection.execute(tables.narratives.insert().values(event_key=verdict_key, model="m", text=MARK))
        looked_up = {"query": MARK, "found": False, "body": "{}", "unanswered": "", "at": now}
        connection.execute(tables.lookups.insert().values(post_key=key, version=1, **looked_up))
        wording = {"encoder": "e", "vector": b"", "terms": b"", "body": MARK}
        connection.execute(case_wordings.insert().values(case_key=case_key, post_key=key, **wording))


PLANTED = {
    *("appeals", "case_wordings", "claims", "contents", "dead_letters", "decision_reasons", "escalations"),
    *("lookup_cache", "lookups", "messages", "narratives", "reports", "share_trees"),
}


def test_nothing_is_left_and_nothing_comes_back(database, home):
    broken = Rejected(f"bad {MARK}", b'{"text": "\\u0041", "id": "p-\\u007aq7marker", "reach": ')
    messages = [POST, replace(POST, version=1, text=f"other {MARK}"), broken]
    stored(database, *messages, Post("bystander", text="words"), Rejected("bad", b'{"id": "bystander"'))
    plant(database)
    send(database, replace(POST, text=f"an edit, in flight {MARK}"))
    in_flight = take(database)
    assert tables_holding(database, MARK) == PLANTED
    erased = erase(database, post_id=POST.id)
    assert erased.posts == 1 and set(erased.removed) >= PLANTED | {"inbox", "outbox"}
    assert all(word in str(erased.cannot_reach) for word in ("Kafka", "backups", "bundles"))
    assert commit(database, *in_flight) == {}
    assert send(database, *messages) == {"skipped": 3}
    assert tables_holding(database, MARK) == set()
    if database.is_sqlite:
        assert [path.name for path in home.iterdir() if MARK.encode() in path.read_bytes()] == []
    assert verify(database).fault is None
    record = read_record(database, POST.id)
    assert (record["post"]["erased"], record["audit"][-1]["type"]) == (True, "erased")
    assert [each["state"] for each in record["appeals"]] == ["moot"]
    assert [case.state for case in rows(database, cases)] == ["decided", "closed"]
    assert read_record(database, "bystander")["post"]["text"] == "words"
    assert len(rows(database, tables.dead_letters)) == 1
    assert erase(database, post_id=POST.id).posts == 0


def test_a_replay_of_the_real_topic_brings_nothing_back(box):
    def taken(total):
        box.wait_until(lambda: sum(box.status()["messages"].values()) >= total, seconds=90)

    post = {"id": POST.id, "text": POST.text, "author_id": POST.author_id, "shares": [{"account": MARK}]}
    shared = {"id": "other", "text": "words", "shares": [{"account": POST.author_id}]}
    values = [json.dumps(each).encode() for each in (post, post | {"reach": "many"}, shared)]
    box.produce([*values, values[0][:-9]], key=b"one partition")
    first = box.start("ingest")
    taken(4)
    first.kill()
    assess(box.database)
    plant(box.database)
    box.produce([json.dumps(post | {"id": "unread when erased"}).encode()])
    assert tables_holding(box.database, MARK) == PLANTED
    erase(box.database, author_id=POST.author_id)
    box.produce([json.dumps({"id": "later", "text": "words"}).encode()])
    box.start("ingest", FND_KAFKA_GROUP=f"{box.settings.kafka_group}-again")
    taken(10)
    assert tables_holding(box.database, MARK) == set()
    assert (box.status()["pending"], verify(box.database).fault) == (1, None)


def test_an_erasure_can_come_before_its_post(database):
    erase(database, post_id=POST.id)
    numbered = Arrival(POST, "file:a", 1, numbered=True)
    assert receive(database, [Arrival(POST), numbered, Arrival(Rejected("bad", POST.id.encode()))]) == {
        "skipped": 3
    }
    assert tables_holding(database, MARK) == set()


def test_an_author_is_moderated_again_for_what_they_write_later(database, monkeypatch):
    monkeypatch.setattr("fnd.review.erasure.erasing._BATCH", 2)
    tree = (Share("author-1", None, 1.0, 30.0, 7), Share("friend", "author-1", 2.0))
    other = Post("other", text="words", shares=tree)
    stored(database, *(Post(f"p{n}", text=MARK, author_id="author-1") for n in range(5)), other)
    assert erase(database, author_id="author-1").posts == 5
    first, second = read_record(database, "other")["post"]["shares"]
    assert (second["parent"], set(first)) == (first["account"], {"account", "delay_seconds"})
    old, now = Post("old", text=MARK, author_id="author-1"), time.time() * 1000
    broken = Rejected("bad", b'{"author_id": "author-1"')
    replayed = [
        Arrival(Post("old", shares=(Share(MARK),))),
        Arrival(old, sent_ms=now - 60_000),
        Arrival(replace(old, id="dated", published_at=datetime(2020, 1, 1, tzinfo=UTC))),
        Arrival(Post("old", shares=(Share(MARK), Share("more")))),
        Arrival(broken),
        Arrival(other),
    ]
    assert receive(database, replayed) == {"updated": 1, "skipped": 4, "duplicates": 1}
    assert tables_holding(database, MARK) == tables_holding(database, "author-1") == set()
    backdated = replace(old, id="new", published_at=datetime(2020, 1, 1, tzinfo=UTC))
    later = [backdated, replace(broken, timestamp_ms=int(now + 1000))]
    outcomes = receive(database, [Arrival(each, sent_ms=now + 1000) for each in later])
    assert outcomes == {"stored": 1, "dead_letters": 1}
    assert verify(database).fault is None


def test_a_reason_and_a_finding_outlast_all_but_the_last_post(database):
    hoax = "The dam has burst above the town"
    stored(database, Post("post-a", text=f"{hoax}, says Jo Marsh of Elm Row"), Post("post-b", text=hoax))
    reason = "No flood. POST-A even says jo marsh of elm row."
    decide(database, case_of(database, ["post-a", "post-b"]), reason=reason, finding=Finding(hoax, "false"))
    erase(database, post_id="post-a")
    assert rows(database, decision_reasons)[0].reason == "No flood. [erased] even [erased]."
    (claim,) = rows(database, claims)
    assert claim.ended is None and hoax in claim.body
    send(database, Post("citing", text="words"))
    lease, verdicts = take(database)
    cites = {"matches": [Match(claim.id, 0.9, "asserts", "false", None, hoax)], "explanation": hoax}
    commit(database, lease, {key: replace(verdict, **cites) for key, verdict in verdicts.items()})
    erase(database, post_id="post-b")
    assert rows(database, decision_reasons) == [] and rows(database, claims)[0].ended
    assert tables_holding(database, "has burst") == set()


def test_an_open_case_goes_on_without_the_post(database):
    stored(database, Post("a", text="words"), Post("b", text="words"))
    case_of(database, "ab")
    erase(database, post_id="a")
    assert [(case.state, case.size) for case in rows(database, cases)] == [("open", 1)]


def test_retention_spares_what_is_under_review_and_then_prunes_it(database):
    def pruned(days_on):
        steps = retention.prune(database, 30, 183, datetime.now(UTC) + timedelta(days_on))
        return sum(step.posts for step in steps)

    stored(database, POST, Post("waiting", text="words"), Post("ruled", text="words"))
    plant(database)
    case_of(database, ["waiting"])
    decide(database, case_of(database, ["ruled"]), reason="a reason of its own")
    with database.transaction() as connection:
        connection.execute(tables.outbox.delete())
    assert (pruned(100), pruned(200)) == (0, 1)
    assert tables_holding(database, "a reason of its own") == set()
    decide(database, read_record(database, POST.id)["appeals"][0]["case_id"], "allow", MARK, "cy")
    with database.transaction() as connection:
        connection.execute(tables.outbox.delete())
    assert pruned(200) == 1
    assert tables_holding(database, MARK) == {"claims", "lookup_cache"}
    assert verify(database).fault is None


@pytest.mark.parametrize(
    "names", [{}, {"post_id": ""}, {"post_id": "a", "author_id": "b"}, {"author_id": "\0"}]
)
def test_exactly_one_usable_id_is_needed(names):
    with pytest.raises(InputError):
        erase(None, **names)


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ('It says "Elm Row", not "Oak Row".', 'It says "[erased]", not "Oak Row".'),
        ("Jo Marsh or @u77, see https://x.example/p/1.", "[erased] or [erased], see [erased]."),
        ("Call 5550199 about the dam", "Call [erased] about the dam"),
        ("他说大坝已经决堤", "他说[erased]"),
    ],
)
def test_what_is_struck(written, left):
    text = "The dam at Elm Row: ring 5550199. 大坝已经决堤了"
    post = Post("p1", text=text, author="Jo Marsh", author_id="u77", permalink="https://x.example/p/1")
    assert strike(written, [post]) == left


def test_a_short_value_is_an_id_only_where_one_is_expected():
    found = possible_ids(b'{"version": 1, "post_id": 22, "text": "3", "authorId": "u4", "x', b"k")
    assert found == {"22", "u4", "k"}
    assert possible_ids(b'7,"some text",8', None) == {"7", "some text"}


def await_blocked_session(database):
    sessions = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    for _ in range(600):
        with database.snapshot() as connection:
            if connection.exec_driver_sql(f"{sessions} AND wait_event_type = 'Lock'").scalar():
                return
        time.sleep(0.05)
    raise AssertionError("no session waits for a lock")


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
@pytest.mark.parametrize("other", ["undo", "worker"])
def test_erasure_does_not_deadlock_with_the_end_of_an_inheritance(database, other):
    stored(database, POST)
    decision = decide(database, case_of(database, [POST.id]))
    with ThreadPoolExecutor(1) as pool, database.transaction() as connection:
        if other == "undo":
            inheritance.forget(connection, decision)
        else:
            inheritance.open_since(connection, hours=0)
        erasing = pool.submit(erase, database, post_id=POST.id)
        await_blocked_session(database)
        lock_grouping(connection)
    assert erasing.result().posts == 1
    assert tables_holding(database, MARK) == set()


def test_a_reason_is_struck_though_its_decision_was_undone_before_reaching_the_post(database, monkeypatch):
    monkeypatch.setattr(applying, "CHUNK", 1)  # so that nothing is applied in the request
    stored(database, Post("a", text="So says Jo Marsh of Elm Row"), Post("b", text="The dam has burst"))
    case = case_of(database, ["a", "b"])
    queue.take(database, Settings(), case, "ann", False)
    decided = decisions.decide(
        database, Settings(), case, "ann", False, "remove", "Names jo marsh of elm row"
    )
    decisions.undo(database, Settings(), decided.id, "ann", False)
    erase(database, post_id="a")
    assert tables_holding(database, "marsh") == set()


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_simultaneous_erasures_strike_a_finding_that_their_posts_share(database, monkeypatch):
    hoax = "The dam has burst above the town"
    stored(database, Post("post-a", text=hoax), Post("post-b", text=hoax))
    decide(database, case_of(database, ["post-a", "post-b"]), finding=Finding(hoax, "false"))
    strike_findings, second = erasing.strike_findings, []

    def strike_while_another_starts(connection, keys):
        removed = strike_findings(connection, keys)
        monkeypatch.setattr(erasing, "strike_findings", strike_findings)
        second.append(pool.submit(erase, database, post_id="post-b"))
        await_blocked_session(database)
        return removed

    monkeypatch.setattr(erasing, "strike_findings", strike_while_another_starts)
    with ThreadPoolExecutor(1) as pool:
        erased = erase(database, post_id="post-a")
    assert (erased.posts, second[0].result().posts) == (1, 1)
    assert tables_holding(database, "has burst") == set()
    assert any("`reasons` under FND_HOME" in each for each in erased.cannot_reach)
