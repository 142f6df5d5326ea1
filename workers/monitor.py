"""Each process's /healthz, /readyz and /metrics."""

import errno
import json
import os
import socket
import socketserver
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import structlog

from fnd.errors import SetupError
from fnd.monitoring import exposition, metrics
from fnd.monitoring.measuring import TALLY
from fnd.settings import Settings
from fnd.store.database import Database
from workers.health import Health

log = structlog.get_logger(__name__)


class Monitor(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, settings: Settings, process: str, health: Health, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in settings.http_host else socket.AF_INET
        super().__init__((settings.http_host, port), _Request)
        self.port = self.server_address[1]
        self._process = process
        self._health = health
        # One kind of process reports the database, so that adding workers adds no queries.
        self._database = Database(settings) if process == "dispatch" else None
        self._scraping = threading.Lock()

    def answer(self, path: str) -> tuple[int, str, bytes]:
        if path == "/metrics":
            return 200, exposition.CONTENT_TYPE, self._metrics()
        if path == "/healthz":
            return _outcome([] if self._health.alive() else ["stalled"])
        if path == "/readyz":
            return _outcome(self._health.obstacles())
        return 404, "text/plain", b"try /healthz, /readyz or /metrics\n"

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), OSError):  # else the caller has hung up
            log.error("request_failed", exc_info=sys.exception())

    def _metrics(self) -> bytes:
        TALLY.set(metrics.READY, {(self._process,): not self._health.obstacles()})
        if self._database is None:
            return exposition.render(TALLY)
        with self._scraping:
            return exposition.render(TALLY, exposition.database_tally(self._database))


def start_monitor(settings: Settings, process: str, health: Health) -> Monitor:
    monitor = _bind(settings, process, health)
    # A pool process that outlived its parent would keep the port from the next one.
    os.register_at_fork(before=health.settle, after_in_child=monitor.socket.close)
    threading.Thread(target=monitor.serve_forever, name="monitor", daemon=True).start()
    log.info("listening", host=settings.http_host, port=monitor.port)
    return monitor


def _bind(settings: Settings, process: str, health: Health) -> Monitor:
    port = metrics.DEFAULT_PORTS.get(process, 0) if settings.http_port is None else settings.http_port
    try:
        return Monitor(settings, process, health, port)
    except (OSError, TypeError) as error:  # TypeError is for a host name that cannot be encoded
        if settings.http_port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            with suppress(OSError):
                return Monitor(settings, process, health, 0)
        raise SetupError(
            f"cannot listen on {settings.http_host} port {port} ({error}): "
            "change FND_HTTP_HOST or FND_HTTP_PORT"
        ) from None


def _outcome(faults: list[str]) -> tuple[int, str, bytes]:
    body = json.dumps({"ok": not faults, "faults": faults})
    return 503 if faults else 200, "application/json", body.encode() + b"\n"


class _Request(BaseHTTPRequestHandler):
    server: Monitor
    timeout = 10

    def do_GET(self) -> None:
        status, content_type, body = self.server.answer(self.path.partition("?")[0])
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        """Probes come every few seconds, and would drown the log."""
