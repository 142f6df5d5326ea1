"""The schema of stored bundles."""

from sqlalchemy import Column, LargeBinary, Table, Text

from fnd.store.tables import Key, Time, metadata

bundle_files = Table(
    "bundle_files",
    metadata,
    Column("bundle_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),  # a long file goes on in rows named `NAME#0001` and so on
    Column("content", LargeBinary, nullable=False),
)

registrations = Table(
    "registrations",
    metadata,
    Column("bundle_id", Text, primary_key=True),
    Column("at", Time, nullable=False),
)

# A stack: the highest key is active, and a rollback takes it off. The audit trail has the history.
activations = Table(
    "activations",
    metadata,
    Column("key", Key, primary_key=True),
    Column("bundle_id", Text, nullable=False),
    Column("at", Time, nullable=False),
)
