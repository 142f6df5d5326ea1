"""The schema of cases. Only `case_posts.digest`, `case_wordings` and `reports.reason` come from text."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text, text

from fnd.store.tables import Key, Time, metadata

cases = Table(
    "cases",
    metadata,
    Column("key", Key, primary_key=True),
    Column("kind", Text, nullable=False),  # review or appeal
    Column("origin", Text, nullable=False),  # flagged, report, sample, edit, second_look or appeal
    Column("state", Text, nullable=False),  # open, decided, or closed when it has no post left
    Column("opened_at", Time, nullable=False),
    Column("size", Integer, nullable=False, server_default="0"),
    Column("risk", Double, nullable=False, server_default="0"),  # its posts' highest
    Column("reach", BigInteger, nullable=False, server_default="0"),  # the sum
    Column("growth", Double, nullable=False, server_default="0"),  # posts an hour, lately
    Column("grown_at", Double),  # the Unix time as of which `growth` holds; null when it has died away
    Column("reports", Integer, nullable=False, server_default="0"),  # how many users' reports it has had
    Column("priority", Double, nullable=False, server_default="0"),  # the highest is served first
    Column("precedent", BigInteger),  # the key of a decision on posts that say the same
    Column("escalated", Boolean, nullable=False, server_default="0"),
    Column("leased_to", Text),
    Column("leased_at", Time),
    Column("lease_expires", Double),  # Unix time by the database's clock
    Column("decision_key", BigInteger),
    Index("cases_queue", "state", "priority"),
    Index("cases_holder", "leased_to"),
    Index("cases_growing", "state", "grown_at"),
    Index("cases_origin", "state", "origin"),
    sqlite_autoincrement=True,
)

case_posts = Table(
    "case_posts",
    metadata,
    Column("case_key", BigInteger, primary_key=True),
    Column("post_key", BigInteger, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("verdict_key", BigInteger),  # the event key of the verdict that the moderator is shown
    Column("digest", LargeBinary, nullable=False),  # a keyed hash, which exact copies share
    Column("similarity", Double, nullable=False),  # to the case's first post, from 0 to 1
    Column("joined_at", Time, nullable=False),
    Column("risk", Double, nullable=False, server_default="0"),
    Column("reach", BigInteger, nullable=False, server_default="0"),
    Column("grouped", Boolean, nullable=False, server_default="0"),  # whether its copies should follow it
    Index(
        "case_posts_copies",
        "digest",
        "case_key",
        postgresql_where=text("grouped"),
        sqlite_where=text("grouped = 1"),
    ),
    Index("case_posts_post", "post_key"),
    Index("case_posts_outliers", "case_key", "similarity", "post_key"),
)

# A side table: some of the ways in which a case's posts put it, for later posts to be compared with.
case_wordings = Table(
    "case_wordings",
    metadata,
    Column("key", Key, primary_key=True),
    Column("case_key", BigInteger, nullable=False),
    Column("post_key", BigInteger, nullable=False),
    Column("encoder", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("body", Text, nullable=False),  # the wording as JSON
    Index("case_wordings_case", "case_key", "key"),
    Index("case_wordings_post", "post_key"),
    sqlite_autoincrement=True,  # workers follow the table by its keys
)

reports = Table(
    "reports",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),
    Column("post_key", BigInteger, nullable=False),
    Column("case_key", BigInteger),
    Column("reason", Text),  # null once erased or pruned
    Column("at", Time, nullable=False),
    Index("reports_post", "post_key"),
    Index("reports_case", "case_key"),
)
