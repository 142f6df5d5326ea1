"""The two limits on automatic actions: the switch and the daily cap."""

from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.store.audit.events import append_general_event
from fnd.store.database import Database
from fnd.store.statements import clock
from fnd.store.tables.enforcement import enforcement

_DAY_SECONDS = 86_400
_ROW = enforcement.c.key == 1


class State(Struct, frozen=True):
    """`actions_today` counts the automatic actions since midnight UTC."""

    on: bool
    switched_by: str | None
    switched_at: datetime | None
    actions_today: int


def state(database: Database) -> State:
    with database.snapshot() as connection:
        return _read(connection, lock=False)[0]


def switch(database: Database, on: bool, actor: str) -> State:
    """Once this has switched it off, no batch commits an automatic action, not even one under way."""
    with database.transaction() as connection:
        if _read(connection, lock=True)[0].on != on:
            now = datetime.now(UTC)
            connection.execute(
                enforcement.update().where(_ROW).values(enabled=on, switched_by=actor, switched_at=now)
            )
            append_general_event(connection, "enforcement", actor, now, {"on": on})
        return _read(connection, lock=False)[0]


def take_allowance(connection: Connection, wanted: int, daily_cap: int) -> int:
    """Counts as many of the wanted actions as may be taken, and returns how many. Lock the posts first."""
    if not wanted:
        return 0
    present, day = _read(connection, lock=True)
    granted = max(0, min(wanted, daily_cap - present.actions_today)) if present.on else 0
    if granted:
        connection.execute(
            enforcement.update().where(_ROW).values(day=day, used=present.actions_today + granted)
        )
    return granted


def _read(connection: Connection, lock: bool) -> tuple[State, int]:
    query = select(enforcement, clock(connection).label("now")).where(_ROW)
    row = connection.execute(query.with_for_update() if lock else query).one()
    day = max(row.day, int(row.now // _DAY_SECONDS))  # one who waited over midnight must not turn it back
    return State(row.enabled, row.switched_by, row.switched_at, row.used if row.day == day else 0), day
