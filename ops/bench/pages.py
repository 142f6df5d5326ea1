"""`python -m ops.bench.pages [POSTS]`: how quickly a real `fnd serve` answers with a million posts stored."""

import statistics
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from urllib.parse import urlencode

import httpx

from ops.bench.pages_record import MODERATORS, PROLIFIC, Filled, fill
from ops.bench.sandbox import sandbox
from ops.bench.server import serving

_STORED = 1_000_000
_REPEATS = 5
_LIMIT_MS = 200


def main(posts: int) -> int:
    with sandbox() as box:
        filled = fill(box.database, box.settings, posts)
        print(f"{filled.posts:,} posts; the median of {_REPEATS} requests, and the slowest", flush=True)
        with serving(box) as client:
            pages = {path: _times(client, path) for path in _pages(filled)}
            searches = {path: _times(client, path) for path in _searches()}
    slowest = sorted(searches, key=lambda path: statistics.median(searches[path]))[-3:]
    for path, times in (pages | {path: searches[path] for path in slowest}).items():
        print(f"{statistics.median(times):>6.0f} ms{max(times):>6.0f} ms  {path}")
    print(f"the last three are the slowest of {len(searches)} searches")
    return any(statistics.median(times) > _LIMIT_MS for times in (pages | searches).values())


def _pages(filled: Filled) -> list[str]:
    cases = [f"/cases/{key}" for key in (filled.small_case, filled.big_case)]
    return ["/queue", *cases, "/overview", "/overview?days=30", "/audit", "/audit/post?id=post-1"]


def _searches() -> Iterator[str]:
    """Every combination, with values that match much and values that match nothing."""
    day = (datetime.now(UTC) - timedelta(15)).date().isoformat()
    choices = {
        "post": ["", "post-1"],
        "author": ["", PROLIFIC],
        "moderator": ["", MODERATORS[0], "fnd"],
        "type": ["", "decision", "appeal"],
        "since": ["", day],
        "until": ["", day],
    }
    for values in product(*choices.values()):
        yield "/audit?" + urlencode(
            {name: value for name, value in zip(choices, values, strict=True) if value}
        )


def _times(client: httpx.Client, path: str) -> list[float]:
    """In milliseconds. Anything but the page itself, such as a redirect to the login, raises."""
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        client.get(path).raise_for_status()
        times.append((time.perf_counter() - start) * 1000)
    return times


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else _STORED))
