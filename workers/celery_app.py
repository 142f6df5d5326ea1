"""The Celery app, and the chain that a batch goes down: one task and one queue a stage."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from celery import Celery, chain
from kombu import serialization
from kombu.exceptions import OperationalError

from fnd.errors import SetupError, UnavailableError
from fnd.logs import hide_passwords
from fnd.settings import Settings
from fnd.store.work.follow_ups import Job
from fnd.store.work.leases import LEASED_STAGES

# Kombu's JSON interprets some keys in user data, and has no bytes.
serialization.register("fnd", msgspec.msgpack.encode, msgspec.msgpack.decode, "application/x-fnd", "binary")

_EXPLAIN_SECONDS = 3600


def create_app(settings: Settings) -> Celery:
    """Checks that the broker answers."""
    if not (settings.broker_url or "").startswith(("redis://", "rediss://")):
        raise SetupError("FND_BROKER_URL must be redis://… or rediss://…")
    app = Celery("fnd")
    app.conf.update(
        broker_url=settings.broker_url,
        broker_transport_options={
            "global_keyprefix": settings.broker_prefix,
            # Otherwise every message is written back to Redis until it is acknowledged.
            "ack_emulation": False,
            # Publishing to a frozen Redis would block for ever.
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
        },
        broker_connection_max_retries=None,
        task_serializer="fnd",
        accept_content=["fnd"],
        task_ignore_result=True,
        # Leases are the only retry: a late ack would bring a deadly task back for ever.
        task_acks_late=False,
        # Frees a hung process. Its batch went to another when the lease lapsed.
        task_time_limit=settings.lease_seconds * 4,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # silences a warning; no ack is late
        worker_prefetch_multiplier=1,
        worker_lost_wait=1,
        worker_enable_remote_control=False,
        # A process loads its model, and may first download it, before it reports in.
        worker_proc_alive_timeout=1800,
    )
    with explained(app), app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
    return app


def send_chain(app: Celery, token: str) -> None:
    # Without `argsrepr`, Celery copies the start of each argument, and so post text, into headers and logs.
    steps = [app.signature(task_name(stage), queue=stage, argsrepr="(…)") for stage in LEASED_STAGES]
    with explained(app):
        chain(*steps, app=app).apply_async((token,))


def send_job(app: Celery, job: Job) -> None:
    # Its worker renews the lease, so the limit only frees a process that has hung.
    with explained(app):
        app.send_task(task_name("explain"), (job._asdict(),), queue="explain", time_limit=_EXPLAIN_SECONDS)


def queue_length(app: Celery, stage: str) -> int:
    with explained(app), app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        try:
            return int(connection.default_channel.queue_declare(stage).message_count)
        except connection.connection_errors as error:
            raise OperationalError(str(error)) from None


def task_name(stage: str) -> str:
    return f"fnd.{stage}"


@contextmanager
def explained(app: Celery) -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        address = hide_passwords(app.conf.broker_url).partition("?")[0]
        raise UnavailableError(f"the broker at {address} is unavailable: {error}") from None
    except ValueError:
        # Its message may quote a part of the password.
        raise SetupError("FND_BROKER_URL is not a URL like redis://:password@host:6379/0") from None
