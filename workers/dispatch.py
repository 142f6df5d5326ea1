"""The inbox and the follow-ups to Celery. Only this process sends work, so the backlog stays in Postgres."""

import time
from functools import partial

import structlog
from celery import Celery

from fnd.errors import UnavailableError
from fnd.pipeline.background import Background
from fnd.pipeline.chores import do_chores
from fnd.pipeline.explaining.explainer import next_job
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.schema import open_database
from fnd.store.work import follow_ups, leases
from fnd.store.work.wakeups import listening
from workers.celery_app import create_app, send_chain, send_job
from workers.lifetime import Lifetime
from workers.lost_chains import LostChains

_EXPIRY_CHECK_SECONDS = 1.0

log = structlog.get_logger(__name__)


def serve(settings: Settings) -> None:
    with open_database(settings) as database:
        app = create_app(settings)
        lifetime = Lifetime("dispatch")
        with Background({"chores": partial(do_chores, database, settings)}, lifetime.stop):
            lifetime.persist(partial(_dispatch, database, app, settings, lifetime))


def _dispatch(database: Database, app: Celery, settings: Settings, lifetime: Lifetime) -> None:
    next_check, owed, lost_chains = 0.0, False, LostChains(database, app)
    with listening(database, "fnd_inbox") as sleep:
        while not lifetime.stopping:
            if time.monotonic() >= next_check:
                leases.release_expired(database)
                lost_chains.check()
                if owed := follow_ups.any_owed(database):
                    follow_ups.release_expired(database)
                next_check = time.monotonic() + _EXPIRY_CHECK_SECONDS
            sent = _send_batch(database, app, settings)
            if owed:
                _send_jobs(database, app, settings)
            if not sent:
                sleep(_EXPIRY_CHECK_SECONDS)


def _send_batch(database: Database, app: Celery, settings: Settings) -> bool:
    lease = leases.grant(database, settings.batch_size, settings.lease_seconds, settings.spare_batches)
    if lease is None:
        return False
    try:
        send_chain(app, lease.token)
    except UnavailableError:
        leases.release(database, lease.token)
        raise
    log.debug("batch_sent", batch=lease.token, probe=lease.probe)
    return True


def _send_jobs(database: Database, app: Celery, settings: Settings) -> None:
    for kind in follow_ups.KINDS:
        if job := next_job(database, settings, kind):
            try:
                send_job(app, job)
            except UnavailableError:
                follow_ups.release(database, job)
                raise
            log.debug("job_sent", batch=job.token, kind=kind)
