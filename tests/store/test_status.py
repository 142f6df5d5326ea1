import socket

from prometheus_client.parser import text_string_to_metric_families

from fnd.monitoring import metrics
from fnd.monitoring.exposition import database_tally, render
from fnd.monitoring.measuring import Sample, Tally
from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store import counting
from fnd.store.database import Database
from fnd.store.reading.status import read_status
from fnd.store.work import leases
from tests.store.steps import commit, send, take


def exported(tally):
    families = text_string_to_metric_families(render(tally).decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def fill(database, posts):
    send(database, *(Post(str(n), text="words") for n in range(posts)))


def test_the_backlog_is_told_by_stage(database):
    fill(database, 10)
    commit(database, *take(database, 2))
    commit(database, *take(database, 1))
    leases.pass_on(database, leases.grant(database, 4, 60).token, "embed", 60)
    status = read_status(database)
    assert status["backlog"] == {
        "inbox": 3,
        "features": 0,
        "embed": 4,
        "classify": 0,
        "explain": 0,
        "outbox": 3,
    }
    assert (status["verdicts"], list(status["unpublished_by_receiver"].values())) == (3, [3])
    series = exported(database_tally(database))
    assert (series["fnd_backlog", "embed"], series["fnd_messages_total", "stored"]) == (4, 10)
    assert series["fnd_backlog_age_seconds", "outbox"] > 0


def test_a_long_queue_is_estimated_from_its_head(database, monkeypatch):
    monkeypatch.setattr(counting, "EXACT_UP_TO", 5)
    fill(database, 40)
    commit(database, *take(database, 8))
    status = read_status(database)
    assert (status["pending"], status["unpublished"]) == (32, 8)


def test_a_database_that_is_down_reports_no_backlog():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        database = Database(Settings(database_url=f"postgresql://u@127.0.0.1:{deaf.getsockname()[1]}/x"))
        series = exported(database_tally(database))
    assert {key: value for key, value in series.items() if key[0].startswith("fnd")} == {
        ("fnd_database_up",): 0
    }


def test_one_sample_can_stand_for_many_posts():
    tally, name = Tally(), metrics.VERDICT_LATENCY.name
    tally.add(Sample(name, (), 0.5, times=200))
    tally.add(Sample(name, (), 5000))
    series = exported(tally)
    assert [series[f"{name}_bucket", bound] for bound in ("0.25", "0.5", "1800.0", "+Inf")] == [
        0,
        200,
        200,
        201,
    ]
    assert series[f"{name}_sum",] == 5100
