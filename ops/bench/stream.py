"""Timing real `fnd-worker` processes, from the posts topic through Postgres to the verdicts topic."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kafka import TopicPartition
from sqlalchemy import func, select

from fnd.errors import InputError
from fnd.store.tables import verdicts
from ops.bench.checking import children_of
from ops.bench.inputs import Posts, load_claims, spliced
from ops.bench.sandbox import Sandbox, Worker, sandbox
from workers.kafka_clients import open_consumer, open_producer
from workers.pool import default_processes

_WARM_UP_POSTS = 600
_SENDS_A_SECOND = 20


class Topic:
    """What the verdicts topic gets from now on, read a run at a time."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box
        with closing(
            open_consumer(box.settings, topic := box.settings.kafka_verdicts_topic, None)
        ) as consumer:
            parts = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            self._read: dict[TopicPartition, int] = consumer.end_offsets(parts)

    def published_at(self, count: int) -> dict[str, float]:
        """Waits for so many more records on the verdicts topic, and reads their times only then."""
        topic = self.box.settings.kafka_verdicts_topic
        with closing(open_consumer(self.box.settings, topic, group=None)) as consumer:
            parts, wanted = list(self._read), sum(self._read.values()) + count
            # Seldom, since watching competes for the same cores.
            self.box.wait_until(lambda: sum(consumer.end_offsets(parts).values()) >= wanted, 600, pause=1)
            consumer.unsubscribe()
            consumer.assign(parts)
            for part in parts:
                consumer.seek(part, self._read[part])
            times: dict[str, float] = {}
            while sum(self._read.values()) < wanted:
                for part, records in consumer.poll(timeout_ms=500).items():
                    times.update((record.key.decode(), record.timestamp / 1000) for record in records)
                    self._read[part] = records[-1].offset + 1
        if len(times) < count:
            raise InputError(f"only {len(times):,} of {count:,} posts got a verdict")
        return times


class Stream:
    """One of each process. The posts of every run need ids that no earlier run had."""

    def __init__(self, box: Sandbox, worker: Worker) -> None:
        self.box, self._worker = box, worker
        self._topic = Topic(box)

    def rate(self, posts: Posts) -> float:
        """Posts a second, from the first one's arrival in the inbox to the last one's publication."""
        with self.box.database.snapshot() as connection:
            earlier = connection.scalar(select(func.max(verdicts.c.event_key))) or 0
        self.box.produce(json.dumps(post).encode() for post in posts)
        ingest = self.box.start("ingest")
        last = max(self._topic.published_at(len(posts)).values())
        ingest.stop()
        with self.box.database.snapshot() as connection:
            query = select(func.min(verdicts.c.received_at)).where(verdicts.c.event_key > earlier)
            return len(posts) / (last - connection.scalar(query).timestamp())

    def latencies(self, posts: Posts, rate: float) -> list[float]:
        """Seconds from topic to topic for each post, when they are sent steadily at this rate."""
        ingest = self.box.start("ingest")
        self.box.produce([json.dumps({"id": f"{posts[0]['id']}-first", "text": "Is ingest up?"}).encode()])
        self._topic.published_at(1)
        sent, step = {}, max(1, round(rate / _SENDS_A_SECOND))
        with closing(open_producer(self.box.settings)) as producer:
            start = time.time()
            for first in range(0, len(posts), step):
                time.sleep(max(0.0, start + first / rate - time.time()))
                for post in posts[first : first + step]:
                    sent[post["id"]] = time.time()
                    producer.send(self.box.settings.kafka_posts_topic, json.dumps(post).encode())
                producer.flush()
        published = self._topic.published_at(len(posts))
        ingest.stop()
        return [published[post_id] - moment for post_id, moment in sent.items()]

    def stored_bytes(self) -> int:
        with self.box.database.snapshot() as connection:
            return connection.scalar(select(func.pg_database_size(func.current_database())))

    def worker_memory(self) -> int:
        """Resident bytes of the largest process in the worker's pool."""
        children = children_of(self._worker.process.pid)
        return max(int(Path(f"/proc/{child}/statm").read_text().split()[1]) * 4096 for child in children)


def started_stream(box: Sandbox, warm_up: Posts) -> Stream:
    worker = box.start("run")
    box.start("dispatch")
    box.start("relay")
    box.wait_until(lambda: worker.log.count('"ready"') >= default_processes())
    stream = Stream(box, worker)
    stream.rate(warm_up)
    return stream


@contextmanager
def running_stream(data: Path, posts: Posts) -> Iterator[Stream]:
    """With the claims loaded, and warmed on other ids and other text than these posts have."""
    with sandbox() as box:
        load_claims(data, box.settings)
        yield started_stream(box, list(spliced(posts, _WARM_UP_POSTS, "warm-up")))
