"""`make bench DATA=FOLDER`: fnd beside the stock encoder, on the same cores and the same posts."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from fnd.encoders.devices import usable_cores
from fnd.settings import Settings
from ops.bench import baseline
from ops.bench.checking import check_rate
from ops.bench.inputs import Posts, load_claims, short_posts, spliced
from ops.bench.race import rate_of
from ops.bench.stream import running_stream

_STOCK_POSTS = 2_000
_BASELINE_POSTS = 1_000
_STEADY_POSTS = 8_000
_COPIES = 50_000
_ROUNDS = 3


def main(data: Path) -> None:
    from sentence_transformers import SentenceTransformer

    posts = short_posts(data)
    texts = [post["text"] for post in posts[:_STOCK_POSTS]]
    stock = partial(SentenceTransformer("all-MiniLM-L6-v2", device="cpu").encode, batch_size=32)
    stock(texts[:64])

    def beside_stock(name: str, measure: Callable[[], tuple[float, float]], bytes_of: str) -> float:
        """The stock encoder runs before and after each round, since a machine's speed drifts."""
        theirs, ours = [rate_of(stock, texts)], []
        for _ in range(_ROUNDS):
            ours.append(measure())
            theirs.append(rate_of(stock, texts))
        (rate, size), stock_rate = np.median(ours, axis=0), np.median(theirs)
        report(
            name, rate, f"{rate / stock_rate:.1f}x the stock's {stock_rate:.0f}; {bytes_of} {size:,.0f} bytes"
        )
        return rate

    print(f"{len(posts):,} unique short posts on {usable_cores()} cores, claims loaded, start-up excluded")
    with tempfile.TemporaryDirectory() as scratch:
        load_claims(data, Settings(home=Path(scratch), database_url=None))
        beside_stock("fnd check", partial(check_rate, posts, Path(scratch)), "peak memory")
    rate = beside_stock("Kafka to Postgres to Kafka", partial(stream_rate, data, posts), "a post takes")
    usual = baseline.measure(posts[:_BASELINE_POSTS])
    report("Kafka to Kafka, the usual way", usual, f"fnd has {rate / usual:.1f}x that")
    with running_stream(data, posts) as stream:
        seconds = stream.latencies(list(spliced(posts, _STEADY_POSTS, "steady")), rate / 2)
        median, slow = np.percentile(seconds, [50, 99])
        report("at half the load", rate / 2, f"median {median:.2f} s, 99% within {slow:.2f} s")
        copies = [{"id": f"copy-{n}", "text": posts[0]["text"], "author_id": str(n)} for n in range(_COPIES)]
        copy_rate = stream.rate(copies)
        report(f"{_COPIES:,} copies of one post", copy_rate, f"{copy_rate / rate:.1f}x unique posts")


def stream_rate(data: Path, posts: Posts) -> tuple[float, float]:
    """Posts a second, and stored bytes a post, on workers and a database that have not met these posts."""
    with running_stream(data, posts) as stream:
        before = stream.stored_bytes()
        return stream.rate(posts), (stream.stored_bytes() - before) / len(posts)


def report(name: str, rate: float, remark: str) -> None:
    print(f"{name:<32}{rate:>7,.0f} posts/s  {remark}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
