"""A throw-away deployment on real services, for benchmarks and tests. It touches nothing that was there."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import redis
from kafka import KafkaAdminClient, TopicPartition
from psycopg2.errors import ObjectInUse
from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import OperationalError

from fnd.errors import SetupError
from fnd.settings import load_settings
from fnd.store.database import Database
from fnd.store.reading.status import read_status
from fnd.store.schema import upgrade
from workers.kafka_clients import open_consumer, open_producer

SERVICES = ("FND_DATABASE_URL", "FND_BROKER_URL", "FND_KAFKA_SERVERS")
HOW_TO_GET_SERVICES = 'run `ops/services install`, then `eval "$(ops/services up)"`'
PROCESSES = ("run", "dispatch", "relay", "ingest")
_DROP_ATTEMPTS = 6


class Worker:
    """One `fnd-worker` command, in a process group of its own."""

    def __init__(
        self, arguments: Iterable[str], environment: Mapping[str, str], log_path: Path, cwd: Path | None
    ) -> None:
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *arguments],
                cwd=cwd,
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    @property
    def ready(self) -> bool:
        return re.search(r'"event": ?"ready"', self.log) is not None

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(timeout=60)

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Sandbox:
    def __init__(self, variables: Mapping[str, str], folder: Path, stack: ExitStack) -> None:
        self.environment = {**os.environ, **variables}
        self.settings = load_settings(**{name[4:].lower(): value for name, value in variables.items()})
        self.database = stack.enter_context(Database(self.settings))
        self.workers: list[Worker] = []
        self.folder = folder
        self._stack = stack

    def start(
        self, *arguments: str, module: str = "workers.main", cwd: Path | None = None, **variables: str
    ) -> Worker:
        log_path = self.folder / f"{len(self.workers)}-{arguments[0]}.log"
        worker = Worker([module, *arguments], self.environment | variables, log_path, cwd)
        self._stack.callback(worker.kill)
        self.workers.append(worker)
        return worker

    def produce(self, values: Iterable[bytes], key: bytes | None = None) -> None:
        self.produce_keyed((key, value) for value in values)

    def produce_keyed(self, records: Iterable[tuple[bytes | None, bytes]]) -> None:
        with closing(open_producer(self.settings)) as producer:
            futures = [producer.send(self.settings.kafka_posts_topic, value, key) for key, value in records]
            producer.flush()
            for future in futures:
                future.get()

    def published(self) -> list[tuple[str, dict[str, Any]]]:
        """The key and the event of every record now on the verdicts topic."""
        topic = self.settings.kafka_verdicts_topic
        with closing(open_consumer(self.settings, topic, group=None)) as consumer:
            ends = consumer.end_offsets(
                [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
            )
            records: list[Any] = []
            while len(records) < sum(ends.values()):
                records += [record for part in consumer.poll(timeout_ms=500).values() for record in part]
        return [(record.key.decode(), json.loads(record.value)) for record in records]

    def status(self) -> dict[str, Any]:
        return read_status(self.database)

    def log_ends(self, workers: list[Worker] | None = None) -> str:
        return "\n".join(f"{each.log_path.name}:\n{each.log[-2000:]}" for each in workers or self.workers)

    def wait_until(self, condition: Callable[[], object], seconds: float = 300, pause: float = 0.1) -> None:
        """Gives up at once if a worker has exited by itself."""
        deadline = time.monotonic() + seconds
        while not condition():
            exited = [
                w for w in self.workers if w.process.returncode is None and w.process.poll() is not None
            ]
            if exited or time.monotonic() > deadline:
                logs = self.log_ends(exited)
                raise RuntimeError(
                    f"{'a worker exited' if exited else 'timed out'} at {self.status()}\n{logs}"
                )
            time.sleep(pause)

    def wait_until_published(self, verdicts: int) -> None:
        def done() -> bool:
            status = self.status()
            return status["verdicts"] >= verdicts and not status["pending"] and not status["unpublished"]

        self.wait_until(done)


@contextmanager
def sandbox(services: Mapping[str, str] = os.environ) -> Iterator[Sandbox]:
    """Its own database, topics, group and Redis keys, on the servers that `services` names."""
    if missing := [name for name in SERVICES if not services.get(name)]:
        raise SetupError(f"{', '.join(missing)} not set: {HOW_TO_GET_SERVICES}")
    name = f"fnd-sandbox-{uuid.uuid4().hex[:12]}"
    topics = {"FND_KAFKA_POSTS_TOPIC": f"{name}.posts", "FND_KAFKA_VERDICTS_TOPIC": f"{name}.verdicts"}
    with ExitStack() as stack:
        # A plain SIGTERM would skip the clean-up and leave the workers running.
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        variables = {
            **{service: services[service] for service in SERVICES},
            **topics,
            "FND_DATABASE_URL": stack.enter_context(scratch_database(services["FND_DATABASE_URL"])),
            "FND_KAFKA_GROUP": name,
            "FND_BROKER_PREFIX": f"{name}:",
        }
        stack.enter_context(_scratch_topics(services["FND_KAFKA_SERVERS"], list(topics.values())))
        stack.callback(_delete_keys, services["FND_BROKER_URL"], f"{name}:*")
        box = Sandbox(variables, Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        upgrade(box.database)
        yield box


@contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    """The URL of an empty database on the same server."""
    url, name = make_url(server_url), f"fnd_sandbox_{uuid.uuid4().hex[:12]}"
    engine = create_engine(
        url.set(drivername="postgresql+psycopg2"), isolation_level="AUTOCOMMIT", poolclass=NullPool
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            _drop_database(connection, name)


def _drop_database(connection: Connection, name: str) -> None:
    """FORCE fails if autovacuum is at work, since our role may not end it. A plain DROP ends it for us."""
    for attempts_left in reversed(range(_DROP_ATTEMPTS)):
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = %s AND usename = current_user",
            (name,),
        )
        try:
            connection.exec_driver_sql(f"DROP DATABASE {name}")
            return
        except OperationalError as error:
            # DROP itself waits 5 s for backends to leave, so no pause is needed.
            if not attempts_left or not isinstance(error.orig, ObjectInUse):
                raise


@contextmanager
def _scratch_topics(servers: str, topics: list[str]) -> Iterator[None]:
    with closing(KafkaAdminClient(bootstrap_servers=servers.split(","))) as admin:
        admin.create_topics({topic: {"num_partitions": 2} for topic in topics}, wait_for_metadata=True)
    try:
        yield
    finally:
        with closing(KafkaAdminClient(bootstrap_servers=servers.split(","))) as admin:
            admin.delete_topics(topics)


def _delete_keys(broker_url: str, pattern: str) -> None:
    with redis.Redis.from_url(broker_url) as client:
        for key in client.scan_iter(pattern):
            client.delete(key)
