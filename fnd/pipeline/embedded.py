"""The embedded mode: this process does what dispatch and the workers would."""

import time

from fnd.pipeline.chores import do_chores
from fnd.pipeline.explaining.explainer import Explainer, next_job
from fnd.pipeline.explaining.follow_up_rules import kinds_served
from fnd.pipeline.runner import Runner
from fnd.pipeline.shelf import Shelf
from fnd.pipeline.stages import Stages
from fnd.settings import Settings
from fnd.store.audit import chain
from fnd.store.database import Database
from fnd.store.statements import read_clock
from fnd.store.work import follow_ups, inbox, leases
from fnd.store.work.follow_ups import Kind


def work_off(database: Database, bundles: Shelf | Stages, settings: Settings) -> None:
    """Returns when every post now in the inbox has a verdict or is a dead letter, and no chore is left.

    Each follow-up that is due is tried once. Those that meet an outage stay for the next call.
    """
    explainer, served = Explainer(database, settings, single_pass=True), kinds_served(settings)
    runner = Runner(database, bundles, settings)
    _assess(database, runner, settings)
    while do_chores(database, settings):
        _assess(database, runner, settings)  # the rechecks that a chore has queued
    if "lookup" in served:
        _follow_up(database, explainer, settings, "lookup")
        _assess(database, runner, settings)
    if "narrative" in served:  # last, so that none is written for a verdict that a recheck replaces
        _follow_up(database, explainer, settings, "narrative")
    chain.seal(database)


def _assess(database: Database, runner: Runner, settings: Settings) -> None:
    newest = inbox.newest_key(database)
    if newest:
        runner.shelf.current()  # before the first lease, which a download would outlast
    while not inbox.is_done_up_to(database, newest):
        if not assess_batch(database, runner, settings):
            time.sleep(0.2)  # the rest is leased to another process, alive or not


def assess_batch(database: Database, runner: Runner, settings: Settings) -> bool:
    """False if none is free."""
    leases.release_expired(database)
    if lease := leases.grant(database, settings.batch_size, settings.lease_seconds):
        _run_chain(runner, lease.token)
    return lease is not None


def _run_chain(runner: Runner, token: str) -> None:
    parcel = runner.features(token)
    if parcel := runner.embed(parcel) if parcel else None:
        runner.classify(parcel)


def _follow_up(database: Database, explainer: Explainer, settings: Settings, kind: Kind) -> None:
    follow_ups.release_expired(database)
    with database.snapshot() as connection:
        started = read_clock(connection)
    while (job := next_job(database, settings, kind, started)) and explainer.explain(job):
        pass
