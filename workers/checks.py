"""The checks of Redis, Kafka and webhooks, for `fnd-worker doctor` and for readiness."""

from functools import partial

from fnd.errors import SetupError
from fnd.monitoring.checks import Check
from fnd.monitoring.doctor import database_check
from fnd.settings import Settings

_MEND_KAFKA = "Start Kafka, or mend FND_KAFKA_SERVERS and the FND_KAFKA_ settings for TLS and SASL"


def require_postgres(settings: Settings) -> str:
    if not (settings.database_url or "").startswith("postgres"):
        raise SetupError(
            "fnd-worker needs Postgres: set FND_DATABASE_URL to postgresql://user:password@host/name"
        )
    return "the distributed mode, on Postgres"


def doctor_checks(settings: Settings) -> dict[str, Check]:
    checks = {"mode": Check(partial(require_postgres, settings), "Mend FND_DATABASE_URL")}
    if settings.broker_url:
        checks["redis"] = _redis_check(settings)
    if settings.kafka_servers:
        checks["kafka"] = Check(partial(_kafka_with_topics, settings), _MEND_KAFKA)
    if settings.webhooks:
        checks["webhooks"] = Check(partial(_webhooks, settings), "Mend FND_WEBHOOKS")
    return checks


def readiness_checks(settings: Settings, process: str) -> dict[str, Check]:
    checks = {"database": database_check(settings)}
    if process in ("dispatch", "run"):
        checks["redis"] = _redis_check(settings)
    elif process in ("ingest", "relay") and settings.kafka_servers:
        checks["kafka"] = Check(lambda: f"{len(_topics(settings))} topics", _MEND_KAFKA)
    return checks


def _redis_check(settings: Settings) -> Check:
    from workers.celery_app import create_app

    def connect() -> str:
        with create_app(settings):
            return "the broker answers"

    return Check(connect, "Start Redis, or mend FND_BROKER_URL")


def _webhooks(settings: Settings) -> str:
    from workers.webhooks import configured_webhooks

    return f"{len(configured_webhooks(settings))} with a valid address and secret; none was called"


def _kafka_with_topics(settings: Settings) -> str:
    wanted, found = [*settings.posts_topics, settings.kafka_verdicts_topic], _topics(settings)
    if settings.kafka_verdicts_topic in settings.posts_topics:
        raise SetupError("verdicts would be read back as posts: change FND_KAFKA_VERDICTS_TOPIC")
    if missing := [topic for topic in wanted if topic not in found]:
        raise SetupError(
            f"Kafka at {settings.kafka_servers} shows no topic {', '.join(missing)}: create it, or mend "
            "FND_KAFKA_POSTS_TOPIC and FND_KAFKA_VERDICTS_TOPIC"
        )
    return f"{settings.kafka_servers} has {', '.join(wanted)}"


def _topics(settings: Settings) -> set[str]:
    from workers.kafka_clients import list_topics

    return list_topics(settings)
