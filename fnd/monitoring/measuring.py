"""What this process has counted and timed. Call these once a batch, never once a post."""

import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

import structlog

from fnd.monitoring import metrics
from fnd.monitoring.metrics import Metric

Labels = tuple[str, ...]

log = structlog.get_logger(__name__)


class Sample(NamedTuple):
    name: str
    labels: Labels
    value: float
    times: int = 1


class Tally:
    """A series is one number; a histogram's is a count for each bucket and for +Inf, then the sum."""

    def __init__(self) -> None:
        self._series: dict[str, dict[Labels, list[float]]] = {}
        self._lock = threading.Lock()

    def add(self, sample: Sample) -> None:
        bucketed = metrics.METRICS[sample.name].kind == "histogram"
        empty = [0.0] * (len(metrics.SECONDS) + 2 if bucketed else 1)
        with self._lock:
            numbers = self._series.setdefault(sample.name, {}).setdefault(sample.labels, empty)
            numbers[-1] += sample.value * sample.times
            if bucketed:
                numbers[bisect_left(metrics.SECONDS, sample.value)] += sample.times

    def set(self, gauge: Metric, values: Mapping[Labels, float]) -> None:
        """Series that are left out vanish."""
        with self._lock:
            self._series[gauge.name] = {labels: [value] for labels, value in values.items()}

    def read(self, metric: Metric) -> dict[Labels, list[float]]:
        with self._lock:
            return {labels: numbers[:] for labels, numbers in self._series.get(metric.name, {}).items()}


TALLY = Tally()
_record: Callable[[Sample], None] = TALLY.add


def divert(record: Callable[[Sample], None]) -> None:
    """For a forked process, whose own tally nobody reads."""
    global _record
    _record = record


def count(counter: Metric, *labels: str, by: int = 1) -> None:
    _record(Sample(counter.name, labels, by))


def count_verdicts(labels: Iterable[str], received: Iterable[datetime]) -> None:
    """`received` is for first verdicts only. Posts stored together share it, so the samples are few."""
    for label, total in Counter(labels).items():
        count(metrics.VERDICTS, label, by=total)
    now = datetime.now(UTC)
    for since, total in Counter(received).items():
        _record(Sample(metrics.VERDICT_LATENCY.name, (), max(0.0, (now - since).total_seconds()), total))


@contextmanager
def measured(stage: str, token: str) -> Iterator[None]:
    """Times a stage's work on a batch, and names the batch in whatever is logged meanwhile."""
    started, outcome = time.perf_counter(), "failed"
    with structlog.contextvars.bound_contextvars(batch=token, stage=stage):
        try:
            yield
            outcome = "done"
        finally:
            seconds = time.perf_counter() - started
            count(metrics.STAGE_BATCHES, stage, outcome)
            _record(Sample(metrics.STAGE_SECONDS.name, (stage,), seconds))
            if structlog.is_configured():  # unconfigured, it prints to the standard output of fnd's caller
                log.debug("stage_ended", outcome=outcome, seconds=round(seconds, 4))
