"""The same job done the usual way: one chain, one `encode` call and one ORM commit for each post."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from typing import Any

import msgspec
import numpy as np
from celery import Celery, chain
from msgspec.structs import replace
from sqlalchemy import JSON, create_engine, make_url
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from fnd.encoders.devices import usable_cores
from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.posts.parsing import parse_message
from fnd.settings import load_settings
from ops.bench.inputs import Posts
from ops.bench.sandbox import Sandbox, sandbox
from ops.bench.stream import Topic
from workers.kafka_clients import open_consumer, open_producer

_WARM_UP_POSTS = 40


class Base(DeclarativeBase):
    pass


class PostRow(Base):
    __tablename__ = "baseline_posts"
    id: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]


class VerdictRow(Base):
    __tablename__ = "baseline_verdicts"
    key: Mapped[int] = mapped_column(primary_key=True)
    post_id: Mapped[str] = mapped_column(index=True)
    verdict: Mapped[Any] = mapped_column(JSON)


class AuditRow(Base):
    __tablename__ = "baseline_audit"
    key: Mapped[int] = mapped_column(primary_key=True)
    post_id: Mapped[str] = mapped_column(index=True)
    event: Mapped[str]


def _engine(url: str) -> Any:
    return create_engine(make_url(url).set(drivername="postgresql+psycopg2"))


def _app(environment: Any) -> Celery:
    options = {"global_keyprefix": environment.get("FND_BROKER_PREFIX", "")}
    return Celery(
        broker=environment.get("FND_BROKER_URL"), broker_transport_options=options, set_as_current=False
    )


app = _app(os.environ)


@cache
def _loaded() -> tuple[Stages, Any, Any, Any]:
    """With a process a core, one thread each is torch's best."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    settings = load_settings()
    encoder = SentenceTransformer("all-MiniLM-L6-v2", device="cpu")
    return Stages(settings), encoder, _engine(settings.database_url), open_producer(settings)


@app.task(name="features")
def features(message: str) -> Any:
    batch = Batch([parse_message(message.encode())], [datetime.now(UTC)])
    return msgspec.to_builtins(_loaded()[0].features(batch))


@app.task(name="embed")
def embed(batch: Any) -> Any:
    return batch, _loaded()[1].encode(batch["posts"][0]["text"], show_progress_bar=False).tolist()


@app.task(name="classify")
def classify(embedded: Any) -> Any:
    stages, _, engine, _ = _loaded()
    batch = msgspec.convert(embedded[0], Batch)
    if batch.analyses[0].covered:
        batch = replace(batch, vectors=np.array(embedded[1], np.float16).tobytes(), shares_read=[1.0])
    verdict, post = stages.classify(batch)[0].to_dict(), batch.posts[0]
    with Session(engine) as session:
        session.add(PostRow(id=post.id, text=post.text))
        session.add_all(
            [VerdictRow(post_id=post.id, verdict=verdict), AuditRow(post_id=post.id, event="verdict")]
        )
        session.commit()
    return verdict


@app.task(name="publish")
def publish(verdict: Any) -> None:
    topic = os.environ["FND_KAFKA_VERDICTS_TOPIC"]
    _loaded()[3].send(topic, json.dumps(verdict).encode(), verdict["id"].encode())


def measure(posts: Posts) -> float:
    """Posts a second from topic to topic, after some posts to warm up."""
    with sandbox() as box:
        engine = _engine(box.environment["FND_DATABASE_URL"])
        Base.metadata.create_all(engine)
        engine.dispose()
        command = [
            sys.executable,
            "-m",
            "celery",
            "-A",
            __name__,
            "worker",
            f"--concurrency={usable_cores()}",
        ]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=box.environment, **quiet) as worker:
            try:
                return _run(box, posts)
            finally:
                worker.terminate()


def _run(box: Sandbox, posts: Posts) -> float:
    client, topic = _app(box.environment), Topic(box)
    with closing(open_consumer(box.settings, box.settings.kafka_posts_topic, group=None)) as consumer:
        for part in (posts[:_WARM_UP_POSTS], posts[_WARM_UP_POSTS:]):
            box.produce(json.dumps(post).encode() for post in part)
            start = time.time()
            for _, record in zip(part, consumer, strict=False):
                rest = (client.signature(name) for name in ("embed", "classify", "publish"))
                chain(client.signature("features", (record.value.decode(),)), *rest, app=client).delay()
            last = max(topic.published_at(len(part)).values())
    return len(part) / (last - start)
