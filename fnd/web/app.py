"""The web application: the API, the pages, and what guards them."""

from collections.abc import Callable

from fastapi import FastAPI

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web import api, assets, pages, probes
from fnd.web.access import require_guards
from fnd.web.checker import Checker
from fnd.web.failures import handle_failures
from fnd.web.security import Envelope


def create_app(settings: Settings, database: Database, wake: Callable[[], None] = lambda: None) -> FastAPI:
    """Starts no thread and loads no model. `wake` is called when a request has left work to do."""
    app = FastAPI(
        title="fnd",
        version="1",
        openapi_url=None,  # FastAPI's own would be open to all, and its docs pages load from a CDN
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.settings, app.state.database, app.state.wake = settings, database, wake
    app.state.checker = Checker(settings, database)
    for module in (api, probes, assets, pages):
        app.include_router(module.router)
    require_guards(app)
    handle_failures(app)
    app.add_middleware(Envelope)
    return app
