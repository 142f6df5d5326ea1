"""Automatic actions and rechecks."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "enforcement",
        sa.Column("key", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("switched_by", sa.Text()),
        sa.Column("switched_at", sa.DateTime(timezone=True)),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("used", sa.BigInteger(), nullable=False),
    )
    op.execute("INSERT INTO enforcement (key, enabled, day, used) VALUES (1, true, 0, 0)")
    op.create_table(
        "decided_copies",
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("decision_key", sa.BigInteger(), primary_key=True),
        sa.Column("post_key", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("decided_copies_decision", "decided_copies", ["decision_key"])
    op.create_index("decided_copies_post", "decided_copies", ["post_key"])
    op.create_index("decided_copies_at", "decided_copies", ["decided_at"])
    op.create_table(
        "reach_watches",
        sa.Column("post_key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("reach", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "claim_sweep",
        sa.Column("key", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("done", sa.BigInteger(), nullable=False),
        sa.Column("target", sa.BigInteger(), nullable=False),
        sa.Column("awaited", sa.Text(), nullable=False),
        sa.Column("below", sa.BigInteger()),
        sa.Column("queued", sa.Integer(), nullable=False),
        sa.Column("inbox_key", sa.BigInteger(), nullable=False),
    )
    # Claims from before the upgrade cause no recheck.
    op.execute(
        "INSERT INTO claim_sweep (key, done, target, awaited, queued, inbox_key) "
        "SELECT 1, coalesce(max(claims), 0), coalesce(max(claims), 0), '', 0, 0 FROM evidence_revisions"
    )
