"""Decisions and appeals."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _create_record()
    _create_work_in_progress()
    hash_keys = sa.table("hash_keys", sa.column("name", sa.Text), sa.column("secret", sa.LargeBinary))
    op.bulk_insert(hash_keys, [{"name": "notice", "secret": secrets.token_bytes(32)}])


def _create_work_in_progress() -> None:
    op.create_table(
        "applications",
        sa.Column("decision_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=True),
        sa.Column("done_up_to", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("decision_key"),
    )
    op.create_index("applications_case", "applications", ["case_key"])
    op.create_table(
        "case_bars",
        sa.Column("case_key", sa.BigInteger(), nullable=False),
        sa.Column("moderator", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("case_key", "moderator"),
    )


def _create_record() -> None:
    op.create_table(
        "decisions",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("leased_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("undoes", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("decisions_actor", "decisions", ["actor", "at"])
    op.create_index("decisions_at", "decisions", ["at"])
    op.create_index("decisions_case", "decisions", ["case_key"])
    op.create_index("decisions_undoes", "decisions", ["undoes"], unique=True)
    op.create_table(
        "decision_reasons",
        sa.Column("decision_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("decision_key"),
    )
    op.create_table(
        "rulings",
        sa.Column("event_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("decision_key", sa.BigInteger(), nullable=False),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("verdict_key", sa.BigInteger(), nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("previous_action", sa.Text(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("replaces", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("event_key"),
    )
    op.create_index("rulings_at", "rulings", ["at"])
    op.create_index("rulings_decision", "rulings", ["decision_key", "post_key"])
    op.create_index("rulings_post", "rulings", ["post_key", "event_key"])
    op.create_table(
        "standings",
        sa.Column("post_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("ruling_key", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("post_key"),
    )
    op.create_table(
        "appeals",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("ruling_key", sa.BigInteger(), nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("closed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("appeals_case", "appeals", ["case_key"])
    op.create_index("appeals_opened", "appeals", ["opened_at"])
    op.create_index("appeals_post", "appeals", ["post_key"])
    op.create_index("appeals_ruling", "appeals", ["ruling_key"], unique=True)
    op.create_table(
        "escalations",
        sa.Column("event_key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("case_key", sa.BigInteger(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("event_key"),
    )
    op.create_index("escalations_case", "escalations", ["case_key"])
