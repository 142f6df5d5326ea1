import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from fnd.errors import UnavailableError
from fnd.posts.post import Post, Share
from fnd.store import outbox, receivers, tables
from fnd.store.reading.record import read_record
from fnd.store.work import leases
from fnd.store.work.inbox import leased_entries
from tests.store.steps import assess, commit, rows, send, take

WRITTEN = (tables.verdicts, tables.audit_events, tables.messages, tables.outbox)


def test_a_commit_writes_the_whole_record(database):
    send(database, Post("p", text='a "quoted"\\ line\n'))
    [verdict] = assess(database).values()
    [row], [event], [message], [_] = (rows(database, table) for table in WRITTEN)
    assert (row.bundle_id, row.backend, row.evidence_revision) == ("default@abc123", "test-fp32", 7)
    assert row.signals == {"language": {"score": 0.8, "contribution": 3.2}}
    envelope = {"event_id": event.event_id, "sequence": 1, "type": "verdict"}
    assert json.loads(message.body) == verdict.to_dict() | envelope
    assert rows(database, tables.inbox) == rows(database, tables.leases) == []


def test_a_commit_that_fails_late_writes_nothing(database, monkeypatch):
    send(database, Post("p", text="words"))
    batch = take(database)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("fnd.store.verdicts.wake", lambda *_: 1 / 0)
        commit(database, *batch)
    assert [rows(database, table) for table in WRITTEN] == [[]] * 4
    assert len(commit(database, *batch)) == 1


def test_the_skeleton_names_no_one(database):
    send(
        database,
        Post("Zelda-1", text="Zelda says", author="Zelda", author_id="Zelda", shares=(Share("Zelda"),)),
    )
    assess(database)
    skeleton = (tables.posts, tables.versions, tables.verdicts, tables.audit_events, tables.outbox)
    assert all(rows(database, table) for table in skeleton)
    assert "Zelda" not in repr([rows(database, table) for table in skeleton])


def test_concurrent_commits_give_a_post_one_unbroken_sequence(database):
    send(database, *(Post(name, text=f"edit {n}") for n in range(8) for name in ("ab", "ba")[n % 2]))
    batches = [take(database, size=4) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda batch: commit(database, *batch), batches))
    record = read_record(database, "a")
    assert [event["sequence"] for event in record["audit"]] == list(range(1, 9))
    assert [verdict["version"] for verdict in record["verdicts"]] == list(range(1, 9))


def test_a_slow_worker_does_not_revive_a_deleted_post(database):
    send(database, Post("gone", text="words"), Post("kept", text="words"))
    lease, verdicts = take(database)
    send(database, Post("gone", deleted=True))
    assert [entry.post.id for entry in leased_entries(database, lease)] == ["kept"]
    assert [verdict.id for verdict in commit(database, lease, verdicts).values()] == ["kept"]
    assert leases.grant(database, 10, 60) is None


def test_an_event_comes_again_unchanged_until_it_is_delivered(database):
    receivers.register(database, [outbox.KAFKA])
    send(database, Post("p", text="words"))
    assess(database)
    seen = []

    def receiver(messages):
        seen.append(messages)
        if len(seen) == 1:
            raise UnavailableError("down")
        return []

    with pytest.raises(UnavailableError):
        outbox.deliver(database, outbox.KAFKA, receiver, 10)
    assert [outbox.deliver(database, outbox.KAFKA, receiver, 10) for _ in range(2)] == [1, 0]
    assert seen[0] == seen[1]


def test_a_refused_event_waits_and_holds_up_no_other(database):
    receivers.register(database, [outbox.KAFKA])
    send(database, Post("a", text="words"), Post("b", text="words"))
    first, _ = assess(database)
    outbox.deliver(database, outbox.KAFKA, lambda _: [first], 10)
    [row] = rows(database, tables.outbox)
    assert (row.event_key, row.attempts) == (first, 1)
    assert row.due > 0


@pytest.mark.parametrize(
    ("order", "revisions"),
    [((0, 1, 2), [None, 1, 2]), ((0, 2, 1), [None, 2]), ((1, 2, 0), [1, 2, None, 2])],
)
def test_the_last_verdict_has_the_newest_shares(database, order, revisions):
    send(database, Post("p", text="words"), *(Post("p", shares=(Share(name),)) for name in "ab"))
    batches = [take(database, size=1) for _ in order]
    for index in order:
        commit(database, *batches[index])
    if rows(database, tables.inbox):
        assess(database)
    assert [row.shares_revision for row in rows(database, tables.verdicts)] == revisions
    assert rows(database, tables.inbox) == []
