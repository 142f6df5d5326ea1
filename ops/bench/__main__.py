"""`make bench DATA=FOLDER`: fnd beside the stock encoder, on the same cores and the same posts."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from fnd.encoders.devices import usable_cores
from fnd.settings import Settings
from ops.bench import baseline
from ops.bench.checking import check_rate
from ops.bench.inputs import load_claims, short_posts, spliced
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
    stock = SentenceTransformer("all-MiniLM-L6-v2", device="cpu")
    stock.encode(texts[:64], batch_size=32)
    stock_rates, check_rates, peak = [], [], 0
    with tempfile.TemporaryDirectory() as scratch:
        load_claims(data, Settings(home=Path(scratch), database_url=None))
        for _ in range(_ROUNDS):
            start = time.perf_counter()
            stock.encode(texts, batch_size=32)
            stock_rates.append(len(texts) / (time.perf_counter() - start))
            rate, peak = check_rate(posts, Path(scratch))
            check_rates.append(rate)
    stock_rate = statistics.median(stock_rates)

    def report(name: str, rate: float, remark: str = "") -> None:
        print(f"{name:<36}{rate:>7,.0f} posts/s {rate / stock_rate:>5.1f}x  {remark}", flush=True)

    print(f"{len(posts):,} unique short posts on {usable_cores()} cores, claims loaded, start-up excluded")
    report("stock encoder alone", stock_rate)
    report("fnd check", statistics.median(check_rates))
    print(f"{'fnd check, peak memory':<36}{peak / 1e6:>7,.0f} MB", flush=True)
    usual = baseline.measure(posts[:_BASELINE_POSTS])
    report("Kafka to Kafka, the usual way", usual)
    with running_stream(data, posts) as stream:
        before = stream.stored_bytes()
        rate = stream.rate(posts)
        size = (stream.stored_bytes() - before) / len(posts)
        report("Kafka to Postgres to Kafka", rate, f"{rate / usual:.1f}x the usual way")
        print(f"{'Postgres grew by':<36}{size:>7,.0f} bytes a post", flush=True)
        seconds = stream.latencies(list(spliced(posts, _STEADY_POSTS, "steady")), rate / 2)
        median, slow = np.percentile(seconds, [50, 99])
        print(f"{'at half that load':<36}median {median:.2f} s, 99% within {slow:.2f} s", flush=True)
        copies = [{"id": f"copy-{n}", "text": posts[0]["text"], "author_id": str(n)} for n in range(_COPIES)]
        copy_rate = stream.rate(copies)
        report(f"{_COPIES:,} copies of one post", copy_rate, f"{copy_rate / rate:.1f}x unique posts")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
