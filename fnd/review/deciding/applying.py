"""Carrying decisions to their posts, a chunk a transaction, so that a kill loses nothing."""

from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection, exists, select

from fnd.errors import UnavailableError
from fnd.review.deciding.chunks import CHUNK, Work, rule_on_case
from fnd.review.deciding.reversals import reverse
from fnd.review.deciding.second_looks import gather_siblings
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.tables.decisions import applications, decisions

# By the decision's kind. Each does one chunk, and returns what is left.
_STEPS: dict[str, Callable[[Connection, Database, Settings, Work], Work | None]] = {
    "review": rule_on_case,
    "undo": reverse,
    "appeal": gather_siblings,
}


def schedule(connection: Connection, decision_key: int, fills_case: int | None = None) -> None:
    connection.execute(applications.insert().values(decision_key=decision_key, case_key=fills_case))


def apply_if_small(database: Database, settings: Settings, decision_key: int, size: int) -> bool:
    """Whether the decision is now fully applied. What is not waits for `apply_chunk`."""
    if size < CHUNK:
        with suppress(UnavailableError):  # the decision is committed, so its maker must not hear of a failure
            return not _advance(database, settings, decision_key)
    return False


def apply_chunk(database: Database, settings: Settings) -> bool:
    """Advances the oldest decision that no other process is at. False if there is none."""
    with database.snapshot() as connection:  # an idle round then takes no write lock on SQLite
        if not connection.scalar(select(exists().select_from(applications))):
            return False
    return _advance(database, settings, None) is not None


def _advance(database: Database, settings: Settings, decision_key: int | None) -> bool | None:
    """Whether more is left of the decision, or None if nothing was to be done."""
    database.read_hash_key()
    with database.transaction() as connection:
        if (work := _lock_work(connection, decision_key)) is None:
            return None
        left = _STEPS[work.decision.kind](connection, database, settings, work)
        row = applications.c.decision_key == work.decision.key
        if left:
            progress = {"done_up_to": left.done_up_to, "case_key": left.fills_case}
            connection.execute(applications.update().where(row).values(progress))
        else:
            connection.execute(applications.delete().where(row))
    return left is not None


def _lock_work(connection: Connection, decision_key: int | None) -> Work | None:
    query = select(applications).order_by(applications.c.decision_key).limit(1)
    if decision_key:
        query = query.where(applications.c.decision_key == decision_key)
    if (row := connection.execute(query.with_for_update(skip_locked=not decision_key)).first()) is None:
        return None
    decision = connection.execute(select(decisions).where(decisions.c.key == row.decision_key)).one()
    return Work(decision, row.case_key, row.done_up_to)
