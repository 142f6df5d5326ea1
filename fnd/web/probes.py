"""/healthz, /readyz and /metrics, in the form that the workers give them."""

from dataclasses import dataclass

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from fnd import exposition, metrics
from fnd.errors import SetupError, UnavailableError
from fnd.measuring import TALLY
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.web.access import Guard, GuardedRoute, anyone, bearer_token
from fnd.web.sessions import is_same
from fnd.web.state import TheDatabase, TheSettings, settings_of

router = APIRouter(route_class=GuardedRoute, tags=["Operations"])


class Health(BaseModel):
    ok: bool
    faults: list[str]


@dataclass(frozen=True)
class _ScraperGuard(Guard):
    """Also takes FND_METRICS_TOKEN, which opens nothing else, and works while the database does not."""

    async def admit(self, request: Request) -> None:
        secret = settings_of(request).metrics_token
        if not (secret and is_same(bearer_token(request) or "", secret)):
            await super().admit(request)


_scrapers = _ScraperGuard(frozenset({"service", "auditor", "admin"}), takes_token=True)


@router.get("/healthz", summary="Whether the server answers", dependencies=[Depends(anyone)])
async def healthz() -> Health:
    return Health(ok=True, faults=[])


@router.get(
    "/readyz",
    summary="Whether the server can work",
    dependencies=[Depends(anyone)],
    responses={503: {"model": Health, "description": "The database does not answer"}},
)
async def readyz(response: Response, database: TheDatabase) -> Health:
    faults = await run_in_threadpool(_faults, database)
    response.status_code = 503 if faults else 200
    return Health(ok=not faults, faults=faults)


@router.get(
    "/metrics",
    summary="Metrics for Prometheus",
    dependencies=[Depends(_scrapers)],
    response_class=Response,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
)
def read_metrics(database: TheDatabase, settings: TheSettings) -> Response:
    """Also takes `FND_METRICS_TOKEN`. The database's metrics are here when there is no `dispatch`."""
    TALLY.set(metrics.READY, {("serve",): not _faults(database)})
    stored = [exposition.database_tally(database)] if settings.is_embedded else []
    return Response(exposition.render(TALLY, *stored), media_type=exposition.CONTENT_TYPE)


def _faults(database: Database) -> list[str]:
    try:
        StoredEvidence(database).revision()
    except (UnavailableError, SetupError):
        return ["database"]
    return []
