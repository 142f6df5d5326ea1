"""Work that no request or batch should wait for. Any number of processes may do it at once."""

import time

from fnd.pipeline.rechecks import recheck_step
from fnd.review.deciding.applying import apply_chunk
from fnd.settings import Settings
from fnd.store.case_totals import cool
from fnd.store.database import Database

# SQLite's other writers look for the lock this often, and would never find it free between two chunks.
_SQLITE_PAUSE_SECONDS = 0.1


def do_chores(database: Database, settings: Settings) -> bool:
    """One short step of each chore. True if any had work, and so may have more."""
    applied = apply_chunk(database, settings)
    if applied and database.is_sqlite:
        time.sleep(_SQLITE_PAUSE_SECONDS)
    return any([applied, cool(database), recheck_step(database, settings)])
