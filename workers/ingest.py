"""Kafka to the inbox. Offsets are committed only after their messages are stored."""

from contextlib import suppress
from functools import partial

import structlog
from kafka import KafkaConsumer
from kafka.errors import CommitFailedError, KafkaError, RebalanceInProgressError

from fnd.posts.mappings.loading import mappings_by_topic
from fnd.posts.mappings.mapping import Mapping
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.schema import open_database
from fnd.store.work.inbox import is_over_limit
from workers.kafka_clients import explained, open_consumer
from workers.kafka_lag import LagGauge
from workers.kafka_records import arrivals_from
from workers.kafka_streams import Streams
from workers.lifetime import Lifetime

_RECORDS_A_POLL = 1024

log = structlog.get_logger(__name__)


def serve(settings: Settings) -> None:
    mappings = mappings_by_topic(settings.mapping, settings.posts_topics)
    with open_database(settings) as database:
        consumer = open_consumer(settings, settings.posts_topics, settings.kafka_group)
        try:
            _warn_if_missing(consumer, settings)
            reader = _Reader(consumer, database, settings, mappings)
            lifetime = Lifetime("ingest")
            while not lifetime.stopping:
                arrivals = lifetime.persist(reader.poll)
                store = partial(receive, database, arrivals or [], reader=settings.kafka_group)
                if arrivals and (outcomes := lifetime.persist(store)):
                    _commit(consumer)
                    report = log.warning if outcomes["dead_letters"] else log.debug
                    report("messages_received", outcomes=outcomes)
        finally:
            consumer.close(autocommit=False, timeout_ms=5000)


def _warn_if_missing(consumer: KafkaConsumer, settings: Settings) -> None:
    with explained(settings):
        for topic in sorted(set(settings.posts_topics) - consumer.topics()):
            log.warning("waiting_for_topic", topic=topic)


class _Reader:
    def __init__(
        self,
        consumer: KafkaConsumer,
        database: Database,
        settings: Settings,
        mappings: dict[str, Mapping | None],
    ) -> None:
        self.consumer, self.database, self.settings, self.mappings = consumer, database, settings, mappings
        self.streams = Streams(consumer)
        self.lag = LagGauge(consumer)
        self.paused = False
        self.inbox_may_be_full = True

    def poll(self) -> list[Arrival]:
        self.lag.update()
        if self.inbox_may_be_full:
            self._pause(is_over_limit(self.database, self.settings.inbox_limit))
        with explained(self.settings):
            # Polling goes on during a pause, or the group would take this process for dead.
            polled = self.streams.name(self.consumer.poll(timeout_ms=1000, max_records=_RECORDS_A_POLL))
        self.inbox_may_be_full = self.paused or bool(polled)
        return [
            arrival
            for topic, stream, records in polled
            for arrival in arrivals_from(records, stream, self.mappings[topic])
        ]

    def _pause(self, full: bool) -> None:
        if full != self.paused:
            report = log.warning if full else log.info
            report("ingest_paused" if full else "ingest_resumed", inbox_limit=self.settings.inbox_limit)
        self.paused = full
        # Each time, since a rebalance hands partitions over unpaused. One may also take them away just now.
        with suppress(KeyError):
            if full:
                self.consumer.pause(*self.consumer.assignment())
            else:
                self.consumer.resume(*self.consumer.paused())


def _commit(consumer: KafkaConsumer) -> None:
    try:
        consumer.commit(timeout_ms=5000)
    except KafkaError as error:
        if not (error.retriable or isinstance(error, CommitFailedError | RebalanceInProgressError)):
            raise
        # The messages are stored. Whoever reads them again finds duplicates.
        log.warning("offsets_not_committed", error=type(error).__name__)
