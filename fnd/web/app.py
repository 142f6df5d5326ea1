"""The web application: the API, the pages, and what guards them."""

from collections.abc import Callable

from fastapi import FastAPI

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web import api, assets, pages, probes, reference
from fnd.web.access import require_guards
from fnd.web.checker import Checker
from fnd.web.failures import handle_failures
from fnd.web.security import Envelope


def create_app(settings: Settings, database: Database, wake: Callable[[], None] = lambda: None) -> FastAPI:
    """Starts no thread and loads no model. `wake` is called when a request has left work to do."""
    app = _bare_app(settings, database)
    app.state.wake, app.state.checker = wake, Checker(settings, database)
    for module in (api, probes, reference, assets, pages):
        app.include_router(module.router)
    require_guards(app)
    return app


def create_monitor(settings: Settings, database: Database) -> FastAPI:
    """What a worker serves on FND_HTTP_PORT, and like it without a token."""
    app = _bare_app(settings, database)
    app.get("/healthz")(probes.healthz)
    app.get("/readyz")(probes.readyz)
    app.get("/metrics")(probes.read_metrics)
    return app


def _bare_app(settings: Settings, database: Database) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # FastAPI's own would be open to all, and its docs pages load from a CDN
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.settings, app.state.database = settings, database
    handle_failures(app)
    app.add_middleware(Envelope)
    return app
