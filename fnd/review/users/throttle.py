"""Limits on guessing passwords, kept in the database so that every server shares them."""

import ipaddress
import math
from collections.abc import Mapping

from sqlalchemy import Connection, select

from fnd.errors import TooManyError
from fnd.store.database import Database
from fnd.store.statements import insert_new, read_clock
from fnd.store.tables.users import login_attempts

WINDOW_SECONDS = 900
PER_SOURCE = 5  # for one name, from one address or known browser
PER_NAME = 20
PER_ADDRESS = 50

Limits = Mapping[bytes, int]  # the most attempts in a window, by subject


def stranger_limits(database: Database, name: str, address: str) -> Limits:
    """A name that no user has is counted like any other."""
    network = _network(address)
    return {
        **source_limits(database, name, network),
        _subject(database, "name", name.lower()): PER_NAME,
        _subject(database, "address", network): PER_ADDRESS,
    }


def source_limits(database: Database, name: str, source: str) -> Limits:
    return {_subject(database, "source", name.lower(), source): PER_SOURCE}


def spend(database: Database, limits: Limits) -> None:
    """Counts an attempt before it is tried, so that parallel ones cannot pass a limit together.

    One that is refused is not counted, and so prolongs nothing.
    """
    with database.transaction() as connection:
        now = read_clock(connection)
        _clear_expired(connection, now)
    with database.transaction() as connection:
        rows = [{"subject": each, "attempts": 0, "expires": now + WINDOW_SECONDS} for each in sorted(limits)]
        connection.execute(insert_new(connection, login_attempts), rows)
        counted = _add(connection, limits, 1)
        if ends := [expires for subject, attempts, expires in counted if attempts > limits[subject]]:
            seconds = max(1, math.ceil(max(ends) - now))
            raise TooManyError(f"too many attempts: try again in {math.ceil(seconds / 60)} min", seconds)


def refund(connection: Connection, limits: Limits) -> None:
    _add(connection, limits, -1)


def _add(connection: Connection, limits: Limits, change: int) -> list[tuple[bytes, int, float]]:
    update = login_attempts.update().values(attempts=login_attempts.c.attempts + change)
    update = update.returning(*login_attempts.c["attempts", "expires"])
    # One at a time and in one order, or overlapping logins deadlock.
    return [
        (subject, row.attempts, row.expires)
        for subject in sorted(limits)
        for row in connection.execute(update.where(login_attempts.c.subject == subject))
    ]


def _clear_expired(connection: Connection, now: float) -> None:
    expired = select(login_attempts.c.subject).where(login_attempts.c.expires <= now)
    unheld = expired.with_for_update(skip_locked=True)
    connection.execute(login_attempts.delete().where(login_attempts.c.subject.in_(unheld)))


def _subject(database: Database, *parts: str) -> bytes:
    """Keyed, since people type their password where the name belongs."""
    return database.hash_id(repr(("login", *parts)))


def _network(address: str) -> str:
    """One subscriber has a whole /64 of IPv6."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
