"""The claims and ratings that verdicts are judged against, by revision."""

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import Protocol

from fnd.encoders.encoder import Embed, Vectors
from fnd.evidence.claim import Claim
from fnd.evidence.matching.index import ClaimIndex
from fnd.evidence.source_rating import SourceRating
from fnd.evidence.sources.ratings import Sources


class EvidenceStore(Protocol):
    def revision(self) -> int: ...

    def changed(self, revision: int) -> tuple[int, int]: ...

    def claims(self, revision: int) -> list[Claim]: ...

    def ratings(self, revision: int) -> list[SourceRating]: ...

    def vectors(self, claims: Sequence[Claim], encoder_id: str, encode: Embed) -> Vectors: ...


class Knowledge:
    """Holds the snapshot last asked for, and loads another only when a revision changed it."""

    def __init__(self, store: EvidenceStore | None, encoder_id: str, embed: Embed) -> None:
        self._store, self._encoder_id, self._embed = store, encoder_id, embed
        self._lock = Lock()
        self._changes = {0: (0, 0)}
        self._index: tuple[int, ClaimIndex | None] = 0, None
        self._sources = 0, Sources([])

    def revision(self) -> int:
        return self._store.revision() if self._store else 0

    def _changed(self, revision: int) -> tuple[int, int]:
        if self._store and revision not in self._changes:
            self._changes[revision] = self._store.changed(revision)
        return self._changes[revision]

    def claims(self, revision: int) -> ClaimIndex | None:
        """None when there are no claims."""
        with self._lock:
            changed, _ = self._changed(revision)
            if self._store and changed != self._index[0]:
                claims = self._store.claims(changed)
                vectors = self._store.vectors(claims, self._encoder_id, self._embed) if claims else None
                self._index = changed, None if vectors is None else ClaimIndex(claims, vectors)
            return self._index[1]

    def sources(self, revision: int) -> Sources:
        _, changed = self._changed(revision)
        if self._store and changed != self._sources[0]:
            self._sources = changed, Sources(self._store.ratings(changed))
        return self._sources[1]


class FixedEvidence:
    """Claims and ratings that are held in memory and never change."""

    def __init__(self, claims: Iterable[Claim] = (), ratings: Iterable[SourceRating] = ()) -> None:
        self._claims, self._ratings = list(claims), list(ratings)

    def revision(self) -> int:
        return 1

    def changed(self, revision: int) -> tuple[int, int]:
        return revision, revision

    def claims(self, revision: int) -> list[Claim]:
        return self._claims

    def ratings(self, revision: int) -> list[SourceRating]:
        return self._ratings

    def vectors(self, claims: Sequence[Claim], encoder_id: str, encode: Embed) -> Vectors:
        return encode([claim.encoder_text() for claim in claims])
