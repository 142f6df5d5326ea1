"""Events to the verdicts topic. One counts as delivered only after the broker has acknowledged it."""

import structlog
from kafka import KafkaProducer
from kafka.errors import MessageSizeTooLargeError

from fnd.settings import Settings
from fnd.store.outbox import KAFKA, Message
from workers.kafka_clients import explained, open_producer

log = structlog.get_logger(__name__)


class KafkaReceiver:
    name = KAFKA
    round_size = 1024
    needs_rest = False
    asked_rest = 0.0

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._producer: KafkaProducer | None = None

    def connect(self) -> KafkaProducer:
        if self._producer is None:
            self._producer = open_producer(self._settings)
        return self._producer

    def send(self, messages: list[Message]) -> list[int]:
        """Returns the keys of events too large for the topic, which must not hold up the rest."""
        producer, topic = self.connect(), self._settings.kafka_verdicts_topic
        futures, refused = {}, []
        with explained(self._settings):
            for key, post_id, body in messages:
                try:
                    futures[key] = producer.send(topic, body.encode(), post_id.encode())
                except MessageSizeTooLargeError:
                    refused.append(key)
            producer.flush(timeout=30)
            # flush() returns normally after a failed delivery.
            for key, future in futures.items():
                if isinstance(future.exception, MessageSizeTooLargeError):
                    refused.append(key)
                elif not future.succeeded():
                    future.get(timeout=1)
        if refused:
            log.error("events_too_large", event_keys=refused)
        log.debug("events_published", count=len(messages) - len(refused))
        return refused

    def close(self) -> None:
        if self._producer is not None:
            self._producer.close(timeout=5)
