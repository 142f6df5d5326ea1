"""Every metric that fnd exports. docs/operate.md shows the same list."""

from typing import Literal, NamedTuple

# `process` is what the scraped process has done since it started: sum these over processes.
# `database` is the whole deployment's state, which each `dispatch` reports in full: take the max.
Source = Literal["process", "database"]

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, 1800.0)


class Metric(NamedTuple):
    name: str
    kind: Literal["counter", "gauge", "histogram"]
    source: Source
    labels: tuple[str, ...]
    meaning: str


METRICS: dict[str, Metric] = {}


def _listed(metric: Metric) -> Metric:
    METRICS[metric.name] = metric
    return metric


def _counter(name: str, source: Source, meaning: str, *labels: str) -> Metric:
    return _listed(Metric(name, "counter", source, labels, meaning))


def _gauge(name: str, source: Source, meaning: str, *labels: str) -> Metric:
    return _listed(Metric(name, "gauge", source, labels, meaning))


def _histogram(name: str, meaning: str, *labels: str) -> Metric:
    return _listed(Metric(name, "histogram", "process", labels, meaning))


READY = _gauge("fnd_ready", "process", "1 while /readyz passes, else 0", "process")
OUTAGES = _counter("fnd_outages_total", "process", "Steps that failed because a service was unavailable")
KAFKA_LAG = _gauge(
    "fnd_kafka_lag",
    "process",
    "Records not yet read from a partition that ingest holds",
    "topic",
    "partition",
)
STAGE_BATCHES = _counter(
    "fnd_stage_batches_total", "process", "Batches that a stage ended as done or failed", "stage", "outcome"
)
STAGE_POSTS = _counter("fnd_stage_posts_total", "process", "Posts that a stage has worked on", "stage")
STAGE_SECONDS = _histogram("fnd_stage_seconds", "Time that a stage spends on a batch", "stage")
VERDICTS = _counter("fnd_verdicts_total", "process", "Verdicts committed, rechecks included", "verdict")
VERDICT_LATENCY = _histogram("fnd_verdict_latency_seconds", "Time from storing a post to its first verdict")

DATABASE_UP = _gauge("fnd_database_up", "database", "1 if the database answered this scrape, else 0")
MESSAGES = _counter("fnd_messages_total", "database", "Messages taken in, by what became of them", "outcome")
# `stage` is inbox (not yet leased), features, embed, classify, explain or outbox.
BACKLOG = _gauge("fnd_backlog", "database", "Posts, follow-ups or events that are at a stage", "stage")
BACKLOG_AGE = _gauge("fnd_backlog_age_seconds", "database", "Age of the oldest work at a stage", "stage")
BATCHES_IN_FLIGHT = _gauge("fnd_batches_in_flight", "database", "Leases held")
DEAD_LETTERS = _gauge("fnd_dead_letters", "database", "Dead letters stored")
UNPUBLISHED = _gauge("fnd_unpublished_events", "database", "Events that a receiver is owed", "receiver")
FOLLOW_UPS_PENDING = _gauge("fnd_follow_ups_pending", "database", "Narratives and look-ups owed", "kind")
FOLLOW_UPS = _counter("fnd_follow_ups_total", "database", "Narratives and look-ups ended", "kind", "outcome")

# Where each process listens unless FND_HTTP_PORT is set.
DEFAULT_PORTS = {"ingest": 9471, "dispatch": 9472, "run": 9473, "relay": 9474}
