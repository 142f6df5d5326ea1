"""The relay: delivers events to each receiver, seals the audit chain, and applies retention."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import partial
from threading import Event

import structlog

from fnd.errors import SetupError, UnavailableError
from fnd.settings import Settings
from fnd.store import receivers
from fnd.store.audit import chain
from fnd.store.database import Database
from fnd.store.forgetting import retention
from fnd.store.schema import open_database
from workers.courier import Courier, Receiver
from workers.kafka_receiver import KafkaReceiver
from workers.lifetime import Lifetime
from workers.webhooks import configured_webhooks

_SECONDS_BETWEEN_SEALS = 1.0
_SECONDS_BETWEEN_PRUNINGS = 6 * 3600
_SECONDS_AFTER_FAILED_PRUNING = 60

log = structlog.get_logger(__name__)


def serve(settings: Settings) -> None:
    with open_database(settings) as database:
        served, stop = _receivers(settings), Event()
        receivers.register(database, [receiver.name for receiver in served])
        jobs = [Courier(settings, receiver, len(served) == 1, stop).run for receiver in served]
        if settings.retention_days is not None:
            prune = partial(_prune, database, settings.retention_days, settings.appeal_days, stop)
            jobs.append(partial(_repeat, prune, stop))
        _oversee(database, jobs, stop)


def _receivers(settings: Settings) -> list[Receiver]:
    found: list[Receiver] = [*configured_webhooks(settings)]
    if settings.kafka_servers:
        kafka = KafkaReceiver(settings)
        if not found:  # with nothing else to do, a wrong address is best told at once
            kafka.connect()
        found.append(kafka)
    if not found:
        raise SetupError("this process needs FND_KAFKA_SERVERS or FND_WEBHOOKS")
    return found


def _oversee(database: Database, jobs: list[Callable[[], None]], stop: Event) -> None:
    """Runs each job on a thread until told to stop, or until one raises."""
    lifetime = Lifetime("relay")
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(copy_context().run, job) for job in jobs]
        try:
            while not lifetime.stopping:
                more = lifetime.persist(partial(receivers.assign, database))
                lifetime.persist(partial(chain.seal, database))
                if wait(running, 0 if more else _SECONDS_BETWEEN_SEALS, FIRST_COMPLETED).done:
                    break
        finally:
            stop.set()
    for job in running:
        job.result()


def _repeat(prune: Callable[[], None], stop: Event) -> None:
    pause = 0
    while not stop.wait(pause):
        try:
            prune()
            pause = _SECONDS_BETWEEN_PRUNINGS
        except UnavailableError as error:
            log.warning("pruning_put_off", reason=str(error))
            pause = _SECONDS_AFTER_FAILED_PRUNING


def _prune(database: Database, days: float, appeal_days: float, stop: Event) -> None:
    totals: Counter[str] = Counter()
    for step in retention.prune(database, days, appeal_days):
        totals.update(step._asdict())
        if stop.wait(0.05):  # leaves the database to the pipeline between batches
            break
    log.info("pruned", **totals)
