"""What intake keeps beside the posts. Numbers and codes only."""

from sqlalchemy import BigInteger, Column, Table, Text

from fnd.store.tables import metadata

message_counts = Table(
    "message_counts",
    metadata,
    # A consumer group and a partition. Messages from anywhere else share the row where both are empty.
    Column("reader", Text, primary_key=True),
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),  # the highest offset counted
    Column("stored", BigInteger, nullable=False, server_default="0"),
    Column("updated", BigInteger, nullable=False, server_default="0"),
    Column("deleted", BigInteger, nullable=False, server_default="0"),
    Column("duplicates", BigInteger, nullable=False, server_default="0"),
    Column("skipped", BigInteger, nullable=False, server_default="0"),
    Column("dead_letters", BigInteger, nullable=False, server_default="0"),
)

# A version's content, seen again at another time. A late edit that falls between the two makes it a version.
repeats = Table(
    "repeats",
    metadata,
    Column("post_key", BigInteger, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("same_as", BigInteger, nullable=False),
    Column("stream", Text),
    Column("position", BigInteger),
)
