"""Metrics in Prometheus's text format."""

from collections.abc import Iterator
from itertools import accumulate

import prometheus_client
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring import metrics
from fnd.monitoring.measuring import Labels, Tally
from fnd.monitoring.metrics import Metric
from fnd.store.database import Database
from fnd.store.reading.status import read_status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BOUNDS = [*map(str, metrics.SECONDS), "+Inf"]


def render(*tallies: Tally) -> bytes:
    return prometheus_client.generate_latest(_Tallies(tallies))


def database_tally(database: Database) -> Tally:
    """In an outage it holds `fnd_database_up` alone: a stale backlog would mislead a scaler."""
    tally = Tally()
    try:
        status = read_status(database)
    except UnavailableError, SetupError:
        tally.set(metrics.DATABASE_UP, {(): 0})
        return tally
    tally.set(metrics.DATABASE_UP, {(): 1})
    tally.set(metrics.BATCHES_IN_FLIGHT, {(): status["batches_in_flight"]})
    tally.set(metrics.DEAD_LETTERS, {(): status["dead_letters"]})
    for metric, field in (
        (metrics.MESSAGES, "messages"),
        (metrics.BACKLOG, "backlog"),
        (metrics.BACKLOG_AGE, "backlog_age_seconds"),
        (metrics.UNPUBLISHED, "unpublished_by_receiver"),
    ):
        tally.set(metric, {(label,): value for label, value in status[field].items()})
    owed = {kind: status[f"{kind}s"] for kind in ("narrative", "lookup")}
    tally.set(metrics.FOLLOW_UPS_PENDING, {(kind,): counts.pop("pending") for kind, counts in owed.items()})
    tally.set(metrics.FOLLOW_UPS, {(kind, end): n for kind in owed for end, n in owed[kind].items()})
    return tally


class _Tallies(Collector):
    def __init__(self, tallies: tuple[Tally, ...]) -> None:
        self._tallies = tallies

    def collect(self) -> Iterator[prometheus_client.Metric]:
        for tally in self._tallies:
            for metric in metrics.METRICS.values():
                if series := tally.read(metric):
                    yield _family(metric, series)
        yield from prometheus_client.PROCESS_COLLECTOR.collect()


def _family(metric: Metric, series: dict[Labels, list[float]]) -> prometheus_client.Metric:
    if metric.kind == "histogram":
        histogram = HistogramMetricFamily(metric.name, metric.meaning, labels=metric.labels)
        for labels, (*counts, total) in series.items():
            histogram.add_metric(labels, list(zip(_BOUNDS, accumulate(counts), strict=True)), total)
        return histogram
    kind = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
    family = kind(metric.name, metric.meaning, labels=metric.labels)
    for labels, (value,) in series.items():
        family.add_metric(labels, value)
    return family
