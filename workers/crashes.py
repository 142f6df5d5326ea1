"""Stopping a worker whose processes die whatever they are given. Celery would replace them for ever."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager

import billiard

from fnd.errors import SetupError
from fnd.store.work.leases import LEASED_STAGES

_STEPS = ("loading", *LEASED_STAGES)
_MOST_DEATHS = 3  # one may be the doing of an operator, or of another process's hunger for memory


class Crashes:
    """Counts, in memory that outlives a process, the deaths in a row at each place in the pool and step."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._unfinished = mmap.mmap(-1, processes * len(_STEPS))

    @contextmanager
    def watching(self, step: str) -> Iterator[None]:
        """For work that holds no user's post. Raises SetupError in place of dying once more."""
        place = billiard.current_process().index % self._processes * len(_STEPS) + _STEPS.index(step)
        if self._unfinished[place] >= _MOST_DEATHS:
            raise SetupError(
                f"{step}: a process died {_MOST_DEATHS} times in a row with no user's post in hand: "
                "check the model, the device and the memory limit"
            )
        self._unfinished[place] += 1
        try:
            yield
        finally:
            self._unfinished[place] = 0
