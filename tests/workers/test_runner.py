"""The logic that the Celery tasks and the embedded mode share, on the real stages with faults put in."""

from contextlib import nullcontext
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from fnd.errors import SetupError, UnavailableError
from fnd.models.bundle import Bundle
from fnd.models.linear import Prediction
from fnd.models.parts import Part
from fnd.pipeline import pacing
from fnd.pipeline.embedded import assess_batch, work_off
from fnd.pipeline.runner import Runner
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.scoring.signals import sigmoid
from fnd.settings import Settings
from fnd.store import tables
from fnd.store.reading.status import read_status
from fnd.store.work import leases
from tests.store.steps import rows, send

POSTS = [Post(str(n), text=f"The number {n} bus was late again this morning.") for n in range(20)]


@pytest.fixture(scope="module")
def stages():
    return Stages(Settings())


def break_embed(monkeypatch, stages, error, when=lambda batch: True):
    embed = stages.embed

    def faulty(batch, seconds):
        if when(batch):
            raise error
        return embed(batch, seconds)

    monkeypatch.setattr(stages, "embed", faulty)


def counts(database):
    status = read_status(database)
    return status["pending"], status["verdicts"], status["dead_letters"]


def test_a_slow_bundle_does_what_it_has_time_for_and_hands_back_the_rest(database, stages, monkeypatch):
    clock, sizes = [0.0], []

    class TakesASecondAPost:
        def predict(self, rows, with_words):
            clock[0] += len(rows.posts)
            sizes.append(len(rows.posts))
            return [Prediction(int(post.id) / 10, []) for post in rows.posts]

    manifest = replace(stages.bundle.manifest, name="slow", parts=[Part("consensus", "logistic.v1")])
    slow = Stages(Settings(), bundle=Bundle(manifest, stages.bundle.weights))
    slow.network = TakesASecondAPost()
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    send(database, *POSTS)
    work_off(database, slow, Settings())
    assert [size for size in sizes if size] == [4, 2, 4, 2, 4, 2, 2]
    assert counts(database) == (0, 20, 0)
    scores = [row.signals["consensus"]["score"] for row in rows(database, tables.verdicts)]
    assert scores == [round(sigmoid(n / 10), 4) for n in range(20)]


def test_only_the_post_at_fault_becomes_a_dead_letter(database, stages, monkeypatch):
    break_embed(
        monkeypatch, stages, ValueError("no good"), lambda batch: any(p.id == "7" for p in batch.posts)
    )
    send(database, *POSTS)
    work_off(database, stages, Settings())
    assert counts(database) == (0, 19, 1)
    assert rows(database, tables.dead_letters)[0].cause == "embed: ValueError: no good"


def test_only_the_test_post_is_watched_for_killing_its_process(database, stages, monkeypatch):
    break_embed(monkeypatch, stages, ValueError(), lambda batch: batch.posts[0].id == "0")
    watched = []
    runner = Runner(database, stages, Settings(), lambda stage: nullcontext(watched.append(stage)))
    send(database, POSTS[0])
    assert assess_batch(database, runner, Settings()) and not watched
    assert assess_batch(database, runner, Settings()) and watched == ["features", "embed", "classify"]


def test_batches_shrink_until_they_fit_in_memory(database, stages, monkeypatch):
    break_embed(monkeypatch, stages, MemoryError(), lambda batch: len(batch.posts) > 3)
    send(database, *POSTS)
    work_off(database, stages, Settings())
    assert counts(database) == (0, 20, 0)


@pytest.mark.parametrize("error", [SetupError("no weights"), RuntimeError("no weights")])
def test_a_broken_model_halts_and_loses_nothing(database, stages, monkeypatch, error):
    send(database, *POSTS)
    with monkeypatch.context() as patch, pytest.raises(SetupError, match="no weights"):
        break_embed(patch, stages, error)
        work_off(database, stages, Settings())
    assert counts(database) == (20, 0, 0)
    work_off(database, stages, Settings())
    assert counts(database) == (0, 20, 0)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("url", "https://example.org/bus"),
        ("links", ("https://example.org/bus",)),
        ("published_at", datetime(2020, 1, 1, tzinfo=UTC)),
        ("shares", (Share("a"),)),
    ],
)
def test_a_fault_on_every_post_with_some_field_blames_no_post(database, stages, monkeypatch, field, value):
    break_embed(monkeypatch, stages, ValueError("no good"), lambda batch: getattr(batch.posts[0], field))
    send(database, replace(POSTS[0], **{field: value}))
    with pytest.raises(SetupError, match="no post is to blame"):
        work_off(database, stages, Settings())
    assert counts(database) == (1, 0, 0)


def test_a_database_that_refuses_verdicts_halts_and_blames_no_post(database, stages):
    send(database, *POSTS)
    with database.transaction() as connection:
        connection.exec_driver_sql("CREATE UNIQUE INDEX mistake ON verdicts (version)")
    with pytest.raises(SetupError, match="refuses a batch"):
        work_off(database, stages, Settings())
    assert {(row.lease_token, row.batch_limit) for row in rows(database, tables.inbox)} == {(None, None)}
    assert counts(database) == (20, 0, 0)


def test_an_outage_in_a_stage_blames_no_post(database, stages, monkeypatch):
    break_embed(monkeypatch, stages, UnavailableError("the disk is full"))
    send(database, POSTS[0])
    with pytest.raises(UnavailableError):
        work_off(database, stages, Settings())
    assert [(row.lease_token, row.failure) for row in rows(database, tables.inbox)] == [(None, None)]


def test_a_batch_of_deleted_posts_just_ends(database, stages):
    send(database, POSTS[0], Post(POSTS[0].id, deleted=True))
    work_off(database, stages, Settings())
    assert counts(database) == (0, 0, 0)


def test_a_task_that_comes_twice_runs_once(database, stages):
    send(database, *POSTS)
    runner, token = Runner(database, stages, Settings()), leases.grant(database, 256, 60).token
    parcel = runner.features(token)
    assert runner.features(token) is None
    embedded = runner.embed(parcel)
    assert runner.embed(parcel) is None
    runner.classify(embedded)
    runner.classify(embedded)
    assert counts(database) == (0, 20, 0)


def test_a_bundle_missing_from_the_database_hands_the_batch_back(database, stages):
    send(database, *POSTS)
    runner = Runner(database, stages, Settings())
    parcel = runner.features(leases.grant(database, 256, 60).token)
    with pytest.raises(UnavailableError, match="not in the database"):
        runner.embed(replace(parcel, bundle_id="other@000000"))
    assert rows(database, tables.leases) == []
