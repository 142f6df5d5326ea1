"""The schema.

The skeleton holds numbers, codes and times under surrogate keys, and its rows are never deleted. Whatever
can name a person is in the side tables. There are no foreign keys: what they would point at never goes
away, and checking one costs about as much as writing the row.
"""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

REVISION = "0013"


class Time(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets zones, and Postgres answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


Key = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself
Json = JSON().with_variant(JSONB, "postgresql")

metadata = MetaData()

hash_keys = Table(
    "hash_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("secret", LargeBinary, nullable=False),
)

# The skeleton

posts = Table(
    "posts",
    metadata,
    Column("key", Key, primary_key=True),
    Column("id_hash", LargeBinary, nullable=False),
    Column("reach", BigInteger),
    Column("shares_revision", Integer),
    Column("deleted_at", Time),
    Column("erased_at", Time),
    Index("posts_id_hash", "id_hash", unique=True),
)

versions = Table(
    "versions",
    metadata,
    Column("post_key", BigInteger, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("received_at", Time, nullable=False),
    Column("stream", Text),
    Column("position", BigInteger),
)

audit_events = Table(
    "audit_events",
    metadata,
    Column("key", Key, primary_key=True),
    Column("event_id", Text, nullable=False),
    Column("post_key", BigInteger),
    Column("sequence", Integer),
    Column("type", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("at", Time, nullable=False),
    Column("detail", Text, nullable=False),  # JSON, kept as written so that it can be hashed
    Index("audit_events_post", "post_key", "sequence", unique=True),
    Index("audit_events_time", "type", "at", "key"),
    Index(
        "audit_events_actor",
        *("type", "actor", "at", "key"),
        postgresql_where=text("type <> 'verdict'"),
        sqlite_where=text("type <> 'verdict'"),
    ),
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),
    Column("post_key", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("cause", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("risk", Double),
    Column("confidence", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("base", Double, nullable=False),
    Column("override", Double, nullable=False),
    Column("signals", Json, nullable=False),
    Column("flags", Json, nullable=False),
    Column("bundle_id", Text, nullable=False),
    Column("backend", Text, nullable=False),
    Column("evidence_revision", BigInteger, nullable=False),
    Column("reach", BigInteger),
    Column("shares_revision", Integer),
    Column("received_at", Time, nullable=False),
    Column("assessed_at", Time, nullable=False),
    Column("lookup_key", BigInteger),
    Index(
        "verdicts_first",
        "post_key",
        "version",
        unique=True,
        postgresql_where=text("cause = 'first'"),
        sqlite_where=text("cause = 'first'"),
    ),
)

# Side tables

contents = Table(
    "contents",
    metadata,
    Column("post_key", BigInteger, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("author_id", Text),
    Column("body", Text, nullable=False),  # the post as JSON, without version, reach and shares
    Index(
        "contents_author",
        *("author_id", "post_key"),
        postgresql_where=text("length(author_id) <= 512"),
        sqlite_where=text("length(author_id) <= 512"),
    ),
)

share_trees = Table(
    "share_trees",
    metadata,
    Column("post_key", BigInteger, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("body", Text, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),
    Column("post_id", Text, nullable=False),
    Column("body", Text, nullable=False),  # the event as receivers get it
)

dead_letters = Table(
    "dead_letters",
    metadata,
    Column("key", Key, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("post_key", BigInteger),
    Column("version", BigInteger),
    Column("stream", Text),
    Column("position", BigInteger),
    Column("cause", Text, nullable=False),
    Column("raw", LargeBinary),
    Column("record_key", LargeBinary),
    Column("timestamp_ms", BigInteger),
    Column("at", Time, nullable=False),
    Index("dead_letters_digest", "digest", unique=True),
    Index("dead_letters_post", "post_key"),
)

narratives = Table(
    "narratives",
    metadata,
    Column("event_key", BigInteger, primary_key=True, autoincrement=False),  # the verdict's
    Column("model", Text, nullable=False),
    Column("text", Text, nullable=False),
)

lookups = Table(
    "lookups",
    metadata,
    Column("key", Key, primary_key=True),
    Column("post_key", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("query", Text, nullable=False),
    Column("found", Boolean, nullable=False),
    Column("body", Text, nullable=False),  # the reply as JSON
    Column("unanswered", Text, nullable=False),  # names of services, with spaces between
    Column("at", Time, nullable=False),
    Index("lookups_version", "post_key", "version", unique=True),
    sqlite_autoincrement=True,  # verdicts keep these keys after the rows have gone
)

lookup_cache = Table(
    "lookup_cache",
    metadata,
    Column("digest", LargeBinary, primary_key=True),  # a keyed hash of the service and the query
    Column("body", Text, nullable=False),
    Column("expires", Double, nullable=False),  # Unix time by the database's clock
    Index("lookup_cache_expires", "expires"),
)

# Work in progress

inbox = Table(
    "inbox",
    metadata,
    Column("key", Key, primary_key=True),
    Column("post_key", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("cause", Text, nullable=False),
    Column("reach", BigInteger),
    Column("shares_revision", Integer),
    Column("size", Integer, nullable=False),
    Column("received_at", Time, nullable=False),  # the version's, from which freshness counts
    Column("queued_at", Time, nullable=False),
    Column("lease_token", Text),
    Column("batch_limit", Integer),
    Column("failure", Text),  # set from a failure alone until a probe has shown who is to blame
    Column("strikes", Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

leases = Table(
    "leases",
    metadata,
    Column("token", Text, primary_key=True),
    # The range of inbox keys that it covers, which spares the inbox an index.
    Column("first_key", BigInteger, nullable=False),
    Column("last_key", BigInteger, nullable=False),
    Column("probe", Boolean, nullable=False),
    Column("stage", Text, nullable=False),
    Column("running", Boolean, nullable=False),
    Column("queued_at", Time, nullable=False),
    Column("expires", Double, nullable=False),  # Unix time by the database's clock
    Column("holder", Integer),  # while running: the Postgres backend that its worker is connected to
)

outbox = Table(
    "outbox",
    metadata,
    Column("receiver", Text, primary_key=True),
    Column("event_key", BigInteger, primary_key=True),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("due", Double, nullable=False, server_default="0"),  # Unix time by the database's clock
)

follow_ups = Table(
    "follow_ups",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("event_key", BigInteger, primary_key=True),  # the verdict's
    Column("post_key", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("queued_at", Time, nullable=False),
    Column("due", Double, nullable=False),  # Unix time by the database's clock, as is `expires`
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("alone", Boolean, nullable=False),
    Column("lease_token", Text),
    Column("running", Boolean, nullable=False),
    Column("expires", Double),
    Index("follow_ups_due", "kind", "due"),
    Index("follow_ups_lease", "lease_token"),
)

follow_up_counts = Table(
    "follow_up_counts",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

verdict_counts = Table(
    "verdict_counts",
    metadata,
    Column("shard", Integer, primary_key=True, autoincrement=False),
    Column("total", BigInteger, nullable=False),
)

lookup_turns = Table(
    "lookup_turns",
    metadata,
    Column("service", Text, primary_key=True),
    Column("next_turn", Double, nullable=False),  # Unix time by the database's clock
)
