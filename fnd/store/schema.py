"""Opening a database whose schema is this release's, and bringing one up to it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from fnd.errors import SetupError
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.statements import hold_lock
from fnd.store.tables import REVISION

if TYPE_CHECKING:
    from alembic.config import Config


def open_database(settings: Settings) -> Database:
    """SQLite upgrades itself. Postgres is shared, so its operator chooses when."""
    database = Database(settings)
    with database.snapshot() as connection:
        found = _revision(connection)
    if found == REVISION:
        return database
    if database.is_sqlite:
        upgrade(database)
        return database
    database.engine.dispose()
    _refuse_newer(database, found)
    state = f"schema {found}, not {REVISION}" if found else "no fnd tables"
    raise SetupError(f"the database at {database.name} has {state}: run `fnd db upgrade`")


def upgrade(database: Database) -> str | None:
    """Migrates in one transaction, and returns the revision that it started from."""
    from alembic import command

    from fnd.store.work.backlog import FIRST_WITH_CASES, requeue_unreviewed

    with database.transaction() as connection:
        hold_lock(connection, b"fnd")
        if not database.is_sqlite:
            # A migration that queues for a table would hold up every worker behind it.
            connection.execute(text("SET LOCAL lock_timeout = '10s'"))
        found = _revision(connection)
        _refuse_newer(database, found)
        command.upgrade(alembic_config(connection), "head")
        if found and found < FIRST_WITH_CASES:
            requeue_unreviewed(connection)
    return found


def alembic_config(connection: Connection) -> Config:
    from alembic.config import Config

    package = Path(__file__).parents[1]
    shipped, checkout = package / "migrations", package.parent / "migrations"
    config = Config(stdout=sys.stderr, attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(shipped if shipped.is_dir() else checkout).replace("%", "%%")
    )
    return config


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def _refuse_newer(database: Database, found: str | None) -> None:
    if found is not None and not (found.isdecimal() and found <= REVISION):
        raise SetupError(
            f"the database at {database.name} has schema {found}, which this fnd does not know: "
            "upgrade fnd, or give it a database of its own"
        )
