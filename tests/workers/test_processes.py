"""Real `fnd-worker` processes on real Postgres, Redis and Kafka."""

import json
import socket

import pytest
from sqlalchemy import text

from fnd.posts.post import Post
from fnd.store import tables
from fnd.store.reading.record import read_record
from fnd.store.work import leases
from tests.store.steps import assess, rows, send

HOAX = "SHOCKING!!! Doctors are HIDING this miracle cure: garlic water kills coronavirus instantly!"


def message(**fields):
    return json.dumps(fields).encode()


def events(worker):
    return [json.loads(line) for line in worker.log.splitlines() if line.startswith("{")]


def test_from_the_posts_topic_to_the_verdicts_topic(box):
    posts = [message(id=f"p{n}", text=f"Zelda took the number {n} bus to work today.") for n in range(300)]
    story = [
        message(id="hoax", text=HOAX),
        message(id="hoax", text=f"{HOAX} Share it!"),
        message(id="hoax", reach=9),
    ]
    box.produce([*posts, *posts[:50], b"{not json", message(id="gone", deleted=True)])
    box.produce(story, key=b"hoax")
    # A batch that a dead worker had begun.
    send(box.database, Post("orphan", text="Left behind by a worker that died."))
    leases.begin(box.database, leases.grant(box.database, 1, 60).token, "features", seconds=0)

    commands = [
        ("run", "--stages", "features,classify,explain", "--concurrency", "1"),
        ("run", "--stages", "embed", "--concurrency", "1"),
        ("dispatch",),
        ("relay",),
        ("ingest",),
    ]
    workers = [box.start(*command, FND_LOG_LEVEL="debug") for command in commands]
    box.wait_until_published(303)
    box.wait_until(
        lambda: box.status()["dead_letters"] and read_record(box.database, "hoax")["post"]["reach"]
    )

    published = box.published()
    assert all(key == event["id"] for key, event in published)
    assert len({(event["id"], event["version"]) for _, event in published}) == len(published) == 303
    assert {event["event_id"] for _, event in published} == {
        row.event_id for row in rows(box.database, tables.audit_events) if row.type == "verdict"
    }
    hoax = read_record(box.database, "hoax")["verdicts"]
    assert [(verdict["version"], verdict["action"]) for verdict in hoax] == [(1, "review"), (2, "review")]
    assert [letter.raw for letter in rows(box.database, tables.dead_letters)] == [b"{not json"]
    assert [worker.stop() for worker in workers] == [0] * 5
    logs = "".join(worker.log for worker in workers)
    assert "Zelda" not in logs and "garlic" not in logs and "Traceback" not in logs


def test_ingest_killed_before_storing_loses_nothing(box):
    box.produce(message(id=str(n), text="words") for n in range(10))
    waiting = text("SELECT count(*) FROM pg_locks WHERE relation = 'inbox'::regclass AND NOT granted")
    with box.database.transaction() as connection:
        connection.execute(text("LOCK inbox IN EXCLUSIVE MODE"))
        ingest = box.start("ingest")
        box.wait_until(lambda: connection.scalar(waiting))
        ingest.kill()
    assert box.status()["pending"] == 0
    box.start("ingest")
    box.wait_until(lambda: box.status()["pending"] == 10)


def test_the_relay_outlasts_a_lost_connection_and_an_oversized_event(box):
    relay = box.start("relay")
    cut = text(
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
        "WHERE datname = current_database() AND query LIKE 'LISTEN%'"
    )

    def cut_off():
        with box.database.snapshot() as connection:
            return connection.scalar(cut)

    box.wait_until(cut_off)
    for post in (Post("huge", text="x" * 900_000), Post("small", text="words")):
        send(box.database, post)
        assess(box.database)
    box.wait_until(lambda: box.status()["unpublished"] == 1)
    assert [key for key, _ in box.published()] == ["small"]
    assert {"outage", "events_too_large"} <= {event["event"] for event in events(relay)}


def test_a_worker_that_keeps_dying_halts(box):
    worker = box.start("run", "--stages", "embed", "--concurrency", "1", module="tests.workers.segfaulting")
    assert worker.process.wait(timeout=120) == 1
    assert worker.log.splitlines()[-1].startswith("error: loading: a process died")


def test_a_worker_without_its_bundle_halts_with_the_reason(box, tmp_path):
    worker = box.start("run", "--concurrency", "1", FND_MODEL=str(tmp_path / "no-such-bundle"))
    assert worker.process.wait(timeout=120) == 1
    last = worker.log.splitlines()[-1]
    assert last.startswith("error: ") and "no-such-bundle" in last
    assert "Traceback" not in worker.log


@pytest.mark.parametrize(
    ("process", "variable", "value", "said"),
    [
        ("dispatch", "FND_BROKER_URL", "redis://:hunter2@{address}/0", "is unavailable"),
        ("dispatch", "FND_BROKER_URL", "redis://:hunter2/x@{address}/0", "FND_BROKER_URL"),
        ("relay", "FND_KAFKA_SERVERS", "{address}", "is unavailable"),
        ("ingest", "FND_KAFKA_SERVERS", "", "needs FND_KAFKA_SERVERS"),
        ("ingest", "FND_DATABASE_URL", "", "needs Postgres"),
    ],
)
def test_a_service_missing_at_start_is_named(box, process, variable, value, said):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        worker = box.start(process, **{variable: value.format(address=f"127.0.0.1:{deaf.getsockname()[1]}")})
        assert worker.process.wait(timeout=120) == 1
    assert said in worker.log.splitlines()[-1]
    assert "hunter2" not in worker.log and "Traceback" not in worker.log
