import weakref
from threading import Event

import pytest
from msgspec.structs import replace

from fnd.models.bundle import load_bundle
from fnd.pipeline import shelf as shelves
from fnd.pipeline.embedded import assess_batch
from fnd.pipeline.runner import Runner
from fnd.pipeline.shelf import BundleUnavailableError, Shelf
from fnd.posts.post import Post
from fnd.review.grouping.index import read_wordings
from fnd.settings import Settings
from fnd.store import activations, tables
from fnd.store.tables.cases import case_wordings
from fnd.store.work import leases
from tests.store.steps import rows, send

TEXT = "The council has secretly sold the town park to a casino."


def activate(database, bundle):
    activations.register(database, bundle, "ann")
    activations.activate(database, bundle.id, "ann")


def blamed(database):
    return {(row.lease_token, row.batch_limit, row.failure) for row in rows(database, tables.inbox)}


def test_a_download_that_hangs_blames_no_post_and_a_rollback_ends_it(embedded_database, variant, monkeypatch):
    database, over = embedded_database, Event()
    monkeypatch.setattr(shelves, "stored_bundle", lambda *_: over.wait())
    runner = Runner(database, Shelf(Settings(), database, patience=0), Settings())
    activate(database, variant("slow"))
    send(database, Post("1", text=TEXT))
    with pytest.raises(BundleUnavailableError, match="still loading"):
        assess_batch(database, runner, Settings())
    assert blamed(database) == {(None, None, None)}
    activations.roll_back(database, "ann")
    assess_batch(database, runner, Settings())
    over.set()
    assert [row.bundle_id for row in rows(database, tables.verdicts)] == [load_bundle().id]


def test_a_process_starts_though_the_active_bundle_does_not_load(embedded_database, variant):
    activate(embedded_database, variant("broken", spacy="not_on_this_host"))
    shelf = Shelf(Settings(), embedded_database, ["features"])
    assert shelf.start() is None
    with pytest.raises(BundleUnavailableError, match="fnd models rollback"):
        shelf.current()


def test_a_change_keeps_batches_and_vectors_apart_and_frees_the_old_bundle(
    embedded_database, variant, monkeypatch
):
    database, encoder = embedded_database, load_bundle().manifest.encoder
    old = variant("old", threshold=1e-9)
    new = variant("new", threshold=1e-9, encoder=replace(encoder, max_chunks=encoder.max_chunks + 1))
    runner = Runner(database, Shelf(Settings(), database), Settings())
    activate(database, old)
    send(database, Post("1", text=TEXT))
    parcel = runner.features(leases.grant(database, 8, 60).token)
    was_loaded = weakref.ref(runner.shelf.current())
    activate(database, new)
    runner.classify(runner.embed(parcel))

    monkeypatch.setattr(shelves, "_IDLE_SECONDS", 0)
    send(database, Post("2", text="Every tap in the county now runs with poison, officials admit."))
    assess_batch(database, runner, Settings())
    assert [row.bundle_id for row in rows(database, tables.verdicts)] == [old.id, new.id]
    assert was_loaded() is None
    with database.snapshot() as connection:
        wordings = read_wordings(connection, new.manifest.encoder.id, case_wordings.c.key, [1, 2])
    assert [each.wording.vector is None for each in wordings] == [True, False]
