"""Doing the work on a text once, however many posts hold it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from threading import Lock

from cachetools import LRUCache


class Recent[Key: Hashable, Value]:
    """The results of `compute` for the keys last asked for, up to about `most_bytes`. Safe for threads."""

    def __init__(
        self, compute: Callable[[list[Key]], Iterable[Value]], bytes_of: Callable[[Key], int], most_bytes: int
    ) -> None:
        self._compute, self._bytes_of = compute, bytes_of
        self._kept: LRUCache[Key, tuple[Value, int]] = LRUCache(most_bytes, lambda entry: entry[1])
        self._lock = Lock()

    def get(self, keys: Sequence[Key]) -> list[Value]:
        distinct = dict.fromkeys(keys)
        with self._lock:
            found = {key: self._kept[key][0] for key in distinct if key in self._kept}
        if missing := [key for key in distinct if key not in found]:
            found.update(zip(missing, self._compute(missing), strict=True))
            with self._lock:
                for key in missing:
                    if (size := self._bytes_of(key)) < self._kept.maxsize:
                        self._kept[key] = found[key], size
        return [found[key] for key in keys]
