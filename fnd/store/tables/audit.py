"""The audit chain's tables, the receivers of events, and what the overview and erasure keep."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Table, Text

from fnd.store.tables import Time, metadata

# `entries` holds, for each event, its key and its digest: see fnd.store.audit.digests.
audit_unsealed = Table(
    "audit_unsealed",
    metadata,
    Column("first_key", BigInteger, primary_key=True, autoincrement=False),
    Column("entries", LargeBinary, nullable=False),
)

audit_seals = Table(
    "audit_seals",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("entries", LargeBinary, nullable=False),
    Column("hash", LargeBinary, nullable=False),
)

receivers = Table("receivers", metadata, Column("name", Text, primary_key=True))

# First verdicts, counted as they are stored.
verdict_hours = Table(
    "verdict_hours",
    metadata,
    Column("hour", Integer, primary_key=True),  # since 1970
    Column("verdict", Text, primary_key=True),
    Column("shard", Integer, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

# Keyed hashes of what has been erased, so that a replay cannot bring it back.
tombstones = Table(
    "tombstones",
    metadata,
    Column("kind", Text, primary_key=True),  # post, author or letter
    Column("hash", LargeBinary, primary_key=True),
    Column("erased_at", Time, nullable=False),
)
