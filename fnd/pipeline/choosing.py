"""Which bundle decides: `--model`, else the active one, else FND_MODEL, else the shipped one."""

from pathlib import Path
from typing import TYPE_CHECKING

from fnd.models.bundle import Bundle, load_bundle
from fnd.settings import Settings

if TYPE_CHECKING:
    from fnd.store.database import Database


def choose_bundle(settings: Settings, database: Database | None, folder: Path | None = None) -> Bundle:
    """With the features of FND_FEATURES, whichever it is."""
    return bundle_for(settings, database, None if folder else active_in(database), folder)


def active_in(database: Database | None) -> str | None:
    if database is None:  # and `fnd check` is spared the import of SQLAlchemy
        return None
    from fnd.store.activations import active_id

    return active_id(database)


def bundle_for(
    settings: Settings, database: Database | None, active: str | None, folder: Path | None = None
) -> Bundle:
    """As `choose_bundle`, for a caller that has read the active id."""
    if database is None or active is None:
        return load_bundle(folder or settings.model).with_features(settings.features)
    from fnd.store.bundles import stored_bundle

    return stored_bundle(database, active).with_features(settings.features)
