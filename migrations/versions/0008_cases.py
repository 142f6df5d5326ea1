"""Cases and users' reports."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "cases",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("size", sa.Integer(), server_default="0", nullable=False),
        sa.Column("risk", sa.Double(), server_default="0", nullable=False),
        sa.Column("reach", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("growth", sa.Double(), server_default="0", nullable=False),
        sa.Column("grown_at", sa.Double(), nullable=True),
        sa.Column("reports", sa.Integer(), server_default="0", nullable=False),
        sa.Column("priority", sa.Double(), server_default="0", nullable=False),
        sa.Column("precedent", sa.BigInteger(), nullable=True),
        sa.Column("escalated", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("leased_to", sa.Text(), nullable=True),
        sa.Column("leased_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("lease_expires", sa.Double(), nullable=True),
        sa.Column("decision_key", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("cases_growing", "cases", ["state", "grown_at"])
    op.create_index("cases_origin", "cases", ["state", "origin"])
    op.create_index("cases_holder", "cases", ["leased_to"])
    op.create_index("cases_queue", "cases", ["state", "priority"])
    op.create_table(
        "case_posts",
        sa.Column("case_key", sa.BigInteger(), nullable=False),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("verdict_key", sa.BigInteger(), nullable=True),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("similarity", sa.Double(), nullable=False),
        sa.Column("joined_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("risk", sa.Double(), server_default="0", nullable=False),
        sa.Column("reach", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("grouped", sa.Boolean(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("case_key", "post_key"),
    )
    op.create_index(
        "case_posts_copies",
        "case_posts",
        ["digest", "case_key"],
        postgresql_where=sa.text("grouped"),
        sqlite_where=sa.text("grouped = 1"),
    )
    op.create_index("case_posts_outliers", "case_posts", ["case_key", "similarity", "post_key"])
    op.create_index("case_posts_post", "case_posts", ["post_key"])
    op.create_table(
        "case_wordings",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=False),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("case_wordings_case", "case_wordings", ["case_key", "key"])
    op.create_index("case_wordings_post", "case_wordings", ["post_key"])
    op.create_table(
        "reports",
        sa.Column("event_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("event_key"),
    )
    op.create_index("reports_case", "reports", ["case_key"])
    op.create_index("reports_post", "reports", ["post_key"])
