"""Linking a batch's wordings to those that say the same: stored ones, and earlier ones in the batch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from fnd.review.grouping.index import LEAST_OVERLAP, WordingIndex, read_wordings
from fnd.review.grouping.sameness import ALTERED, Likeness, Sameness
from fnd.review.grouping.wordings import Stored, Wording
from fnd.store.tables.cases import case_wordings

_POSTS_THAT_SPREAD = 3
_LARGE = 20
_FAIR, _BEYOND_DOUBT = 0.79, 1.05
_WORTH_COMPARING = 0.68
_CASES_TRIED = 8
_TRIES_A_CASE = 6
_MATES_TRIED = 5


class _Bar(NamedTuple):
    overlap: float
    score: float


# A post that looks like a spreading hoax usually is it. One that looks like a lone post often is not.
_SPREADING, _LONE = _Bar(LEAST_OVERLAP, 0.91), _Bar(0.4, 0.97)


class _Pair(NamedTuple):
    digest: bytes
    to: int | bytes
    other: Wording
    bar: _Bar
    case_key: int | None = None
    case_size: int = 0


class Link(NamedTuple):
    """`to` is a stored wording's key, or the digest of a post in the batch."""

    to: int | bytes
    likeness: Likeness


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
        pairs = [
            _Pair(digest, each.key, each.wording, _bar(each.case_size), each.case_key, each.case_size)
            for digest, found in shortlists.items()
            for each in found
        ]
        if wordings.keys() - self._seen.keys():
            pairs += _mates(wordings)
        self._seen |= dict.fromkeys(wordings, newest)
        found = self.linker.sameness.of([(wordings[each.digest].said, each.other.said) for each in pairs])
        by_case: defaultdict[tuple[bytes, int | bytes], list[tuple[_Pair, Likeness]]] = defaultdict(list)
        for pair, likeness in zip(pairs, found, strict=True):
            if _same_claims(wordings[pair.digest], pair.other):
                self._add(pair, Likeness(likeness.similarity if likeness else 0.0))
            elif likeness:
                by_case[pair.digest, pair.case_key or pair.to].append((pair, likeness))
        for compared in by_case.values():
            for pair, likeness in _convincing(compared):
                self._add(pair, likeness)

    def _add(self, pair: _Pair, likeness: Likeness) -> None:
        self.of[pair.digest].append(Link(pair.to, likeness))
        if isinstance(pair.to, bytes):  # either of the two may be placed first
            self.of[pair.to].append(Link(pair.digest, likeness))


def _convincing(compared: Sequence[tuple[_Pair, Likeness]]) -> list[tuple[_Pair, Likeness]]:
    """Of one post's comparisons with one case. In a large case, two fair matches do for a good one."""
    if any(likeness is ALTERED for _, likeness in compared):
        return [each for each in compared if each[1].score >= _BEYOND_DOUBT]
    fair = [each for each in compared if each[0].case_size >= _LARGE and each[1].score >= _FAIR]
    return fair if len(fair) > 1 else [each for each in compared if each[1].score >= each[0].bar.score]


def _bar(posts: int) -> _Bar:
    return _SPREADING if posts >= _POSTS_THAT_SPREAD else _LONE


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
        least = _bar(each.case_size).overlap
        if has_turn and cosines[each.key] >= _WORTH_COMPARING and wording.overlap(each.wording) >= least:
            tries[each.case_key] += 1
            kept.append(each)
    return kept


def _mates(wordings: Mapping[bytes, Wording]) -> Iterable[_Pair]:
    firsts: dict[tuple[str, ...], bytes] = {}
    for digest, each in wordings.items():
        if each.said.claims and firsts.setdefault(each.said.claims, digest) != digest:
            yield _Pair(digest, firsts[each.said.claims], wordings[firsts[each.said.claims]], _LONE)
    overlaps = _overlaps_with_nearest({digest: each for digest, each in wordings.items() if each.said.text})
    close = Counter(
        digest for pair, overlap in overlaps.items() if overlap >= _LONE.overlap for digest in pair
    )
    for (digest, mate), overlap in overlaps.items():
        if overlap >= (bar := _bar(1 + max(close[digest], close[mate]))).overlap:
            yield _Pair(digest, mate, wordings[mate], bar)


def _overlaps_with_nearest(wordings: Mapping[bytes, Wording]) -> dict[tuple[bytes, bytes], float]:
    """Each wording with the earlier ones nearest to it."""
    if not wordings:
        return {}
    digests, vectors = list(wordings), np.array([each.vector for each in wordings.values()])
    cosines = np.tril(vectors @ vectors.T, -1)
    nearest = np.argsort(-cosines, axis=1)[:, :_MATES_TRIED].tolist()
    return {
        (digest, digests[column]): wordings[digest].overlap(wordings[digests[column]])
        for row, digest in enumerate(digests)
        for column in nearest[row]
        if cosines[row, column] >= _WORTH_COMPARING
    }
