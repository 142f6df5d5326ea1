"""What pool processes tell their parent, which serves the metrics and the health of them all.

They write lines to one pipe. A short write is atomic and needs no lock, so a process that is killed leaves
nothing half done, and what it had counted stays counted.
"""

import os
import threading
from contextlib import suppress
from typing import Any

import celery.apps.worker
import msgspec
from celery import Celery, bootsteps, signals

from fnd.monitoring import measuring
from fnd.monitoring.measuring import Sample, Tally
from workers.health import Health

_BEAT_SECONDS = 5.0


class PoolReports:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._loaded: set[int] = set()
        self._reading, self._writing = os.pipe()
        os.set_blocking(self._writing, False)
        os.register_at_fork(after_in_child=lambda: measuring.divert(self._send))
        threading.Thread(target=self._read, name="pool-reports", daemon=True).start()

    def join(self, **_signal: object) -> None:
        """A pool process calls this when its model is loaded."""
        self._send(os.getpid())

    def any_loaded(self) -> bool:
        self._loaded.difference_update([pid for pid in self._loaded.copy() if not _exists(pid)])
        return bool(self._loaded)

    def _send(self, report: Sample | int) -> None:
        with suppress(BlockingIOError):  # no verdict waits for a parent that has stopped reading
            os.write(self._writing, msgspec.json.encode(report) + b"\n")

    def _read(self) -> None:
        decoder = msgspec.json.Decoder(Sample | int)
        # Unbuffered: a forked process would inherit a buffered file with its lock held.
        rest = b""
        while chunk := os.read(self._reading, 1 << 16):
            *lines, rest = (rest + chunk).split(b"\n")
            for report in map(decoder.decode, lines):
                if isinstance(report, int):
                    self._loaded.add(report)
                else:
                    self._tally.add(report)


def watch_pool(app: Celery, health: Health) -> None:
    """Ties health to Celery's loop and to its pool."""

    class Beating(bootsteps.StartStopStep):  # type: ignore[misc]
        def start(self, consumer: Any) -> None:
            health.beat()
            self.obj = consumer.timer.call_repeatedly(_BEAT_SECONDS, health.beat)

        def stop(self, _consumer: Any) -> None:
            if self.obj:
                self.obj.cancel()

    def stopping(**_signal: object) -> None:
        health.stopping = True

    app.steps["consumer"].add(Beating)
    signals.worker_shutting_down.connect(stopping, weak=False)
    # No setting silences the plain-text banners that it writes on a signal.
    celery.apps.worker.safe_say = lambda *_arguments, **_options: None
    reports = PoolReports(measuring.TALLY)
    health.loaded = reports.any_loaded
    signals.worker_process_init.connect(reports.join, weak=False)


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
