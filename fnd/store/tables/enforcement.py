"""The schema of automatic actions and rechecks. Numbers and codes only, but for `decided_copies.digest`."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, Table, Text

from fnd.store.tables import Time, metadata

# One row. Its lock makes the cap exact, and the switch take hold at once.
enforcement = Table(
    "enforcement",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    Column("enabled", Boolean, nullable=False),
    Column("switched_by", Text),
    Column("switched_at", Time),
    Column("day", Integer, nullable=False),  # since 1970, in UTC by the database's clock
    Column("used", BigInteger, nullable=False),  # automatic actions on that day
)

# The wordings that people have decided lately, for later copies to inherit.
decided_copies = Table(
    "decided_copies",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("decision_key", BigInteger, primary_key=True),
    Column("post_key", BigInteger, nullable=False),  # a post that has this wording
    Column("action", Text, nullable=False),
    Column("decided_at", Time, nullable=False),
    Index("decided_copies_decision", "decision_key"),
    Index("decided_copies_post", "post_key"),
    Index("decided_copies_at", "decided_at"),
)

# The reach at which the policy would treat a post otherwise.
reach_watches = Table(
    "reach_watches",
    metadata,
    Column("post_key", BigInteger, primary_key=True, autoincrement=False),
    Column("reach", BigInteger, nullable=False),
)

# One row: see fnd.store.work.sweeps.Sweep.
claim_sweep = Table(
    "claim_sweep",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    Column("done", BigInteger, nullable=False),
    Column("target", BigInteger, nullable=False),
    Column("awaited", Text, nullable=False),
    Column("below", BigInteger),
    Column("queued", Integer, nullable=False),
    Column("inbox_key", BigInteger, nullable=False),
)
