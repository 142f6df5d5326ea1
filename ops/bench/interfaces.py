"""`python -m ops.bench.interfaces DATA [POSTS [ARTICLES]]`: verdicts through each interface."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from fnd.pipeline.detector import Detector
from fnd.store.evidence import StoredEvidence
from fnd.web.api.intake import MAX_POSTS
from ops.bench.checking import seconds_of
from ops.bench.inputs import Posts, articles, load_claims, save, spliced, tweets
from ops.bench.sandbox import Sandbox, sandbox
from ops.bench.server import csrf_of, serving
from ops.bench.stream import started_stream

Draw = Callable[[int], Posts]
Row = tuple[str, float, float | None]  # seconds for one post, and posts a second for many

_SINGLES = 200
_COMMANDS = 5


def timed(send: Callable[[Posts], Any], posts: Posts) -> float:
    start = time.perf_counter()
    send(posts)
    return time.perf_counter() - start


def both(name: str, send: Callable[[Posts], Any], draw: Draw, many: int, singles: int = _SINGLES) -> Row:
    one = statistics.median(timed(send, [post]) for post in draw(singles))
    return name, one, many / timed(send, draw(many)) if many else None


def library(box: Sandbox, draw: Draw, many: int) -> Iterator[Row]:
    detector = Detector(evidence=StoredEvidence(box.database))
    yield both("library", lambda posts: sum(1 for _ in detector.stream(posts)), draw, many)


def command(box: Sandbox, draw: Draw, many: int) -> Iterator[Row]:
    def check(posts: Posts) -> None:
        seconds_of(box.environment, "check", save(posts, box.folder / "posts.jsonl"))

    yield both("fnd check, with start-up", check, draw, many, _COMMANDS)


def web(box: Sandbox, draw: Draw, many: int) -> Iterator[Row]:
    with serving(box) as client:
        form = {"csrf": csrf_of(client, "/check")}

        def paste(posts: Posts) -> None:
            client.post("/check", data=form | {"text": posts[0]["text"]}).raise_for_status()

        yield both("POST /v1/check", partial(_post, client, "/v1/check"), draw, many)
        yield both("the check page", paste, draw, 0)


def _post(client: httpx.Client, path: str, posts: Posts) -> None:
    for start in range(0, len(posts), MAX_POSTS):
        client.post(path, content=json.dumps({"posts": posts[start : start + MAX_POSTS]})).raise_for_status()


def kafka(box: Sandbox, draw: Draw, many: int) -> Iterator[Row]:
    stream = started_stream(box, draw(_SINGLES))
    one = statistics.median(stream.latencies(draw(20), rate=2))
    yield "Kafka to Kafka", one, stream.rate(draw(many))
    for worker in box.workers:
        worker.kill()


def main(data: Path, posts: int = 100_000, long_ones: int = 2_000) -> None:
    with sandbox() as box:
        load_claims(data, box.settings)
        for kind, sample, many in (("tweets", tweets(data), posts), ("articles", articles(data), long_ones)):
            source = spliced(sample, sys.maxsize, kind)

            def draw(count: int, source: Iterator[dict[str, str]] = source) -> Posts:
                return [next(source) for _ in range(count)]

            size = statistics.mean(len(post["text"]) for post in sample)
            print(f"{kind} of {size:,.0f} characters on average: one, then {many:,}")
            for interface in (library, command, web, kafka):
                for name, one, rate in interface(box, draw, many):
                    shown = f"{rate:>9,.0f} posts/s" if rate else ""
                    print(f"  {name:<28}{one * 1000:>8,.1f} ms{shown}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
