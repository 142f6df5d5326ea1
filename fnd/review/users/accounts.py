"""Named users, their roles and their tokens. Every change is an audit event."""

import re
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, Connection, Row, false, select

from fnd.errors import ConflictError, InputError, NotFoundError
from fnd.review.users.secrets import digest, hash_password, new_password, new_token
from fnd.store.audit.events import append_general_event
from fnd.store.database import Database
from fnd.store.statements import Values, insert_new
from fnd.store.tables.users import known_browsers, sessions, users

Role = Literal["service", "moderator", "auditor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}")
_RESERVED = ("fnd", "operator", "author")  # the audit trail's actors that are not users

ACTIVE = users.c.revoked_at.is_(None)


class User(NamedTuple):
    name: str
    role: Role

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"


def add_user(database: Database, name: str, role: str, actor: str) -> Values:
    """Returns the `token` and first `password`, which cannot be read again."""
    _check_name(name)
    _check_role(role)
    token, password = new_token(), new_password()
    row = {
        "name": name,
        "folded_name": name.lower(),
        "role": role,
        "password_hash": hash_password(password),
        "token_hash": digest(token),
        "added_at": datetime.now(UTC),
    }
    with database.transaction() as connection:
        if connection.scalar(insert_new(connection, users).returning(users.c.key), row) is None:
            raise ConflictError(f"the name {name} is taken; a revoked user keeps theirs")
        record_change(connection, actor, name, "added", role=role)
    return {"name": name, "role": role, "token": token, "password": password}


def list_users(database: Database) -> list[Values]:
    query = select(*users.c["name", "role", "added_at", "revoked_at"]).order_by(users.c.folded_name)
    with database.snapshot() as connection:
        return [row._asdict() for row in connection.execute(query)]


def revoke(database: Database, name: str, actor: str) -> Values:
    """Ends the user's token and sessions, for good."""
    with database.transaction() as connection:
        user = _change(connection, name, revoked_at=datetime.now(UTC))
        end_sessions(connection, user.key)
        record_change(connection, actor, user.name, "revoked")
    return {"name": user.name, "revoked": True}


def change_role(database: Database, name: str, role: str, actor: str) -> Values:
    _check_role(role)
    with database.transaction() as connection:
        user = _change(connection, name, role=role)
        record_change(connection, actor, user.name, "role", role=role)
    return {"name": user.name, "role": role}


def reset_token(database: Database, name: str, actor: str) -> Values:
    token = new_token()
    with database.transaction() as connection:
        user = _change(connection, name, token_hash=digest(token))
        record_change(connection, actor, user.name, "token")
    return {"name": user.name, "token": token}


def reset_password(database: Database, name: str, actor: str) -> Values:
    """Also ends the user's sessions."""
    password = new_password()
    hashed = hash_password(password)
    with database.transaction() as connection:
        user = _change(connection, name, password_hash=hashed)
        end_sessions(connection, user.key)
        record_change(connection, actor, user.name, "password")
    return {"name": user.name, "password": password}


def user_with_token(database: Database, token: str) -> User | None:
    query = select(*users.c["name", "role"]).where(users.c.token_hash == digest(token), ACTIVE)
    with database.snapshot() as connection:
        row = connection.execute(query).first()
    return User(*row) if row else None


def named(name: str) -> ColumnElement[bool]:
    """Takes any text, even what a database would refuse."""
    return users.c.folded_name == name.lower() if _NAME.fullmatch(name) else false()


def end_sessions(connection: Connection, user_key: int) -> None:
    for table in (sessions, known_browsers):
        connection.execute(table.delete().where(table.c.user_key == user_key))


def record_change(connection: Connection, actor: str, name: str, change: str, **detail: str) -> None:
    event = {"user": name, "change": change, **detail}
    append_general_event(connection, "user", actor, datetime.now(UTC), event)


def _change(connection: Connection, name: str, **values: object) -> Row[Any]:
    update = users.update().where(named(name), ACTIVE).values(values).returning(*users.c["key", "name"])
    if user := connection.execute(update).first():
        return user
    if connection.scalar(select(users.c.key).where(named(name))):
        raise ConflictError(f"{name} has been revoked")
    raise NotFoundError(f"no user has the name {name!r}")


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError("a name has 1 to 64 letters, digits or . _ @ + -, and starts with a letter or digit")
    if name.lower() in _RESERVED:
        raise InputError(f"the name {name} is reserved: the audit trail uses it for those who are not users")


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise InputError(f"a role is one of: {', '.join(ROLES)}")
