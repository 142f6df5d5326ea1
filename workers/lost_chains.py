"""Noticing, long before their leases lapse, chains that Redis or a killed process has lost.

Lost chains count against the cap on batches in flight, so a few would stall everything for a whole lease.
"""

import structlog
from celery import Celery

from fnd.store.database import Database
from fnd.store.work import leases
from workers.celery_app import queue_length

_IDLE_CHECKS = 3

log = structlog.get_logger(__name__)


class LostChains:
    """A task in no queue may be waiting in a busy worker, so it is called lost only when none is busy.

    A mistake costs only work: the task finds its lease gone, and is dropped.
    """

    def __init__(self, database: Database, app: Celery) -> None:
        self._database, self._app = database, app
        self._idle_checks: dict[tuple[str, str], int] = {}

    def check(self) -> None:
        waiting = leases.waiting_while_idle(self._database)
        self._idle_checks = {task: self._idle_checks.get(task, 0) + 1 for task in waiting}
        overdue = [task for task, checks in self._idle_checks.items() if checks > _IDLE_CHECKS]
        empty = {stage for stage in {stage for _, stage in overdue} if not queue_length(self._app, stage)}
        for token, stage in overdue:
            if stage in empty:
                log.warning("chain_lost", batch=token, stage=stage)
                leases.release_unstarted(self._database, token, stage)
