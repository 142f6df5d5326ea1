"""Alembic's entry point. `fnd db upgrade` supplies the connection and owns the transaction."""

from alembic import context

# Each adds its tables to the metadata.
from fnd.store import evidence_tables  # noqa: F401
from fnd.store.tables import audit, bundles, cases, decisions, enforcement, intake, metadata, users  # noqa: F401

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    compare_server_default=True,
    render_as_batch=True,
)
context.run_migrations()
