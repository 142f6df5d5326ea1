"""The schema of users. No password, token, session or address is stored, only hashes of them."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from fnd.store.tables import Key, Time, metadata

# A row is never deleted, so that a name in the audit trail always means one user.
users = Table(
    "users",
    metadata,
    Column("key", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("token_hash", LargeBinary, nullable=False),
    Column("added_at", Time, nullable=False),
    Column("revoked_at", Time),
    Index("users_name", "folded_name", unique=True),
    Index("users_token", "token_hash", unique=True),
)

sessions = Table(
    "sessions",
    metadata,
    Column("hash", LargeBinary, primary_key=True),
    Column("user_key", BigInteger, nullable=False),
    Column("expires", Double, nullable=False),  # Unix time by the database's clock
    Index("sessions_user", "user_key"),
)

# The browsers that each user has logged in from.
known_browsers = Table(
    "known_browsers",
    metadata,
    Column("user_key", BigInteger, primary_key=True),
    Column("hash", LargeBinary, primary_key=True),
    Column("expires", Double, nullable=False),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("subject", LargeBinary, primary_key=True),  # a keyed hash of what is being counted
    Column("attempts", Integer, nullable=False),
    Column("expires", Double, nullable=False),
    Index("login_attempts_expiry", "expires"),
)
