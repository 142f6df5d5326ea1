"""Reading claims and source ratings as they stood at any revision."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import Table, func, or_, select

from fnd.evidence.claim import Claim
from fnd.evidence.source_rating import SourceRating
from fnd.store import evidence_tables as tables
from fnd.store.database import Database
from fnd.store.evidence_changes import last_changes
from fnd.store.evidence_vectors import claim_vectors

if TYPE_CHECKING:
    from fnd.encoders.encoder import Vectors

_LATEST = select(func.max(tables.evidence_revisions.c.revision))


class StoredEvidence:
    """What a committed revision holds never changes, so these reads need no transaction in common."""

    _keeps_vectors = True

    def __init__(self, database: Database) -> None:
        self.database = database

    def revision(self) -> int:
        """The latest, or 0 before the first import."""
        with self.database.snapshot() as connection:
            return connection.scalar(_LATEST) or 0

    def changed(self, revision: int) -> tuple[int, int]:
        """The last revision up to this one that changed claims, and that changed ratings; 0 for none."""
        with self.database.snapshot() as connection:
            return last_changes(connection, revision)

    def claims(self, revision: int) -> list[Claim]:
        """Oldest import first, then in the order of its file."""
        return msgspec.json.decode(self._array(tables.claims, revision), type=list[Claim])

    def ratings(self, revision: int) -> list[SourceRating]:
        """Oldest import first. A domain has one rating for each origin that lists it."""
        return msgspec.json.decode(self._array(tables.source_ratings, revision), type=list[SourceRating])

    def vectors(
        self, claims: Sequence[Claim], encoder_id: str, encode: Callable[[list[str]], Vectors]
    ) -> Vectors:
        """A row for each claim. Only texts without a stored vector are encoded, a chunk a call."""
        texts = [claim.encoder_text() for claim in claims]
        return claim_vectors(self.database, texts, encoder_id, encode, self._keeps_vectors)

    def _array(self, table: Table, revision: int) -> str:
        query = (
            select(table.c.body)
            .where(table.c.added <= revision, or_(table.c.ended.is_(None), table.c.ended > revision))
            .order_by(table.c.key)
        )
        with self.database.snapshot() as connection:
            return f"[{','.join(connection.scalars(query).all())}]"


class ReadOnlyEvidence(StoredEvidence):
    _keeps_vectors = False
