"""fnd's encoders against others, in turns on the same texts."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from fnd.encoders.encoder import Encoder
from fnd.models.bundle import load_bundle

Encode = Callable[[list[str]], Any]


def rate_of(encode: Encode, texts: list[str]) -> float:
    start = time.perf_counter()
    encode(texts)
    return len(texts) / (time.perf_counter() - start)


def at_best_batch(name: str, model: Any, sizes: Iterable[int], trial: list[str]) -> dict[str, Encode]:
    """An entry for a sentence-transformers model. Each size is warmed up before it is timed."""
    calls = {size: partial(model.encode, batch_size=size) for size in sizes}
    best = max(calls, key=lambda size: max(rate_of(calls[size], trial) for _ in range(2)))
    return {f"{name}, batches of {best}": calls[best]}


def race(theirs: Mapping[str, Encode], device: str, rounds: Sequence[list[str]]) -> None:
    """Each round needs texts of its own, as fnd's encoder remembers the last few thousand."""
    manifest = load_bundle().manifest
    entrants = {
        **theirs,
        "fnd, for the classifier": Encoder(manifest.encoder, device).encode,
        "fnd, for claims": Encoder(manifest.claim_encoder, device).encode,
    }
    timed = [{name: rate_of(encode, texts) for name, encode in entrants.items()} for texts in rounds]
    rates = {name: statistics.median(each[name] for each in timed) for name in entrants}
    for name, each in rates.items():
        print(f"{name:<44}{each:>7,.0f} texts/s{each / max(map(rates.get, theirs)):>6.2f}x", flush=True)
