"""`make bench DATA=FOLDER`: fnd beside the stock encoder, on the same cores and the same posts."""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from fnd.encoders.devices import usable_cores
from fnd.settings import Settings
from ops.bench import baseline
from ops.bench.checking import check_rate
from ops.bench.inputs import load_claims, short_posts, spliced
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

    def report(name: str, ours: list[float], theirs: list[float]) -> None:
        """The stock encoder ran before and after each of our runs, since a machine's speed drifts."""
        rate, stock_rate = statistics.median(ours), statistics.median(theirs)
        print(f"{name:<36}{rate:>7,.0f} posts/s {rate / stock_rate:>5.1f}x the stock's {stock_rate:.0f}")

    print(f"{len(posts):,} unique short posts on {usable_cores()} cores, claims loaded, start-up excluded")
    with tempfile.TemporaryDirectory() as scratch:
        load_claims(data, Settings(home=Path(scratch), database_url=None))
        ours, theirs = [], [rate_of(stock, texts)]
        for _ in range(_ROUNDS):
            rate, peak = check_rate(posts, Path(scratch))
            ours.append(rate)
            theirs.append(rate_of(stock, texts))
    report("fnd check", ours, theirs)
    print(f"{'fnd check, peak memory':<36}{peak / 1e6:>7,.0f} MB", flush=True)
    with running_stream(data, posts) as stream:
        before = stream.stored_bytes()
        ours, theirs = [], [rate_of(stock, texts)]
        for number in range(_ROUNDS):
            ours.append(stream.rate(list(spliced(posts, len(posts), f"round-{number}")) if number else posts))
            theirs.append(rate_of(stock, texts))
        report("Kafka to Postgres to Kafka", ours, theirs)
        rate, size = statistics.median(ours), (stream.stored_bytes() - before) / len(posts) / _ROUNDS
        print(f"{'Postgres grew by':<36}{size:>7,.0f} bytes a post", flush=True)
        seconds = stream.latencies(list(spliced(posts, _STEADY_POSTS, "steady")), rate / 2)
        median, slow = np.percentile(seconds, [50, 99])
        print(f"{'at half that load':<36}median {median:.2f} s, 99% within {slow:.2f} s", flush=True)
        copies = [{"id": f"copy-{n}", "text": posts[0]["text"], "author_id": str(n)} for n in range(_COPIES)]
        copy_rate = stream.rate(copies)
        print(f"{f'{_COPIES:,} copies of one post':<36}{copy_rate:>7,.0f} posts/s {copy_rate / rate:>5.1f}x")
    usual = baseline.measure(posts[:_BASELINE_POSTS])
    print(f"{'Kafka to Kafka, the usual way':<36}{usual:>7,.0f} posts/s; fnd has {rate / usual:.1f}x that")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
