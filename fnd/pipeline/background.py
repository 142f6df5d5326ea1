"""Threads that repeat steps beside a process's main work."""

import threading
from collections.abc import Callable
from typing import Self

import structlog

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring.measuring import count
from fnd.monitoring.metrics import OUTAGES

Step = Callable[[], bool]  # does a little work, and says whether there may be more

_IDLE_SECONDS = 0.5  # another process, such as `fnd submit`, cannot wake these threads
_RETRY_SECONDS = 2.0
_STOP_SECONDS = 10.0

log = structlog.get_logger(__name__)


class Background:
    """Repeats each step in a thread of its own, so that no verdict waits for an LLM or a large decision.

    A SetupError calls `halt`, and is raised on leaving.
    """

    def __init__(self, steps: dict[str, Step], halt: Callable[[], None]) -> None:
        self._halt, self._stopping = halt, threading.Event()
        self._fault: SetupError | None = None
        self._woken = {name: threading.Event() for name in steps}
        self._threads = [
            threading.Thread(target=self._repeat, args=(name, step), name=name, daemon=True)
            for name, step in steps.items()
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wake()
        for thread in self._threads:
            thread.join(_STOP_SECONDS)  # what is cut short is done again when its lease lapses
        if self._fault:
            raise self._fault

    def wake(self) -> None:
        for woken in self._woken.values():
            woken.set()

    def _repeat(self, name: str, step: Step) -> None:
        while not (self._stopping.is_set() or self._fault):
            self._woken[name].clear()
            try:
                if not step():
                    self._woken[name].wait(_IDLE_SECONDS)
            except SetupError as error:
                self._fault = error
                self._halt()
            except UnavailableError as error:
                count(OUTAGES)
                log.warning("outage", step=name, reason=str(error))
                self._stopping.wait(_RETRY_SECONDS)
            except Exception as error:
                log.error("step_failed", step=name, exc_info=error)
                self._stopping.wait(_RETRY_SECONDS)
