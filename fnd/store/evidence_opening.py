"""Finding the stored evidence without creating a database, or importing SQLAlchemy when there is none."""

from typing import TYPE_CHECKING

from fnd.settings import Settings

if TYPE_CHECKING:
    from fnd.store.evidence import StoredEvidence


def open_evidence(settings: Settings) -> StoredEvidence | None:
    if settings.database_url is None and not settings.sqlite_file.exists():
        return None
    from fnd.store.evidence import StoredEvidence
    from fnd.store.schema import open_database

    return StoredEvidence(open_database(settings))
