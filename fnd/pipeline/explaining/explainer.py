"""The `explain` stage. Celery's task and the embedded mode both call this."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import structlog

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring.measuring import count, measured
from fnd.monitoring.metrics import STAGE_POSTS
from fnd.pipeline.explaining.follow_up_rules import kinds_served
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.work import follow_ups, inbox
from fnd.store.work.follow_ups import FollowUp, Job, Kind

Work = Callable[[Job, Sequence[FollowUp]], bool]

log = structlog.get_logger(__name__)


def next_job(database: Database, settings: Settings, kind: Kind, due_by: float | None = None) -> Job | None:
    """Leases a batch. Narratives wait while verdicts are behind."""
    if kind == "narrative" and inbox.holds_more_than(database, settings.narrative_backlog):
        return None
    return follow_ups.grant(database, kind, settings.lease_seconds, due_by)


class Explainer:
    def __init__(self, database: Database, settings: Settings, single_pass: bool = False) -> None:
        self._database = database
        self._lease_seconds = settings.lease_seconds
        self._work = _load_work(database, settings, single_pass)

    def explain(self, job: Job) -> bool:
        """Says whether the next batch of this kind is worth trying at once.

        Only the database's own failures are raised, and they leave the lease to lapse.
        """
        batch = follow_ups.begin(self._database, job, self._lease_seconds)
        if not batch:
            log.info("stale_task_dropped", batch=job.token, stage="explain")
            return True
        if job.kind not in self._work:
            log.warning("follow_up_not_configured", batch=job.token, kind=job.kind)
            follow_ups.put_off(self._database, job, alone=False)
            return False
        try:
            with self._renewing(job), measured("explain", job.token):
                count(STAGE_POSTS, "explain", by=len(batch))
                return self._work[job.kind](job, batch)
        except UnavailableError:
            raise
        except SetupError, KeyboardInterrupt:
            follow_ups.release(self._database, job)
            raise
        except Exception as error:
            log.warning("batch_failed", batch=job.token, stage="explain", error=type(error).__name__)
            follow_ups.put_off(self._database, job, alone=True)
            return True

    @contextmanager
    def _renewing(self, job: Job) -> Iterator[None]:
        """A lease as long as the slowest LLM would strand a dead worker's batch for as long."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._lease_seconds / 3):
                try:
                    follow_ups.renew(self._database, job, self._lease_seconds)
                except UnavailableError as error:
                    log.warning("outage", stage="explain", reason=str(error))

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _load_work(database: Database, settings: Settings, single_pass: bool) -> dict[Kind, Work]:
    """Imports only what the settings turn on."""
    work: dict[Kind, Work] = {}
    served = kinds_served(settings)
    if "lookup" in served:
        from fnd.pipeline.explaining.looking_up import LookingUp

        work["lookup"] = LookingUp(database, settings, single_pass).work
    if "narrative" in served:
        from fnd.explain.narrator import load_narrator
        from fnd.pipeline.explaining.narrating import narrate

        if narrator := load_narrator(settings):
            work["narrative"] = partial(narrate, database, narrator)
    return work
