"""Dead letters: messages that are not valid posts, and posts that cannot be assessed."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from fnd.posts.post import MAX_POST_BYTES
from fnd.store.database import Database
from fnd.store.reading.identities import post_ids
from fnd.store.statements import Values, among, insert_new
from fnd.store.tables import dead_letters

_MAX_CAUSE_LENGTH = 1000
_PAGE = 64  # each may hold a megabyte


class DeadLetter(NamedTuple):
    """`raw` is None for a post that is stored under `post_key` and `version`."""

    cause: str
    raw: bytes | None = None
    stream: str | None = None
    position: int | None = None
    post_key: int | None = None
    version: int | None = None
    record_key: bytes | None = None
    timestamp_ms: int | None = None


class StoredLetter(NamedTuple):
    key: int
    letter: DeadLetter
    at: datetime


def store_dead_letters(connection: Connection, letters: Sequence[DeadLetter]) -> None:
    """A letter that is there already, because its message came twice, is left as it is."""
    if letters:
        rows = sorted(map(_row, letters), key=lambda row: row["digest"])
        connection.execute(insert_new(connection, dead_letters), rows)


def remove_dead_letter(connection: Connection, key: int) -> bool:
    """False means that someone else has."""
    return connection.execute(dead_letters.delete().where(dead_letters.c.key == key)).rowcount == 1


def read_dead_letters(
    database: Database, keys: Collection[int] | None = None, after: int = 0
) -> Iterator[StoredLetter]:
    """Those there now, oldest first. No transaction is open while the caller has one."""
    query = (
        select(*dead_letters.c[("key", "at", *DeadLetter._fields)]).order_by(dead_letters.c.key).limit(_PAGE)
    )
    with database.snapshot() as connection:
        last, newest = after, connection.scalar(select(func.max(dead_letters.c.key))) or 0
        if keys is not None:
            query = query.where(among(connection, dead_letters.c.key, keys))
    while last < newest:
        with database.snapshot() as connection:
            rows = connection.execute(query.where(dead_letters.c.key.between(last + 1, newest))).all()
        yield from (StoredLetter(key, DeadLetter(*fields), at) for key, at, *fields in rows)
        last = rows[-1].key if rows else newest


def describe(database: Database, stored: StoredLetter, with_raw: bool) -> Values:
    key, letter, at = stored
    described: Values = {"key": key, "at": at, "cause": letter.cause}
    if letter.raw is None:
        with database.snapshot() as connection:
            post_id = next(iter(post_ids(connection, [letter.post_key or 0]).values()), None)
        return described | {"kind": "post", "id": post_id, "version": letter.version}
    described |= {"kind": "message", "stream": letter.stream, "position": letter.position}
    return described | ({"raw": letter.raw.decode(errors="backslashreplace")} if with_raw else {})


def storable(cause: str) -> str:
    """A cause may quote anything, and Postgres refuses NUL and lone surrogates."""
    return cause[:_MAX_CAUSE_LENGTH].replace("\0", "").encode(errors="replace").decode()


def letter_digest(letter: DeadLetter) -> bytes:
    place = repr((letter.stream, letter.position, letter.post_key, letter.version)).encode()
    return hashlib.blake2b(place + (letter.raw or b""), digest_size=16).digest()


def _row(letter: DeadLetter) -> Values:
    return letter._asdict() | {
        "digest": letter_digest(letter),
        "cause": storable(letter.cause),
        "raw": letter.raw and letter.raw[:MAX_POST_BYTES],
        "at": datetime.now(UTC),
    }
