"""Health, metrics and logs of real processes."""

import json
import os
import signal
import socket
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import make_url, text

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring import metrics
from fnd.monitoring.checks import Check
from fnd.settings import Settings
from workers import health
from workers.health import Health
from workers.kafka_clients import list_topics
from workers.monitor import start_monitor

PLANTED = "Xylographer"
SECRET = "planted-key-8841"


def events(worker, name):
    whole_lines = worker.log.split("\n")[:-1]
    return [event for event in map(json.loads, whole_lines) if event["event"] == name]


def get(worker, path):
    port = events(worker, "listening")[0]["port"]
    return httpx.get(f"http://127.0.0.1:{port}{path}", timeout=30, trust_env=False)


def total(worker, name, **labels):
    families = text_string_to_metric_families(get(worker, "/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def posts(numbers):
    return [
        json.dumps({"id": f"{PLANTED}{n}", "text": f"{PLANTED} took bus {n} to work."}).encode()
        for n in numbers
    ]


def test_a_deployment_shows_its_work_and_logs_no_post_or_secret(box):
    variables = {"FND_LOG_LEVEL": "debug", "FND_LLM_API_KEY": SECRET, "FND_HTTP_PORT": "0"}
    commands = [("run", "--concurrency", "1"), ("dispatch",), ("relay",), ("ingest",)]
    workers = run, dispatch, _, ingest = [box.start(*command, **variables) for command in commands]
    box.produce([*posts(range(20)), f"{{{PLANTED}".encode(), f'{{"id": "x", "reach": "{PLANTED}"}}'.encode()])
    box.wait_until_published(20)
    for worker in workers:
        box.wait_until(lambda worker=worker: get(worker, "/readyz").status_code == 200, pause=0.5)
        assert get(worker, "/healthz").status_code == 200
    box.wait_until(lambda: total(run, "fnd_verdicts_total") == 20)

    child = int(Path(f"/proc/{run.process.pid}/task/{run.process.pid}/children").read_text().split()[0])
    os.kill(child, signal.SIGKILL)
    box.wait_until(lambda: "model" in get(run, "/readyz").json()["faults"])
    box.wait_until(lambda: len(events(run, "ready")) == 2)
    box.produce(posts(range(20, 30)))
    box.wait_until_published(30)
    box.wait_until(lambda: total(run, "fnd_verdict_latency_seconds_count") == 30)
    assert total(run, "fnd_verdicts_total") == total(run, "fnd_stage_posts_total", stage="embed") == 30
    assert total(run, "fnd_stage_seconds_sum", stage="features") > 0
    assert total(dispatch, "fnd_messages_total", outcome="stored") == 30
    assert total(dispatch, "fnd_dead_letters") == 2

    with box.database.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '0001'"))
    box.wait_until(lambda: get(ingest, "/readyz").json()["faults"] == ["database"], pause=0.5)
    assert get(ingest, "/healthz").status_code == 200
    box.wait_until(lambda: "fnd_kafka_lag{" in get(ingest, "/metrics").text, pause=0.5)

    assert [worker.stop() for worker in workers] == [0] * 4
    batch = events(run, "batch_committed")[0]["batch"]
    assert batch in [event["batch"] for event in events(dispatch, "batch_sent")]
    stages = [event["stage"] for event in events(run, "stage_ended") if event["batch"] == batch]
    assert stages == ["features", "embed", "classify"]
    logs = "".join(worker.log for worker in workers)
    assert all("level" in json.loads(line) for line in logs.splitlines())
    passwords = [make_url(url).password for url in (box.settings.database_url, box.settings.broker_url)]
    assert not [planted for planted in (PLANTED, SECRET, *passwords) if planted and planted in logs]


def test_lag_is_what_a_paused_ingest_has_not_read(box):
    box.produce(posts(range(5)))
    ingest = box.start("ingest", FND_INBOX_LIMIT="1", FND_HTTP_PORT="0")
    box.wait_until(lambda: events(ingest, "ingest_paused"))
    box.produce(posts(range(5, 12)))
    box.wait_until(lambda: total(ingest, "fnd_kafka_lag") == 12 - box.status()["pending"] >= 7, pause=0.5)


def test_a_busy_default_port_gives_way_and_a_busy_chosen_one_is_an_error(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setitem(metrics.DEFAULT_PORTS, "relay", port)
        with pytest.raises(SetupError, match="FND_HTTP_PORT"):
            start_monitor(Settings(http_port=port), "relay", Health())
        with start_monitor(Settings(), "relay", Health()) as monitor, httpx.Client(trust_env=False) as client:
            paths = ("healthz", "readyz", "metrics", "other")
            codes = [client.get(f"http://127.0.0.1:{monitor.port}/{path}").status_code for path in paths]
            monitor.shutdown()
    assert codes == [200, 503, 200, 404]


def test_readiness_lasts_from_the_first_turn_until_the_stop():
    state = Health()
    assert state.obstacles() == ["starting"]
    state.beat()
    assert state.obstacles() == []
    state.stopping = True
    assert (state.obstacles(), state.alive()) == (["stopping"], True)


def test_a_stalled_loop_is_unhealthy_unless_a_service_is_down(monkeypatch):
    def down():
        raise UnavailableError("no answer")

    monkeypatch.setattr(health, "STALL_SECONDS", -1)
    stalled, waiting = Health(), Health()
    waiting.services = {"redis": Check(down, "Start it")}
    stalled.beat()
    waiting.beat()
    assert (stalled.alive(), waiting.alive(), waiting.obstacles()) == (False, True, ["redis"])


def test_asking_whether_kafka_answers_logs_nothing(box, caplog):
    assert box.settings.kafka_verdicts_topic in list_topics(box.settings)
    assert [each.message for each in caplog.records if each.name.startswith("kafka")] == []
