"""Logging in and out, and changing one's own password."""

from typing import Any

from sqlalchemy import Connection, Row, select

from fnd.errors import ForbiddenError, InputError
from fnd.review.users import throttle
from fnd.review.users.accounts import ACTIVE, User, named, record_change
from fnd.review.users.secrets import digest, hash_password, is_password, new_secret
from fnd.store.database import Database
from fnd.store.statements import clock, insert_new, read_clock
from fnd.store.tables.users import known_browsers, sessions, users

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1024
BROWSER_SECONDS = 180 * 86_400

_REFUSED = "wrong name or password"


def log_in(
    database: Database, name: str, password: str, address: str, browser: str, seconds: float
) -> tuple[User, str]:
    """Returns the user and a new session. Raises ForbiddenError or TooManyError.

    `browser` is a secret that the browser keeps. One that the user has logged in from has a limit of its
    own, so a stranger who uses up the name's attempts does not lock its owner out.
    """
    account = _account(database, name)
    if _is_known(database, account.key if account else 0, browser):
        limits = throttle.source_limits(database, name, browser)
    else:
        limits = throttle.stranger_limits(database, name, address)
    throttle.spend(database, limits)
    if not is_password(password, account.password_hash if account else None) or account is None:
        raise ForbiddenError(_REFUSED)
    with database.transaction() as connection:
        if not _lock_unchanged(connection, account):
            raise ForbiddenError(_REFUSED)
        throttle.refund(connection, limits)
        return User(account.name, account.role), _open_session(connection, account.key, browser, seconds)


def log_out(database: Database, session: str) -> None:
    with database.transaction() as connection:
        connection.execute(sessions.delete().where(sessions.c.hash == digest(session)))


def user_with_session(database: Database, session: str) -> User | None:
    with database.snapshot() as connection:
        holder = select(sessions.c.user_key).where(
            sessions.c.hash == digest(session), sessions.c.expires > clock(connection)
        )
        query = select(*users.c["name", "role"]).where(users.c.key == holder.scalar_subquery(), ACTIVE)
        row = connection.execute(query).first()
    return User(*row) if row else None


def change_password(database: Database, name: str, present: str, new: str, keep_session: str = "") -> None:
    """Ends the user's other sessions. Raises InputError, ForbiddenError or TooManyError."""
    if not MIN_PASSWORD_LENGTH <= len(new) <= MAX_PASSWORD_LENGTH:
        raise InputError(f"a password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters")
    account, limits = _account(database, name), throttle.source_limits(database, name, "password change")
    throttle.spend(database, limits)
    if account is None or not is_password(present, account.password_hash):
        raise ForbiddenError("the present password is wrong")
    hashed, others = hash_password(new), sessions.c.hash != digest(keep_session)
    with database.transaction() as connection:
        if not _lock_unchanged(connection, account):
            raise ForbiddenError("the password has just been changed")
        throttle.refund(connection, limits)
        connection.execute(users.update().where(users.c.key == account.key).values(password_hash=hashed))
        connection.execute(sessions.delete().where(sessions.c.user_key == account.key, others))
        record_change(connection, account.name, account.name, "password")


def _account(database: Database, name: str) -> Row[Any] | None:
    query = select(*users.c["key", "name", "role", "password_hash"]).where(named(name), ACTIVE)
    with database.snapshot() as connection:
        return connection.execute(query).first()


def _lock_unchanged(connection: Connection, account: Row[Any]) -> bool:
    """A reset may have come while the password was being checked."""
    same = select(users.c.key).filter_by(key=account.key, password_hash=account.password_hash).where(ACTIVE)
    return connection.scalar(same.with_for_update()) is not None


def _is_known(database: Database, user_key: int, browser: str) -> bool:
    query = select(known_browsers.c.user_key).filter_by(user_key=user_key, hash=digest(browser))
    with database.snapshot() as connection:
        return connection.scalar(query.where(known_browsers.c.expires > clock(connection))) is not None


def _open_session(connection: Connection, user_key: int, browser: str, seconds: float) -> str:
    now, session = read_clock(connection), new_secret()
    for table in (sessions, known_browsers):
        connection.execute(table.delete().where(table.c.user_key == user_key, table.c.expires <= now))
    opened = {"user_key": user_key, "hash": digest(session), "expires": now + seconds}
    connection.execute(sessions.insert(), opened)
    known = {"user_key": user_key, "hash": digest(browser), "expires": now + BROWSER_SECONDS}
    connection.execute(insert_new(connection, known_browsers), known)
    return session
