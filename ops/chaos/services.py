"""Postgres, Redis and Kafka in a folder and on ports of their own, so that killing them harms nobody."""

import os
import random
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fnd.errors import SetupError

NAMES = ("postgres", "redis", "kafka")
_SCRIPT = Path(__file__).parents[1] / "services"
_LISTENERS = ("POSTGRES", "REDIS", "KAFKA", "KAFKA_CONTROLLER")
# Below the ports that clients are given, or one could take a service's while it is down.
_PORTS = range(20_000, 32_000)


class Services:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        ports = {f"FND_{name}_PORT": str(port) for name, port in zip(_LISTENERS, _free_ports(), strict=False)}
        self._environment = {**os.environ, **ports, "FND_SERVICES_DIR": str(folder)}

    def start(self, *names: str) -> dict[str, str]:
        """Returns when they answer, with the variables that name them."""
        done = subprocess.run([_SCRIPT, "up", *names], env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise SetupError(done.stderr.strip())
        pairs = (line.removeprefix("export ").partition("=") for line in done.stdout.splitlines())
        return {name: value for name, _, value in pairs}

    def kill(self, name: str, how: signal.Signals = signal.SIGKILL) -> None:
        """Returns when it has gone."""
        pid_file = self._folder / f"{name}.pid"
        pid, deadline = int(pid_file.read_text()), time.monotonic() + 60
        os.kill(pid, how)
        while _runs(pid) and time.monotonic() < deadline:
            time.sleep(0.01)
        pid_file.unlink()  # the number may soon be another process's


@contextmanager
def private_services() -> Iterator[Services]:
    """None is started yet."""
    with tempfile.TemporaryDirectory(prefix="fnd-chaos-", ignore_cleanup_errors=True) as folder:
        services = Services(Path(folder))
        try:
            yield services
        finally:
            for name in NAMES:
                with suppress(FileNotFoundError, ProcessLookupError):
                    # SIGQUIT lets Postgres take its children and its shared memory with it.
                    services.kill(name, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)


def _runs(pid: int) -> bool:
    """A zombie has let go of its ports once its other threads have ended."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except FileNotFoundError, ProcessLookupError:
        return False
    return "State:\tZ" not in status or "Threads:\t1\n" not in status


def _free_ports() -> Iterator[int]:
    for port in random.sample(_PORTS, 100):
        with socket.socket() as trial:
            try:
                trial.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port
