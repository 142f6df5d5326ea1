"""`fnd-worker run`: a Celery worker whose pool processes each hold the model."""

import importlib
import mmap
import os
import signal
import socket
from collections.abc import Sequence

import billiard
import structlog
from celery import signals

from fnd.encoders.devices import usable_cores
from fnd.errors import InputError, SetupError
from fnd.pipeline.stages import STAGES
from fnd.settings import Settings
from fnd.store.schema import open_database
from workers.celery_app import create_app
from workers.crashes import Crashes
from workers.health import HEALTH
from workers.pool_reports import watch_pool
from workers.tasks import Reserved, Tasks

_MAX_DEFAULT_PROCESSES = 4


class Halt:
    """Lets a pool process stop the whole worker, and tell its parent why through shared memory."""

    def __init__(self) -> None:
        self._parent = os.getpid()
        self._reason = mmap.mmap(-1, 4096)

    def __call__(self, reason: str) -> None:
        size = len(self._reason)
        self._reason[:] = reason.encode(errors="replace")[:size].ljust(size, b"\0")
        os.kill(self._parent, signal.SIGTERM)

    @property
    def reason(self) -> str:
        return self._reason[:].rstrip(b"\0").decode(errors="replace")


def parse_stages(names: str | None) -> list[str]:
    chosen = set(STAGES) if names is None else {name.strip() for name in names.split(",")}
    if unknown := chosen.difference(STAGES):
        raise InputError(f"--stages: {min(unknown)!r} is not one of {','.join(STAGES)}")
    return [stage for stage in STAGES if stage in chosen]


def default_processes() -> int:
    return min(usable_cores(), _MAX_DEFAULT_PROCESSES)


def serve(settings: Settings, stages: Sequence[str], processes: int | None) -> None:
    with open_database(settings):
        pass  # the schema is checked once, and no connection crosses the fork
    processes = processes or default_processes()
    settings = settings.model_copy(
        update={"threads": settings.threads or max(1, usable_cores() // processes)}
    )
    structlog.contextvars.bind_contextvars(process="run")

    app, halt = create_app(settings), Halt()
    tasks = Tasks(settings, stages, halt, Crashes(processes))
    tasks.register(app)
    signals.worker_process_init.connect(tasks.load, weak=False)
    watch_pool(app, HEALTH)  # after `load`: a process reports in once that has returned
    reserved = Reserved(processes)
    signals.task_received.connect(reserved.note, weak=False)
    # Libraries ask on import whether there is a GPU. Asked the usual way, CUDA would fail after the fork.
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
    if "features" in stages:
        # Most of a process's start is importing spaCy. Done here, one that dies is replaced in seconds.
        importlib.import_module("fnd.features.extractor")
    signals.setup_logging.connect(_use_our_logging)
    billiard.set_start_method("fork", force=True)  # the children inherit `tasks` and `halt`
    worker = app.Worker(
        hostname=f"fnd-{os.getpid()}@{socket.gethostname()}",
        pool="prefork",
        concurrency=processes,
        queues=list(stages),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    reserved.hand_back(settings)
    if halt.reason:
        raise SetupError(halt.reason)
    if worker.exitcode:
        raise SystemExit(worker.exitcode)


def _use_our_logging(**_signal: object) -> None:
    """Celery leaves logging alone when anything listens to `setup_logging`."""
    billiard.get_logger().propagate = True
