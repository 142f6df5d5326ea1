"""Keyed hashes of what has been erased, and how intake keeps that from coming back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import batched
from typing import Literal

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from fnd.posts.post import Post, Share
from fnd.store.audit.events import append_events
from fnd.store.database import Database
from fnd.store.forgetting.mentions import possible_ids
from fnd.store.intake.dead_letters import DeadLetter, letter_digest
from fnd.store.statements import among, hold_lock, insert_new
from fnd.store.tables import posts
from fnd.store.tables.audit import tombstones

Kind = Literal["post", "author", "letter"]
ERASED = "erased"

_LOCK = b"erasures"
_HASHES_A_QUERY = 5000


def add_tombstones(connection: Connection, kind: Kind, hashes: Collection[bytes]) -> None:
    """Waits for intake that is under way, so that each message is either stored by now or will be refused."""
    if not hashes:
        return
    hold_lock(connection, _LOCK)
    now = datetime.now(UTC)
    rows = [{"kind": kind, "hash": each, "erased_at": now} for each in hashes]
    connection.execute(insert_new(connection, tombstones), rows)
    again = tombstones.update().where(tombstones.c.kind == kind, tombstones.c.hash.in_(hashes))
    connection.execute(again.values(erased_at=now))


def mark_erased(connection: Connection, keys: Collection[int], actor: str) -> int:
    """Returns how many were not erased before. The caller holds the posts' locks."""
    now = datetime.now(UTC)
    fresh = posts.update().where(among(connection, posts.c.key, keys), posts.c.erased_at.is_(None))
    marked = sorted(connection.scalars(fresh.values(erased_at=now).returning(posts.c.key)))
    return len(append_events(connection, ERASED, actor, now, [(key, {}) for key in marked]))


def stand_in(database: Database, account: str) -> str:
    """What an erased account is called in other posts' share trees, which so keep their shape."""
    return f"erased-{database.hash_id(account).hex()[:12]}"


def without_accounts(shares: Iterable[Share], stand_ins: Mapping[str, str]) -> tuple[Share, ...]:
    def scrubbed(share: Share) -> Share:
        parent = share.parent and stand_ins.get(share.parent, share.parent)
        if share.account in stand_ins:
            return Share(stand_ins[share.account], parent, share.delay_seconds)
        return replace(share, parent=parent)

    return tuple(map(scrubbed, shares))


class Tombstones:
    """What a batch of messages must be held against. `authors` has the erased ones that it names."""

    def __init__(self, connection: Connection, database: Database) -> None:
        self._connection, self._database = connection, database
        self.authors: dict[str, datetime] = {}
        self.first_kind = connection.scalar(select(func.min(tombstones.c.kind)))

    def hold_post(self, post: Post, sent_ms: int | None) -> bool:
        """Whether it came before its author was erased. Kafka's time leads: an author can backdate a post."""
        if (erased_at := self.authors.get(post.author_id or "")) is None:
            return False
        if sent_ms is not None and sent_ms > 0:
            return _sent_by(sent_ms, erased_at)
        return bool(post.published_at and post.published_at <= erased_at)

    def without_sharers(self, post: Post) -> Post:
        named = _sharers(post) & self.authors.keys()
        stand_ins = {account: stand_in(self._database, account) for account in named}
        return replace(post, shares=without_accounts(post.shares, stand_ins)) if named else post

    def hold_letter(self, letter: DeadLetter) -> bool:
        """Whether it was erased, or names what was. Without a time, it is taken to be old."""
        if self.first_kind is None:
            return False
        if self._times("letter", [letter_digest(letter)]):
            return True
        if letter.post_key is not None:  # it was parsed, so its id is known and its author has been checked
            erased_at = select(posts.c.erased_at).where(posts.c.key == letter.post_key)
            return self._connection.scalar(erased_at) is not None
        ids = possible_ids(letter.raw, letter.record_key)
        sent_ms = letter.timestamp_ms or 1
        by_author = any(_sent_by(sent_ms, at) for at in self.erased("author", ids).values())
        return by_author or bool(self.erased("post", ids))

    def erased(self, kind: Kind, ids: Iterable[str]) -> dict[str, datetime]:
        named = {self._database.hash_id(each): each for each in ids}
        return {named[found]: at for found, at in self._times(kind, list(named)).items()}

    def _times(self, kind: Kind, hashes: Sequence[bytes]) -> dict[bytes, datetime]:
        query = select(*tombstones.c["hash", "erased_at"]).where(tombstones.c.kind == kind)
        return {
            bytes(found): at
            for part in batched(hashes, _HASHES_A_QUERY)
            for found, at in self._connection.execute(query.where(tombstones.c.hash.in_(part)))
        }


def read_tombstones(connection: Connection, database: Database, messages: Sequence[Post]) -> Tombstones:
    """Call it first in intake's transaction. Until an author has been erased, no account is hashed."""
    hold_lock(connection, _LOCK, shared=True)
    found = Tombstones(connection, database)
    if found.first_kind == "author":
        accounts = {post.author_id for post in messages if post.author_id}.union(*map(_sharers, messages))
        found.authors = found.erased("author", accounts)
    return found


def _sharers(post: Post) -> set[str]:
    return {name for share in post.shares for name in (share.account, share.parent) if name}


def _sent_by(sent_ms: int | None, time: datetime) -> bool:
    """Kafka gives -1 for a record without a time."""
    return sent_ms is not None and 0 < sent_ms <= time.timestamp() * 1000
