"""Running the web application until a signal stops it."""

import gc
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import structlog
import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from fnd.pipeline.background import Background
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web.app import create_app, create_monitor
from fnd.web.background_steps import steps_for
from fnd.web.listening import address_of, listen
from fnd.web.pages import compile_templates

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")

log = structlog.get_logger(__name__)


def serve(
    settings: Settings, database: Database, listener: socket.socket, ready: Callable[[], None] = lambda: None
) -> None:
    """Loads the model, calls `ready`, and answers. Returns once the requests in hand have been answered."""

    def stop(*_: object) -> None:
        server.should_exit = True

    with ExitStack() as stack:
        monitor = _listen_for_monitor(settings, stack)
        background = Background(steps_for(settings, database), stop)
        app = create_app(settings, database, background.wake)
        app.state.checker.warm()
        compile_templates()
        both = _by_port(app, monitor, create_monitor(settings, database)) if monitor else app
        server = uvicorn.Server(_config(both, settings))
        gc.freeze()  # or the collector would keep walking the loaded models
        with _signals_calling(stop), background:
            log.info("listening", address=address_of(listener), embedded=settings.is_embedded)
            ready()
            server.run([listener, monitor] if monitor else [listener])
    log.info("stopped")


def _config(app: ASGIApp, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # it would hold post ids and signed links
        lifespan="off",
        ws="none",
        server_header=False,
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_graceful_shutdown=20,
    )


def _listen_for_monitor(settings: Settings, stack: ExitStack) -> socket.socket | None:
    if settings.http_port is None:
        return None
    monitor = listen(settings.http_host, settings.http_port, "change FND_HTTP_HOST or FND_HTTP_PORT")
    log.info("monitor_listening", address=address_of(monitor))
    return stack.enter_context(monitor)


def _by_port(app: ASGIApp, monitor: socket.socket, monitor_app: ASGIApp) -> ASGIApp:
    port = monitor.getsockname()[1]

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        await (monitor_app if scope["server"][1] == port else app)(scope, receive, send)

    return choose


@contextmanager
def _signals_calling(stop: Callable[..., None]) -> Iterator[None]:
    """uvicorn raises a signal again once it has stopped, which would end the process before its clean-up."""
    numbers = [getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as by nohup
    previous = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
