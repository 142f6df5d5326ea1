"""Linking a batch's wordings to those that say the same: stored ones, and earlier ones in the batch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from fnd.review.grouping_index import LEAST_OVERLAP, WordingIndex, read_wordings
from fnd.review.grouping_sameness import Sameness
from fnd.review.grouping_wordings import Stored, Wording
from fnd.store.case_tables import case_wordings

_WORTH_COMPARING = 0.62
_CASES_TRIED = 5
_TRIES_A_CASE = 3
_MATES_TRIED = 4


class Link(NamedTuple):
    """`to` is a stored wording's key, or the digest of a post in the batch."""

    to: int | bytes
    similarity: float


class Linker:
    """One for each process and bundle. Safe to share by threads."""

    def __init__(self, sameness: Sameness, encoder: str) -> None:
        self.sameness, self.encoder = sameness, encoder
        self._index, self._lock = WordingIndex(), Lock()

    def shortlists(
        self, connection: Connection, wordings: Mapping[bytes, Wording], seen: Mapping[bytes, int]
    ) -> tuple[dict[bytes, list[Stored]], int]:
        """The stored wordings worth comparing with, past the keys `seen`; and the newest key considered."""
        with self._lock:
            self._index.catch_up(connection)
            newest = self._index.newest
            near = {
                digest: self._index.near(each, seen.get(digest, 0))
                for digest, each in wordings.items()
                if seen.get(digest) != newest
            }
        keys = {key for each in near.values() for key in each}
        stored = {
            each.key: each for each in read_wordings(connection, self.encoder, case_wordings.c.key, keys)
        }
        found = {digest: [stored[key] for key in each if key in stored] for digest, each in near.items()}
        return {digest: _likeliest(wordings[digest], each) for digest, each in found.items()}, newest


class Links:
    """One batch's. Comparing may need the encoder, so most of it is done before any lock is taken."""

    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.of: defaultdict[bytes, list[Link]] = defaultdict(list)
        self._seen: dict[bytes, int] = {}

    def find(self, connection: Connection, wordings: Mapping[bytes, Wording]) -> None:
        """Called again, it looks only at what has been stored or added since."""
        if not wordings:
            return
        shortlists, newest = self.linker.shortlists(connection, wordings, self._seen)
        tried: list[tuple[bytes, int | bytes, Wording]] = [
            (digest, each.key, each.wording) for digest, found in shortlists.items() for each in found
        ]
        if wordings.keys() - self._seen.keys():
            tried += [(digest, mate, wordings[mate]) for digest, mate in _mates(wordings)]
        self._seen |= dict.fromkeys(wordings, newest)
        pairs = [(wordings[digest].said, other.said) for digest, _, other in tried]
        for (digest, to, other), similarity in zip(tried, self.linker.sameness.of(pairs), strict=True):
            if similarity or _same_claims(wordings[digest], other):
                self.of[digest].append(Link(to, similarity or 1.0))


def _same_claims(one: Wording, other: Wording) -> bool:
    return bool(one.said.claims) and one.said.claims == other.said.claims


def _likeliest(wording: Wording, found: Sequence[Stored]) -> list[Stored]:
    """A few from each of several cases, so that a post can show two cases to be one."""
    cosines = {each.key: wording.cosine(each.wording) for each in found}
    kept = list({each.case_key: each for each in found if _same_claims(wording, each.wording)}.values())
    tries = Counter[int]()
    for each in sorted(found, key=lambda each: -cosines[each.key]):
        has_turn = (
            tries[each.case_key] < _TRIES_A_CASE if each.case_key in tries else len(tries) < _CASES_TRIED
        )
        if has_turn and cosines[each.key] >= _WORTH_COMPARING:
            tries[each.case_key] += 1
            kept.append(each)
    return kept


def _mates(wordings: Mapping[bytes, Wording]) -> Iterable[tuple[bytes, bytes]]:
    firsts: dict[tuple[str, ...], bytes] = {}
    for digest, each in wordings.items():
        if each.said.claims and firsts.setdefault(each.said.claims, digest) != digest:
            yield digest, firsts[each.said.claims]
    worded = [(digest, each) for digest, each in wordings.items() if each.said.text]
    vectors = np.array([each.vector for _, each in worded])
    near = np.tril(vectors @ vectors.T, -1) if worded else vectors
    for row, (digest, each) in enumerate(worded):
        earlier = np.flatnonzero(near[row] >= _WORTH_COMPARING)
        for mate, other in (worded[n] for n in earlier[np.argsort(-near[row, earlier])[:_MATES_TRIED]]):
            if 2 * len(each.terms & other.terms) >= LEAST_OVERLAP * (len(each.terms) + len(other.terms)):
                yield digest, mate
