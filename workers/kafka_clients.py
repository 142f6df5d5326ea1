"""Kafka clients, set up so as not to lose messages, and their failures in fnd's terms."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from fnd.errors import SetupError, UnavailableError
from fnd.settings import Settings

# The client tries again after a refusal, and in the end reports only a timeout.
_MAY_BE_REFUSED = "; if it is up, it may have refused the password or certificate"

# It warns of a blocked event loop whenever the host is busy.
logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        if error.retriable:
            hint = "" if settings.kafka_security_protocol == "PLAINTEXT" else _MAY_BE_REFUSED
            raise UnavailableError(
                f"Kafka at {settings.kafka_servers} is unavailable: {error}{hint}"
            ) from None
        raise SetupError(f"Kafka at {settings.kafka_servers} cannot be used: {error}") from None


def open_consumer(settings: Settings, topics: str | list[str], group: str | None) -> KafkaConsumer:
    with explained(settings):
        return KafkaConsumer(
            *([topics] if isinstance(topics, str) else topics),
            group_id=group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            # On a slow topic, a short wait turns a transaction a post into one for many.
            fetch_min_bytes=64 << 10,
            fetch_max_wait_ms=100,
            # How long a killed process keeps its partitions from the others.
            session_timeout_ms=10_000,
            # How long a new partition, or a topic made anew, can go unnoticed.
            metadata_max_age_ms=30_000,
            **_connection(settings),
        )


def list_topics(settings: Settings) -> set[str]:
    options = {"enable_auto_commit": False, **_connection(settings)}  # or it warns, at every probe
    with explained(settings), closing(KafkaConsumer(**options)) as consumer:
        return set(consumer.topics())


def open_producer(settings: Settings) -> KafkaProducer:
    with explained(settings):
        return KafkaProducer(
            acks="all",
            compression_type=None if settings.kafka_compression == "none" else settings.kafka_compression,
            batch_size=512 << 10,
            # Callers flush, so this only keeps the sender from taking a half-filled batch.
            linger_ms=200,
            max_block_ms=10_000,
            request_timeout_ms=10_000,
            delivery_timeout_ms=20_000,
            **_connection(settings),
        )


def _connection(settings: Settings) -> dict[str, Any]:
    servers = [server.strip() for server in (settings.kafka_servers or "").split(",")]
    return {
        "bootstrap_servers": servers,
        "bootstrap_timeout_ms": 5000,
        "reconnect_backoff_max_ms": 5000,
        "client_id": "fnd",
        "metrics_enabled": False,
        "security_protocol": settings.kafka_security_protocol,
        **_sasl(settings),
        **_tls(settings),
    }


def _sasl(settings: Settings) -> dict[str, Any]:
    credentials = (settings.kafka_username, settings.kafka_password)
    if not settings.kafka_security_protocol.startswith("SASL"):
        if any(credentials):
            raise SetupError("a Kafka user needs FND_KAFKA_SECURITY_PROTOCOL=SASL_SSL or SASL_PLAINTEXT")
        return {}
    if not all(credentials):
        raise SetupError("SASL needs FND_KAFKA_USERNAME and FND_KAFKA_PASSWORD")
    return {
        "sasl_mechanism": settings.kafka_sasl_mechanism,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": settings.kafka_password,
    }


def _tls(settings: Settings) -> dict[str, Any]:
    """Built here so that a bad file is named at once: the client would only go on failing to connect."""
    authority, certificate, key = settings.kafka_ca_file, settings.kafka_cert_file, settings.kafka_key_file
    if not settings.kafka_security_protocol.endswith("SSL"):
        if authority or certificate or key:
            raise SetupError("Kafka certificates need FND_KAFKA_SECURITY_PROTOCOL=SSL or SASL_SSL")
        return {}
    if key and not certificate:
        raise SetupError("FND_KAFKA_KEY_FILE needs FND_KAFKA_CERT_FILE")
    with _loading("FND_KAFKA_CA_FILE"):
        context = ssl.create_default_context(cafile=authority)
    if certificate:
        with _loading("FND_KAFKA_CERT_FILE with FND_KAFKA_KEY_FILE and FND_KAFKA_KEY_PASSWORD"):
            # With None for a password, OpenSSL would ask on the terminal.
            context.load_cert_chain(certificate, key, settings.kafka_key_password or "")
    return {"ssl_context": context}


@contextmanager
def _loading(variables: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"{variables} cannot be loaded: {error.strerror}") from None
