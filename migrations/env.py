"""Alembic's entry point. `fnd db upgrade` supplies the connection and owns the transaction."""

from alembic import context

from fnd.store import (
    audit_tables,  # noqa: F401
    bundle_tables,  # noqa: F401
    case_tables,  # noqa: F401
    decision_tables,  # noqa: F401
    enforcement_tables,  # noqa: F401
    evidence_tables,  # noqa: F401  (adds its tables to the metadata)
    intake_tables,  # noqa: F401
    user_tables,  # noqa: F401
)
from fnd.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    compare_server_default=True,
    render_as_batch=True,
)
context.run_migrations()
