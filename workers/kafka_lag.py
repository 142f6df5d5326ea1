"""How far ingest is behind the end of its partitions."""

import time

from kafka import KafkaConsumer
from kafka.errors import KafkaError

from fnd.monitoring import metrics
from fnd.monitoring.measuring import TALLY, Labels

_EVERY_SECONDS = 5.0
_TIMEOUT_MS = 1000


class LagGauge:
    """Asks the broker, since the ends that come with fetches stand still while ingest is paused."""

    def __init__(self, consumer: KafkaConsumer) -> None:
        self._consumer = consumer
        self._due = 0.0

    def update(self) -> None:
        """Call it from the thread that polls."""
        if time.monotonic() < self._due:
            return
        try:
            lags = self._lags()
        except KafkaError:
            lags = {}  # unknown, and the next poll reports the outage
        TALLY.set(metrics.KAFKA_LAG, lags)
        self._due = time.monotonic() + _EVERY_SECONDS

    def _lags(self) -> dict[Labels, float]:
        held = list(self._consumer.assignment())
        lags: dict[Labels, float] = {}
        ends = self._consumer.end_offsets(held, timeout_ms=_TIMEOUT_MS) if held else {}
        for partition, end in ends.items():
            if (position := self._consumer.position(partition, timeout_ms=_TIMEOUT_MS)) is not None:
                lags[partition.topic, str(partition.partition)] = max(0, end - position)
        return lags
