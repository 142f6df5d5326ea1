"""The `explain` stage on made-up verdicts, with a real database and servers on loopback."""

import json
import threading
import time
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from fnd.pipeline.explaining.explainer import Explainer, next_job
from fnd.pipeline.explaining.follow_up_rules import FollowUpRules
from fnd.posts.post import Post, Share
from fnd.scoring.verdict import Signal
from fnd.settings import Settings
from fnd.store import tables
from fnd.store.reading.record import read_record
from fnd.store.reading.status import read_status
from fnd.store.verdicts import commit_verdicts
from fnd.store.work import follow_ups, leases
from fnd.store.work.inbox import leased_entries
from fnd.store.work.lookup_limits import take_turn
from tests.evidence.search_servers import CLAIMS, NEWS, article, fact_check, news, search_server
from tests.explain.llm_servers import serving
from tests.store.steps import PROVENANCE, commit, rows, send, take, verdict_on

POST = Post("p", text="the dam above town has burst")
FAITHFUL = "The post is likely false, going by its wording."


@pytest.fixture
def llm():
    with serving(lambda _: FAITHFUL) as server:
        server.settings = {"llm_url": server.url}
        yield server


@pytest.fixture
def search():
    with search_server() as server:
        server.settings["lookups_per_minute"] = 10**6
        server.replies[CLAIMS] = {"claims": [fact_check("The dam has burst")]}
        yield server


def assess(database, server, *posts):
    send(database, *posts)
    lease, verdicts = take(database)
    rules = FollowUpRules(Settings(**server.settings), threshold=0.9)
    commit_verdicts(database, lease.token, verdicts, PROVENANCE, rules.owed)


def explain(database, server, kind, **more):
    """Does one batch, and says whether there was one."""
    settings = Settings(**server.settings | more)
    if job := next_job(database, settings, kind):
        Explainer(database, settings).explain(job)
    return job is not None


def change_follow_ups(database, **values):
    with database.transaction() as connection:
        connection.execute(tables.follow_ups.update().values(values))


def outcomes(database, kind):
    return {name: count for name, count in read_status(database)[f"{kind}s"].items() if count}


@pytest.mark.parametrize(
    ("label", "risk", "freshness", "cause", "owed"),
    [
        ("LIKELY_FALSE", 0.75, None, "first", ["narrative", "lookup"]),
        ("LIKELY_FALSE", 0.75, 0.5, "lookup", ["narrative"]),
        ("FALSE", 0.99, 0.95, "first", ["narrative"]),
        ("UNCERTAIN", 0.65, None, "first", ["lookup"]),
        ("UNCERTAIN", 0.65, 0.5, "shares", []),
        ("UNCERTAIN", 0.1, 0.5, "first", ["lookup"]),
        ("UNCERTAIN", 0.1, 0.05, "first", []),
        ("NOT_ASSESSED", None, 0.5, "first", []),
    ],
)
def test_what_a_verdict_is_owed(label, risk, freshness, cause, owed):
    signals = {"freshness": Signal(freshness, 0.0)} if freshness else {}
    verdict = replace(verdict_on(POST), verdict=label, risk=risk, signals=signals)
    assert FollowUpRules(Settings(follow_ups="narrative,lookup"), 0.7).owed(verdict, cause) == owed
    for settings in (Settings(), Settings(llm_model="m", follow_ups="none")):
        assert FollowUpRules(settings, 0.7).owed(verdict, cause) == []


