"""The Celery tasks, and what a pool process loads for them."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

import msgspec
import structlog
from celery import Celery, Task

from fnd.errors import FndError, SetupError, UnavailableError
from fnd.monitoring.measuring import count
from fnd.monitoring.metrics import OUTAGES
from fnd.pipeline.explaining.explainer import Explainer
from fnd.pipeline.runner import Parcel, Runner
from fnd.pipeline.shelf import Shelf
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.work import leases
from fnd.store.work.follow_ups import KINDS, Job
from workers.celery_app import task_name
from workers.crashes import Crashes
from workers.lifetime import settle_memory

Step = Callable[[Any], object]

_OUTAGE_PAUSE_SECONDS = 1.0

log = structlog.get_logger(__name__)


class Tasks:
    """`halt` is called, with the reason, when this worker is at fault and must stop."""

    def __init__(
        self, settings: Settings, stages: Sequence[str], halt: Callable[[str], None], crashes: Crashes
    ) -> None:
        self.settings = settings
        self.stages = stages
        self.halt = halt
        self._crashes = crashes
        self._steps: dict[str, Step] = {}

    def register(self, app: Celery) -> None:
        for stage in self.stages:
            app.task(name=task_name(stage), bind=True, shared=False)(self._task(stage))

    def load(self, **_signal: object) -> None:
        """Call it after the fork: an encoder used before one hangs the child."""
        try:
            database, steps, bundle_id = Database(self.settings), {}, None
            if assesses := any(stage != "explain" for stage in self.stages):
                shelf = Shelf(self.settings, database, self.stages, patience=self.settings.lease_seconds / 2)
                steps = _chain_steps(Runner(database, shelf, self.settings, self._crashes.watching))
                with self._crashes.watching("loading"):
                    bundle_id = self._warm(shelf)
            if "explain" in self.stages:
                steps["explain"] = self._explain_step(Explainer(database, self.settings), aside=assesses)
        except Exception as error:  # Celery would swallow it, and go on to fail every batch
            self.halt(str(error) if isinstance(error, FndError) else f"cannot load the bundle: {error!r}")
            return
        self._steps = steps
        settle_memory()
        log.info("ready", stages=self.stages, bundle=bundle_id)

    def _warm(self, shelf: Shelf) -> str | None:
        """The database answered when the worker started. A process replaced during an outage waits for it."""
        while True:
            try:
                return shelf.start()
            except UnavailableError as error:
                count(OUTAGES)
                log.warning("outage", reason=str(error))
                time.sleep(_OUTAGE_PAUSE_SECONDS)

    def _explain_step(self, explainer: Explainer, aside: bool) -> Step:
        """`aside` gives each kind a thread, so that a slow server leaves the process free for verdicts."""
        threads = {kind: ThreadPoolExecutor(1, kind) for kind in KINDS}

        def explain(job: Job) -> None:
            try:
                self._attempt("explain", explainer.explain, job)
            except Exception as error:  # a thread would end without a word; the lease brings the batch back
                log.error("batch_failed", batch=job.token, stage="explain", error=type(error).__name__)

        def step(message: Any) -> None:
            job = Job(**message)
            if aside:
                threads[job.kind].submit(copy_context().run, explain, job)
            else:
                explain(job)

        return step

    def _task(self, stage: str) -> Callable[[Task, object], object]:
        def run(task: Task, message: object) -> object:
            result = self._attempt(stage, self._steps[stage], message) if self._steps else None
            if result is None:
                task.request.chain = None
            return result

        return run

    def _attempt(self, stage: str, step: Step, message: object) -> object:
        try:
            return step(message)
        except UnavailableError as error:
            count(OUTAGES)
            log.warning("outage", stage=stage, reason=str(error))
            time.sleep(_OUTAGE_PAUSE_SECONDS)  # the batch may come straight back
        except SetupError as error:
            self.halt(str(error))
        return None


class Reserved:
    """The latest tasks that a worker took from the broker. Celery drops those not begun when it stops."""

    def __init__(self, processes: int) -> None:
        self._latest: deque[tuple[str, str]] = deque(maxlen=4 * processes)
        self._stages = {task_name(stage): stage for stage in leases.LEASED_STAGES}

    def note(self, request: Any, **_signal: object) -> None:
        if stage := self._stages.get(request.name):
            message = request.args[0]
            self._latest.append((message if isinstance(message, str) else message["token"], stage))

    def hand_back(self, settings: Settings) -> None:
        try:
            with Database(settings) as database:
                for token, stage in self._latest:
                    leases.release_unstarted(database, token, stage)
        except FndError as error:  # their leases lapse instead
            log.warning("batches_not_handed_back", reason=str(error))


def _chain_steps(runner: Runner) -> dict[str, Step]:
    return {
        "features": runner.features,
        "embed": lambda message: runner.embed(msgspec.convert(message, Parcel)),
        "classify": lambda message: runner.classify(msgspec.convert(message, Parcel)),
    }
