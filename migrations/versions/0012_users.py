"""Users, tokens and sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "users",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("added_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
    )
    op.create_index("users_name", "users", ["folded_name"], unique=True)
    op.create_index("users_token", "users", ["token_hash"], unique=True)
    op.create_table(
        "sessions",
        sa.Column("hash", sa.LargeBinary(), primary_key=True),
        sa.Column("user_key", sa.BigInteger(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
    )
    op.create_index("sessions_user", "sessions", ["user_key"])
    op.create_table(
        "known_browsers",
        sa.Column("user_key", sa.BigInteger(), primary_key=True),
        sa.Column("hash", sa.LargeBinary(), primary_key=True),
        sa.Column("expires", sa.Double(), nullable=False),
    )
    op.create_table(
        "login_attempts",
        sa.Column("subject", sa.LargeBinary(), primary_key=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
    )
    op.create_index("login_attempts_expiry", "login_attempts", ["expires"])
