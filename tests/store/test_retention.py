import json
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError
from fnd.posts.post import Post, Rejected, Share
from fnd.settings import Settings
from fnd.store import outbox, receivers, tables
from fnd.store.audit.verification import verify
from fnd.store.forgetting import retention
from fnd.store.intake import redelivery
from fnd.store.intake.dead_letters import DeadLetter, store_dead_letters
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.reading.past_verdicts import past_verdicts
from fnd.store.reading.record import read_record
from fnd.store.schema import open_database
from fnd.store.verdicts import commit_verdicts
from tests.store.steps import PROVENANCE, assess, commit, rows, send, take

SHARES = (Share("sharer", None, 1.0),)


def prune(database, days_on, days=30):
    now = datetime.now(UTC) + timedelta(days_on)
    steps = [retention.Pruned(), *retention.prune(database, days, 183, now)]
    return retention.Pruned(*map(sum, zip(*steps, strict=True)))


def allow(database):
    lease, verdicts = take(database)
    commit(database, lease, {key: replace(verdict, action="allow") for key, verdict in verdicts.items()})


def publish(database):
    receivers.register(database, ["r"])
    receivers.assign(database)
    outbox.deliver(database, "r", lambda _: [], 100)


def test_only_the_skeleton_outlasts_retention(database, monkeypatch):
    monkeypatch.setattr(retention, "_BATCH", 2)
    send(database, Post("never came", shares=SHARES), Rejected("bad secret", b"secret", record_key=b"secret"))
    send(database, *(Post(f"secret{n}", text="secret", shares=SHARES) for n in range(4)))
    allow(database)
    publish(database)
    with database.transaction() as connection:
        connection.execute(tables.narratives.insert().values(event_key=1, model="m", text="secret"))
        row = {"query": "secret", "found": False, "body": "{}", "unanswered": "", "at": datetime.now(UTC)}
        post_key = rows(database, tables.verdicts)[0].post_key
        connection.execute(tables.lookups.insert().values(post_key=post_key, version=1, **row))
    assert [prune(database, days) for days in (29, 31, 31)] == [(0, 0, 0), (5, 0, 1), (0, 0, 0)]
    left = repr([rows(database, table) for table in tables.metadata.tables.values()])
    assert "secret" not in left and "sharer" not in left
    [letter] = rows(database, tables.dead_letters)
    assert redelivery.replay(database, letter.key, DeadLetter(letter.cause), None)["cause"] == "pruned"
    assert verify(database)[::2] == (9, None)
    record = read_record(database, "secret0")
    assert record["post"]["pruned"] and [event["type"] for event in record["audit"]] == ["verdict", "pruned"]
    assert [(each["risk"], each["pruned"]) for each in record["verdicts"]] == [(0.9, True)]
    assert [each.post for each in past_verdicts(database, "secret0")] == [None]


def test_what_is_still_needed_is_spared(database):
    send(database, Post("flagged", text="words"))
    assess(database)
    send(database, Post("followed", text="words"))
    commit_verdicts(database, (taken := take(database))[0].token, taken[1], PROVENANCE, lambda *_: ["lookup"])
    publish(database)
    send(database, Post("unpublished", text="words"))
    allow(database)
    send(database, Post("pending", text="words"))
    assert [prune(database, 182), prune(database, 184)] == [(0, 4, 0), (1, 3, 0)]
    assert read_record(database, "flagged")["post"]["pruned"]
    publish(database)
    assert prune(database, 31) == (1, 2, 0)


def test_a_recent_edit_keeps_the_whole_post(database):
    send(database, Post("p", text="old"))
    with database.transaction() as connection:
        connection.execute(tables.versions.update().values(received_at=datetime(2020, 1, 1, tzinfo=UTC)))
    send(database, Post("p", text="new"))
    allow(database)
    publish(database)
    assert prune(database, 0) == (0, 1, 0)


def test_a_post_is_kept_as_long_as_its_dead_letter(database):
    send(database, Post("p", text="words"))
    allow(database)
    publish(database)
    post_key = rows(database, tables.posts)[0].key
    with database.transaction() as connection:
        store_dead_letters(connection, [DeadLetter("embed: ValueError", post_key=post_key, version=1)])
        connection.execute(tables.dead_letters.update().values(at=datetime.now(UTC) + timedelta(10)))
    assert [prune(database, 31), prune(database, 41)] == [(0, 1, 0), (1, 0, 1)]


def test_events_without_a_receiver_are_awaited_only_where_a_relay_can_come(database):
    send(database, Post("p", text="words"))
    allow(database)
    assert prune(database, 31).posts == database.is_sqlite
    assert len(rows(database, tables.outbox)) == (not database.is_sqlite)


def test_a_redelivered_message_does_not_bring_a_pruned_post_back(database):
    arrivals = [
        Arrival(Post("plain", text="words", shares=SHARES), "posts/0", 7),
        Arrival(Post("stated", version=3, text="words", shares=SHARES), "posts/0", 8),
        Arrival(Post("1", text="words"), "file:a", 1, numbered=True),
    ]
    receive(database, arrivals)
    allow(database)
    publish(database)
    assert prune(database, 31).posts == 3
    assert receive(database, arrivals) == {"duplicates": 3}
    assert rows(database, tables.contents) == rows(database, tables.share_trees) == []
    assert receive(database, [Arrival(Post("plain", text="edited"), "posts/0", 9)]) == {"stored": 1}
    assess(database)
    assert [each.post and each.post.text for each in past_verdicts(database, "plain")] == [None, "edited"]


def test_receivers_get_earlier_events_and_are_removed_only_on_purpose(database):
    send(database, Post("early", text="words"))
    assess(database)
    receivers.register(database, ["a", "b"])
    receivers.assign(database)
    with pytest.raises(InputError, match="--discard"):
        receivers.remove(database, "a")
    with pytest.raises(InputError, match="no receiver"):
        receivers.remove(database, "c")
    assert receivers.remove(database, "a", discard=True) == 1
    send(database, Post("late", text="words"))
    assess(database)
    assert receivers.backlogs(database) == [{"name": "b", "unpublished": 2, "most_attempts": 0}]


def test_the_commands():
    def run(*arguments, **environment):
        return CliRunner().invoke(app, arguments, env=environment)

    with open_database(Settings()) as database:
        send(database, Post("p", text="words"))
        allow(database)
        receivers.register(database, ["r"])
    assert "retention is off" in str(run("prune").exception)
    assert json.loads(run("prune", FND_RETENTION_DAYS="1e-9").stdout)["posts"] == 1
    assert json.loads(run("replay", "p").stdout)["result"] == "erased"
    assert json.loads(run("receivers", "list").stdout)["name"] == "r"
    assert json.loads(run("receivers", "remove", "r").stdout) == {"removed": "r", "discarded": 0}
