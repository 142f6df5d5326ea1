"""Claims' vectors, encoded once for each encoder and text."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import batched
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import select

from fnd.store import evidence_tables as tables
from fnd.store.database import Database
from fnd.store.statements import insert_new

if TYPE_CHECKING:
    from fnd.encoders.encoder import Vectors

_STORED = np.dtype("<f2")
_TEXTS_A_CALL = 1024
_MOST_LOOKUPS = 10_000  # for more, reading all of the encoder's vectors is quicker


def claim_vectors(
    database: Database,
    texts: Sequence[str],
    encoder_id: str,
    encode: Callable[[list[str]], Vectors],
    keep: bool = True,
) -> Vectors:
    """Always the stored values, so that a fresh vector scores as it will in a replay."""
    if not texts:
        return np.empty((0, 0), dtype=np.float32)
    digests = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    found = _read(database, encoder_id, digests)
    missing = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in found}
    # Sorted, because processes that insert the same keys in different orders deadlock.
    wanted = sorted(missing)
    for chunk in batched(wanted, _TEXTS_A_CALL):
        vectors = encode([missing[digest] for digest in chunk])
        if keep:
            _write(database, encoder_id, chunk, vectors)
        else:
            found |= zip(chunk, (vector.tobytes() for vector in vectors.astype(_STORED)), strict=True)
    found |= _read(database, encoder_id, wanted)  # another process's vector may have won
    joined = b"".join(found[digest] for digest in digests)
    return np.frombuffer(joined, _STORED).reshape(len(texts), -1).astype(np.float32)


def _read(database: Database, encoder_id: str, digests: list[bytes]) -> dict[bytes, bytes]:
    columns = tables.claim_vectors.c
    query = select(columns.digest, columns.vector).where(columns.encoder == encoder_id)
    if len(digests) <= _MOST_LOOKUPS:
        query = query.where(columns.digest.in_(digests))
    with database.snapshot() as connection:
        return dict(connection.execute(query).all())


def _write(database: Database, encoder_id: str, digests: Sequence[bytes], vectors: Vectors) -> None:
    rows = [
        {"encoder": encoder_id, "digest": digest, "vector": vector.tobytes()}
        for digest, vector in zip(digests, vectors.astype(_STORED), strict=True)
    ]
    with database.transaction() as connection:
        connection.execute(insert_new(connection, tables.claim_vectors), rows)
