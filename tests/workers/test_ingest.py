"""`fnd-worker ingest` on a real broker."""

import json
from contextlib import closing

from kafka import KafkaAdminClient

from fnd.store import tables
from fnd.store.intake.receiving import receive
from fnd.store.reading.record import read_record
from workers.ingest import _Reader
from workers.kafka_clients import open_consumer, open_producer


def post(name, text="Hello"):
    return json.dumps({"id": name, "text": text}).encode()


def counted(box):
    return {name: total for name, total in box.status()["messages"].items() if total}


def wait_for(box, total):
    box.wait_until(lambda: sum(counted(box).values()) >= total, seconds=90)


def test_topics_mappings_codecs_and_tombstones(box, tmp_path):
    plain, mapped = box.settings.kafka_posts_topic, box.settings.kafka_verdicts_topic
    mapping = tmp_path / "ours.toml"
    mapping.write_text('version.record_timestamp = true\nfields = { id = "@key", text = "note.words" }')
    for codec in ("none", "gzip", "snappy", "lz4", "zstd"):
        with closing(open_producer(box.settings.model_copy(update={"kafka_compression": codec}))) as producer:
            producer.send(plain, post(codec, "again " * 500), codec.encode())
            producer.flush()
    with closing(open_producer(box.settings)) as producer:
        producer.send(plain, None, b"gzip")
        producer.send(plain, None, b"\xff")
        producer.send(plain, b"")
        for words in "AABA":
            value = json.dumps({"note": {"words": words}}).encode()
            producer.send(mapped, value, b"n")
        producer.send(mapped, None, b"n")
        producer.flush()
    box.start("ingest", FND_KAFKA_POSTS_TOPIC=f"{plain}, {mapped}", FND_MAPPING=f"{mapped}={mapping}")
    wait_for(box, 13)
    assert counted(box) == {"stored": 8, "duplicates": 1, "deleted": 1, "skipped": 2, "dead_letters": 1}
    assert [version["text"] for version in read_record(box.database, "n")["versions"]] == list("ABA")
    assert read_record(box.database, "gzip")["post"]["deleted"]


def test_a_topic_made_anew_is_read_and_counted_from_its_start(box):
    topic = box.settings.kafka_posts_topic
    box.produce([post("a", "one"), post("a", "two"), post("b"), post("c")], key=b"k")
    box.start("ingest")
    wait_for(box, 4)
    with closing(KafkaAdminClient(bootstrap_servers=box.settings.kafka_servers)) as admin:
        admin.delete_topics([topic])
        # The broker may have made it again by now, for the consumer that asks for it.
        admin.create_topics({topic: {"num_partitions": 2}}, raise_errors=False)
    box.produce([post("a", "one"), post("d")], key=b"k")
    wait_for(box, 6)
    assert counted(box) == {"stored": 6}


def test_ingest_pauses_while_the_inbox_is_over_its_limit(box):
    settings = box.settings.model_copy(update={"inbox_limit": 2})
    topic = settings.kafka_posts_topic
    with closing(open_consumer(settings, topic, settings.kafka_group)) as consumer:
        reader = _Reader(consumer, box.database, settings, {topic: None})

        def next_arrivals():
            return next(filter(None, (reader.poll() for _ in range(60))))

        for name in "abc":
            box.produce([post(name)])
            receive(box.database, next_arrivals())
        box.produce([post("d")])
        assert reader.poll() == reader.poll() == []
        with box.database.transaction() as connection:
            connection.execute(tables.inbox.delete().where(tables.inbox.c.key == 2))
        assert [arrival.message.id for arrival in next_arrivals()] == ["d"]
