"""What audit searches, the overview and erasure look up; and append-only decisions."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

# Each table, with the condition under which a new row would take an old one's place.
APPEND_ONLY = {"decisions": "key = NEW.key OR undoes = NEW.undoes", "rulings": "event_key = NEW.event_key"}


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    op.create_index("audit_events_time", "audit_events", ["type", "at", "key"])
    _partial_index("audit_events_actor", "audit_events", ["type", "actor", "at", "key"], "type <> 'verdict'")
    _partial_index("contents_author", "contents", ["author_id", "post_key"], "length(author_id) <= 512")
    op.create_table(
        "tombstones",
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("hash", sa.LargeBinary(), primary_key=True),
        sa.Column("erased_at", sa.DateTime(timezone=True), nullable=False),
    )
    _count_hours(postgres)
    for table, clash in APPEND_ONLY.items():
        if postgres:
            _guard_postgres(table)
        else:
            _guard_sqlite(table, clash)


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, postgresql_where=sa.text(where), sqlite_where=sa.text(where))


def _count_hours(postgres: bool) -> None:
    op.create_table(
        "verdict_hours",
        sa.Column("hour", sa.Integer(), primary_key=True),
        sa.Column("verdict", sa.Text(), primary_key=True),
        sa.Column("shard", sa.Integer(), primary_key=True),
        sa.Column("total", sa.BigInteger(), nullable=False),
    )
    hour = (
        "floor(date_part('epoch', assessed_at) / 3600)"
        if postgres
        else "strftime('%s', substr(assessed_at, 1, 19)) / 3600"
    )
    op.execute(
        f"INSERT INTO verdict_hours SELECT {hour}, verdict, 0, count(*) FROM verdicts "
        "WHERE cause = 'first' GROUP BY 1, 2"
    )


def _guard_postgres(table: str) -> None:
    op.execute(
        f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
    )
    op.execute(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER append_only")


def _guard_sqlite(table: str, clash: str) -> None:
    refuse = f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    for change in ("update", "delete"):
        op.execute(f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} {refuse}")
    taken = f"EXISTS (SELECT 1 FROM {table} WHERE {clash})"
    op.execute(f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} WHEN {taken} {refuse}")
