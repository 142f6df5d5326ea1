"""A process that stops between steps when asked, and outlasts outages."""

import gc
import signal
import time
from collections.abc import Callable

import structlog

from fnd.errors import UnavailableError
from fnd.monitoring.measuring import count
from fnd.monitoring.metrics import OUTAGES
from workers.health import HEALTH

_MAX_PAUSE_SECONDS = 5.0

log = structlog.get_logger(__name__)


def settle_memory() -> None:
    """Call after start-up. Each batch would otherwise set the collector walking all that was loaded."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)


class Lifetime:
    def __init__(self, process: str) -> None:
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        structlog.contextvars.bind_contextvars(process=process)
        settle_memory()
        HEALTH.beat()
        log.info("ready")

    @property
    def stopping(self) -> bool:
        """Every loop asks this at each turn, which is how /healthz knows that it turns."""
        HEALTH.beat()
        return self._stopping

    def persist[Result](self, step: Callable[[], Result]) -> Result | None:
        """Tries a step until no outage interrupts it. None means that the process was told to stop first."""
        pause = 0.25
        while not self.stopping:
            try:
                return step()
            except UnavailableError as error:
                count(OUTAGES)
                log.warning("outage", reason=str(error), retry_in_seconds=pause)
                time.sleep(pause)
                pause = min(pause * 2, _MAX_PAUSE_SECONDS)
        return None

    def stop(self) -> None:
        self._stopping = HEALTH.stopping = True

    def _stop(self, number: int, _frame: object) -> None:
        self.stop()
        signal.signal(number, signal.SIG_DFL)  # a second signal ends the process at once
