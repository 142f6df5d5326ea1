"""/healthz, /readyz and /metrics, in the form that the workers give them."""

from fastapi import APIRouter, Depends, Response
from msgspec import Struct

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring import exposition, metrics
from fnd.monitoring.measuring import TALLY
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.web.access import GuardedRoute, anyone, with_token
from fnd.web.contract import answers, reply
from fnd.web.state import TheDatabase, TheSettings

router = APIRouter(route_class=GuardedRoute, tags=["Operations"])


class Health(Struct):
    ok: bool
    faults: list[str]


@router.get("/healthz", dependencies=[Depends(anyone)])
@answers(Health)
async def healthz() -> Response:
    """Whether the server answers."""
    return reply(Health(True, []))


@router.get("/readyz", dependencies=[Depends(anyone)])
@answers(Health, others={503: Health})
def readyz(database: TheDatabase) -> Response:
    """Whether the server can work."""
    faults = _faults(database)
    return reply(Health(not faults, faults), 503 if faults else 200)


@router.get("/metrics", dependencies=[Depends(with_token("service", "auditor"))])
@answers(str, media=["text/plain"])
def read_metrics(database: TheDatabase, settings: TheSettings) -> Response:
    """Metrics for Prometheus. In embedded mode they include the database's."""
    TALLY.set(metrics.READY, {("serve",): not _faults(database)})
    stored = [exposition.database_tally(database)] if settings.is_embedded else []
    return Response(exposition.render(TALLY, *stored), media_type=exposition.CONTENT_TYPE)


def _faults(database: Database) -> list[str]:
    try:
        StoredEvidence(database).revision()
    except UnavailableError, SetupError:
        return ["database"]
    return []
