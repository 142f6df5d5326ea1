"""One file of labelled posts, divided into parts."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from fnd.errors import InputError
from fnd.posts.dates import parse_date
from fnd.training.examples import Row
from fnd.training.leaks import Key, keys_of

TRAINING, VALIDATION, TEST = "training", "validation", "test"


def split(
    rows: Sequence[Row], held_out: Mapping[str, float], seed: int, by_time: bool = False
) -> dict[str, list[Row]]:
    """`held_out` gives parts' shares, and the rest is for training. By time, later parts are newer."""
    if not held_out:
        return {TRAINING: list(rows)}
    shares = {TRAINING: 1 - sum(held_out.values()), **held_out}
    if min(shares.values()) <= 0:
        raise InputError("each held-out share must be over 0, and together they must be under 1")
    parts = _by_time(rows, [*shares.values()]) if by_time else _stratified(rows, [*shares.values()], seed)
    for name, part in zip(shares, parts, strict=True):
        if len({row.example.fake for row in part}) < 2:
            raise InputError(
                f"the split leaves {len(part):,} {name} rows, without both `fake` and `real` ones: "
                "it needs more distinct posts or groups of each label, or a larger share"
            )
    return {name: sorted(part, key=lambda row: row.number) for name, part in zip(shares, parts, strict=True)}


def _stratified(rows: Sequence[Row], shares: list[float], seed: int) -> list[list[Row]]:
    """Deals each family, largest first, to the part that it leaves least full of its labels."""
    families = _families(rows)
    random.Random(seed).shuffle(families)
    wanted = np.outer(shares, np.maximum(_label_counts(rows), 1))
    held = np.zeros_like(wanted)
    parts: list[list[Row]] = [[] for _ in shares]
    for family in sorted(families, key=len, reverse=True):
        counts = np.array(_label_counts(family))
        place = int(((held + counts / 2) / wanted @ counts).argmin())
        held[place] += counts
        parts[place] += family
    return parts


def _label_counts(rows: Sequence[Row]) -> tuple[int, int]:
    fakes = sum(row.example.fake for row in rows)
    return fakes, len(rows) - fakes


def _families(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows joined by any chain of shared keys."""
    joined, first = DisjointSet(range(len(rows))), dict[Key, int]()
    for place, row in enumerate(rows):
        for key in keys_of(row):
            joined.merge(first.setdefault(key, place), place)
    families = defaultdict(list)
    for place, row in enumerate(rows):
        families[joined[place]].append(row)
    return list(families.values())


def _by_time(rows: Sequence[Row], shares: list[float]) -> list[list[Row]]:
    """Posts of the same moment stay together."""
    ordered = sorted(rows, key=_time)
    times = list(map(_time, ordered))
    places = (min(round(share * len(rows)), len(rows) - 1) for share in accumulate(shares[:-1]))
    cuts = [0, *(bisect_left(times, times[place]) for place in places), len(rows)]
    return [ordered[start:end] for start, end in pairwise(cuts)]


def _time(row: Row) -> float:
    published_at = row.example.post.published_at
    if not (published_at or row.received_at):
        raise InputError(
            f"row {row.number} has no `published_at` or `received_at`; a split by time needs one"
        )
    try:
        return (published_at or parse_date(row.received_at)).timestamp()
    except ValueError as error:
        raise InputError(f"row {row.number}: `received_at`: {error}") from None
