"""What the commands that work on the record share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fnd.store.database import Database

ACTOR = "operator"  # whoever has the database needs no user


def opened_database() -> Database:
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    return open_database(load_settings())
