"""The schema of decisions and appeals.

`decisions` and `rulings` are append-only. What people wrote is in `decision_reasons`, `appeals.reason` and
`escalations.note`.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Table, Text

from fnd.store.tables import Key, Time, metadata

decisions = Table(
    "decisions",
    metadata,
    Column("key", Key, primary_key=True),
    Column("kind", Text, nullable=False),  # review, appeal, undo or policy
    Column("case_key", BigInteger),
    Column("action", Text, nullable=False),  # allow, label, demote or remove
    Column("actor", Text, nullable=False),  # a user's name, or fnd
    Column("at", Time, nullable=False),
    Column("leased_at", Time),  # when the moderator took the case
    Column("undoes", BigInteger),
    Index("decisions_at", "at"),
    Index("decisions_case", "case_key"),
    Index("decisions_actor", "actor", "at"),
    Index("decisions_undoes", "undoes", unique=True),
)

decision_reasons = Table(
    "decision_reasons",
    metadata,
    Column("decision_key", BigInteger, primary_key=True, autoincrement=False),
    Column("reason", Text, nullable=False),
    Column("claim_id", Text),  # the moderator's finding
)

# What a decision did to one post.
rulings = Table(
    "rulings",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),
    Column("decision_key", BigInteger, nullable=False),
    Column("post_key", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("verdict_key", BigInteger),
    Column("action", Text, nullable=False),
    Column("previous_action", Text, nullable=False),  # allow, if there was no ruling before
    Column("automatic", Boolean, nullable=False),  # by policy, or inherited by a copy
    Column("at", Time, nullable=False),
    Column("replaces", BigInteger),  # the ruling that stood before
    Index("rulings_decision", "decision_key", "post_key"),
    Index("rulings_post", "post_key", "event_key"),
    Index("rulings_at", "at"),
)

# The ruling that holds for each post now. Undoing a person's decision brings back the one before, or none.
standings = Table(
    "standings",
    metadata,
    Column("post_key", BigInteger, primary_key=True, autoincrement=False),
    Column("ruling_key", BigInteger, nullable=False),
)

appeals = Table(
    "appeals",
    metadata,
    Column("key", Key, primary_key=True),
    Column("post_key", BigInteger, nullable=False),
    Column("ruling_key", BigInteger, nullable=False),
    Column("case_key", BigInteger, nullable=False),
    Column("state", Text, nullable=False),  # open, upheld, overturned, or moot if its ruling fell otherwise
    Column("reason", Text),  # null once erased or pruned
    Column("opened_at", Time, nullable=False),
    Column("closed_at", Time),
    Index("appeals_ruling", "ruling_key", unique=True),
    Index("appeals_post", "post_key"),
    Index("appeals_case", "case_key"),
    Index("appeals_opened", "opened_at"),
)

# What is left to do of a decision, which takes its posts in the order of their keys.
applications = Table(
    "applications",
    metadata,
    Column("decision_key", BigInteger, primary_key=True, autoincrement=False),
    Column("case_key", BigInteger),  # the case that it fills, which nobody may take meanwhile
    Column("done_up_to", BigInteger, nullable=False, server_default="0"),
    Index("applications_case", "case_key"),
)

# Who is not offered a case: until a time after a skip, or for good if it appeals their own decision.
case_bars = Table(
    "case_bars",
    metadata,
    Column("case_key", BigInteger, primary_key=True),
    Column("moderator", Text, primary_key=True),
    Column("until", Double),  # Unix time by the database's clock
)

escalations = Table(
    "escalations",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),
    Column("case_key", BigInteger, nullable=False),
    Column("actor", Text, nullable=False),
    Column("note", Text),  # null if there was none, or once erased or pruned
    Column("at", Time, nullable=False),
    Index("escalations_case", "case_key"),
)