def test_follow_ups_commit_with_their_verdict_or_not_at_all(database, llm, monkeypatch):
    monkeypatch.setattr("fnd.store.verdicts.wake", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        assess(database, llm, POST)
    assert rows(database, tables.follow_ups) == []


def test_a_narrative_is_stored_and_published_once(database, llm):
    assess(database, llm, POST)
    settings = Settings(**llm.settings)
    job, explainer = next_job(database, settings, "narrative"), Explainer(database, settings)
    explainer.explain(job)
    explainer.explain(job)
    verdict, narrative = (json.loads(row.body) for row in rows(database, tables.messages))
    envelope = {"event_id": narrative["event_id"], "sequence": 2, "type": "narrative"}
    assert narrative == verdict | envelope | {"narrative": FAITHFUL}
    assert len(rows(database, tables.outbox)) == 2
    record = read_record(database, "p")
    assert [verdict["narrative"] for verdict in record["verdicts"]] == [FAITHFUL]
    assert [event["type"] for event in record["audit"]] == ["verdict", "narrative"]
    assert outcomes(database, "narrative") == {"written": 1}


def test_a_dropped_narrative_is_counted_and_the_template_stands(database, llm):
    llm.answer = lambda _: "The post is likely false, since 4,000 dams stand."
    assess(database, llm, POST)
    explain(database, llm, "narrative")
    [(outcome, count)] = outcomes(database, "narrative").items()
    assert (outcome.startswith("dropped_"), count) == (True, 1)
    assert "narrative" not in read_record(database, "p")["verdicts"][0]
    assert len(rows(database, tables.outbox)) == 1


@pytest.mark.parametrize("during_the_call", [False, True])
@pytest.mark.parametrize(
    ("message", "outcome"),
    [(Post("p", deleted=True), "deleted"), (Post("p", shares=(Share("a"),)), "superseded")],
)
def test_no_narrative_follows_a_delete_or_a_recheck(database, llm, message, outcome, during_the_call):
    def overtake(_request=None):
        send(database, message)
        if not message.deleted:
            commit(database, *take(database))
        return FAITHFUL

    assess(database, llm, POST)
    llm.answer = overtake
    if not during_the_call:
        overtake()
    explain(database, llm, "narrative")
    assert outcomes(database, "narrative") == {outcome: 1}
    assert (len(llm.requests), rows(database, tables.narratives)) == (during_the_call, [])


def test_narratives_wait_out_a_backlog(database, llm):
    assess(database, llm, POST)
    send(database, Post("a", text="words"), Post("b", text="words"))
    assert not explain(database, llm, "narrative", narrative_backlog=1)
    commit(database, *take(database, size=1))
    assert explain(database, llm, "narrative", narrative_backlog=1)


@pytest.mark.parametrize("lacking", [{}, {"llm_url": None}], ids=["outage", "worker without the setting"])
def test_a_narrative_is_retried_later(database, llm, lacking):
    llm.answer = lambda _: (503, [])
    assess(database, llm, POST)
    [queued] = rows(database, tables.follow_ups)
    change_follow_ups(database, attempts=50)
    explain(database, llm, "narrative", **lacking)
    assert rows(database, tables.follow_ups)[0].due >= queued.due + 900
    llm.answer = lambda _: FAITHFUL
    assert not explain(database, llm, "narrative")
    change_follow_ups(database, due=0)
    explain(database, llm, "narrative")
    assert outcomes(database, "narrative") == {"written": 1}


def test_a_dead_workers_batch_comes_back_singly(database, llm):
    assess(database, llm, POST, replace(POST, id="q"))
    job = follow_ups.grant(database, "narrative", 60)
    assert len(follow_ups.begin(database, job, seconds=-1)) == 2
    follow_ups.release_expired(database)
    change_follow_ups(database, due=0)
    assert [explain(database, llm, "narrative") for _ in range(3)] == [True, True, False]
    assert outcomes(database, "narrative") == {"written": 2}


def test_one_batch_waits_for_a_worker_at_a_time(database, search):
    assess(database, search, *(replace(POST, id=str(n)) for n in range(20)))
    job = follow_ups.grant(database, "lookup", 60)
    assert follow_ups.grant(database, "lookup", 60) is None
    follow_ups.begin(database, job, 60)
    assert follow_ups.grant(database, "lookup", -1)
    follow_ups.release_expired(database)
    assert follow_ups.grant(database, "lookup", 60)
    assert {row.attempts for row in rows(database, tables.follow_ups)} == {0}


def test_a_slow_call_keeps_its_lease(database, llm):
    renewed = threading.Event()

    def answer(_request):
        [first] = rows(database, tables.follow_ups)
        while rows(database, tables.follow_ups)[0].expires == first.expires:
            time.sleep(0.01)
        renewed.set()
        return FAITHFUL

    llm.answer = answer
    assess(database, llm, POST)
    explain(database, llm, "narrative", lease_seconds=0.1)
    assert renewed.is_set()


def test_a_reply_is_stored_and_given_to_every_later_recheck(database, search):
    search.replies[NEWS] = news(article("The dam holds"))
    assess(database, search, POST)
    explain(database, search, "lookup")
    [stored] = read_record(database, "p")["lookups"]
    assert (stored["query"], stored["unanswered"]) == (POST.text, [])
    assert (stored["claims"][0]["live"], stored["articles"][0]["title"]) == (True, "The dam holds")
    send(database, Post("p", shares=(Share("a"),)), replace(POST, text="an edit"))
    assert [row.cause for row in rows(database, tables.inbox)] == ["lookup", "shares", "first"]
    entries = leased_entries(database, leases.grant(database, 10, 60))
    assert [entry.found and entry.found.key for entry in entries] == [stored["lookup_key"]] * 2 + [None]
    assert entries[0].received_at == rows(database, tables.versions)[0].received_at
    assert "dam" not in repr(rows(database, tables.audit_events))


def test_a_recheck_read_before_the_reply_cannot_undo_it(database, search):
    assess(database, search, POST)
    send(database, Post("p", shares=(Share("a"),)))
    slow = take(database)
    explain(database, search, "lookup")
    assert commit(database, *slow) == {}
    assert [(row.cause, row.shares_revision) for row in rows(database, tables.inbox)] == [("lookup", 1)]


def test_look_ups_that_cause_no_recheck(database, search):
    search.replies[CLAIMS] = {}
    assess(database, search, POST, Post("short", text="wow"), Post("gone", text="never sent to anyone"))
    send(database, Post("gone", deleted=True))
    explain(database, search, "lookup")
    assert outcomes(database, "lookup") == {"empty": 1, "too_few_words": 1, "deleted": 1}
    assert (len(search.calls), rows(database, tables.inbox)) == (2, [])


def test_a_post_deleted_during_its_look_up_keeps_nothing(database, search):
    search.replies[NEWS] = lambda handler: send(database, Post("p", deleted=True)) and handler.answer(news())
    assess(database, search, POST)
    explain(database, search, "lookup")
    assert outcomes(database, "lookup") == {"deleted": 1}
    assert rows(database, tables.lookups) == rows(database, tables.inbox) == []


@pytest.mark.parametrize(("lifetime", "calls"), [(3600, 2), (0, 4)])
def test_copies_share_a_reply_for_its_lifetime(database, search, lifetime, calls):
    for name in "ab":
        assess(database, search, Post(name, text=f"@{name} {POST.text} https://{name}.example"))
    explain(database, search, "lookup", lookup_cache_seconds=lifetime)
    assert (len(search.calls), outcomes(database, "lookup")) == (calls, {"found": 2})


def test_turns_are_spaced_for_each_service(database):
    hours = [round(take_turn(database, service, 3600) / 3600) for service in "aaba"]
    assert hours == [0, 1, 0, 2]


def test_an_outage_costs_a_call_a_service_and_is_given_up_after_a_day(database, search):
    search.replies = {CLAIMS: 503, NEWS: 503}
    assess(database, search, POST, Post("q", text="quite other words"))
    explain(database, search, "lookup")
    assert (len(search.calls), outcomes(database, "lookup")) == (2, {"pending": 2})
    change_follow_ups(database, due=0, queued_at=datetime.now(UTC) - follow_ups.PATIENCE)
    while explain(database, search, "lookup"):
        pass
    assert (len(search.calls), outcomes(database, "lookup")) == (2, {"given_up": 2})
    assert rows(database, tables.lookups) == rows(database, tables.lookup_cache) == []


def test_one_service_is_enough_once_the_other_has_been_retried(database, search):
    search.replies[NEWS] = 503
    assess(database, search, POST)
    while explain(database, search, "lookup"):
        change_follow_ups(database, due=0)
    assert [path for path, _ in search.calls] == [CLAIMS] + [NEWS] * 4
    assert read_record(database, "p")["lookups"][0]["unanswered"] == ["news"]


def test_an_explain_worker_needs_no_bundle_and_outlasts_being_killed(box, llm, tmp_path):
    may_answer = threading.Event()
    llm.answer = lambda _: may_answer.wait() and FAITHFUL
    assess(box.database, llm, POST)
    variables = {"FND_LLM_URL": llm.url, "FND_LEASE_SECONDS": "1", "FND_MODEL": str(tmp_path / "none")}
    command = ("run", "--stages", "explain", "--concurrency", "1")
    box.start("dispatch", FND_LEASE_SECONDS="5")
    first = box.start(*command, **variables)
    box.wait_until(lambda: llm.requests)
    first.kill()
    may_answer.set()
    box.start(*command, **variables)
    box.wait_until(lambda: outcomes(box.database, "narrative") == {"written": 1})
    assert [event["type"] for event in read_record(box.database, "p")["audit"]] == ["verdict", "narrative"]
