"""Doing as much of a batch as there is time for."""

import math
import time
from collections.abc import Iterator

_FIRST_STEP = 4
_GROWTH = 4


def steps_within(count: int, seconds: float) -> Iterator[range]:
    """At least one range. Each is sized by how long the caller took over those before it."""
    started, done = time.monotonic(), 0
    size = count if seconds == math.inf else _FIRST_STEP
    while True:
        yield (step := range(done, min(count, done + size)))
        done, spent = step.stop, max(time.monotonic() - started, 1e-6)
        if done == count or (size := int(min(_GROWTH * done, done * (seconds - spent) / spent))) < 1:
            return
