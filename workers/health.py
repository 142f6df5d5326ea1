"""Whether this process is alive, and whether it is ready for work."""

import threading
import time
from collections.abc import Callable, Mapping

from fnd.monitoring.checks import Check, Round

# Longer than any timeout that a loop waits out.
STALL_SECONDS = 120.0
_CHECK_SECONDS = 3.0
_FRESH_SECONDS = 5.0


class Health:
    def __init__(self) -> None:
        self.services: Mapping[str, Check] = {}
        self.loaded: Callable[[], bool] = lambda: True
        self.stopping = False
        self._last_turn: float | None = None
        self._round: Round | None = None
        self._lock = threading.Lock()

    def beat(self) -> None:
        """The loop calls this at each turn. The first call ends start-up."""
        self._last_turn = time.monotonic()

    def alive(self) -> bool:
        if self.stopping or self._last_turn is None or time.monotonic() - self._last_turn <= STALL_SECONDS:
            return True
        # A loop may be waiting for a service, which no restart would bring back.
        return bool(self._services_at_fault())

    def obstacles(self) -> list[str]:
        """Why the process is not ready, in words that name no address."""
        if self.stopping:
            return ["stopping"]
        if self._last_turn is None:
            return ["starting"]
        return self._services_at_fault() + ([] if self.loaded() else ["model"])

    def settle(self) -> None:
        """Waits for running checks. A fork would copy any lock that a C library holds for them."""
        if self._round:
            self._round.findings(_CHECK_SECONDS)

    def _services_at_fault(self) -> list[str]:
        with self._lock:
            # However often it is asked, a service has one check in flight at most.
            last = self._round
            if last is None or (last.finished and time.monotonic() - last.started > _FRESH_SECONDS):
                last = self._round = Round(self.services)
        at_fault = [finding.check for finding in last.findings(_CHECK_SECONDS) if not finding.ok]
        if at_fault:
            self.beat()  # the loop gets a whole period to recover in
        return at_fault


HEALTH = Health()
