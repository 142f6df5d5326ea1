"""What a message means for a post, given what is known of it. No SQL here."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, groupby, takewhile
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from fnd.errors import InvalidPostError
from fnd.posts.post import Post, Rejected, Share, Skipped

_MAX_VERSION = 2**63 - 1
FILE_STREAM = "file:"
ROW_NUMBER_TAKEN = "it has no `id`, and its row number is the id of another post"


class Arrival(NamedTuple):
    """A message, with its Kafka partition or file (`stream`) and its offset or row (`position`).

    `numbered` says that the id is only the row number, and `timed` that the version is a time.
    """

    message: Post | Rejected | Skipped
    stream: str | None = None
    position: int | None = None
    numbered: bool = False
    timed: bool = False
    sent_ms: int | None = None  # the Kafka record's timestamp


class Version(NamedTuple):
    digest: bytes | None
    stream: str | None
    position: int | None
    size: int
    received_at: datetime


class Repeat(NamedTuple):
    """The content of the version `same_as`, seen at another time."""

    same_as: int
    stream: str | None
    position: int | None


@dataclass(slots=True)
class History:
    key: int
    reach: int | None = None
    shares_revision: int | None = None
    gone: bool = False
    shares_size: int = 0
    versions: dict[int, Version] = field(default_factory=dict)
    repeats: dict[int, Repeat] = field(default_factory=dict)
    share_digests: set[bytes] = field(default_factory=set)

    def next_version(self, stated: int | None, arrived: Version) -> int | None:
        """The number to store this content under, or None for a duplicate."""
        if stated is not None:
            known = self.versions.get(stated)
            if known is not None and known.digest not in (None, arrived.digest):
                raise InvalidPostError(f"version {stated} is already stored with other content")
            return stated if known is None else None
        if not self.versions:
            return 1
        latest = max(self.versions)
        if self.versions[latest].digest == arrived.digest or self._is_redelivered(arrived):
            return None
        if latest == _MAX_VERSION:
            raise InvalidPostError(f"no version can follow {latest}")
        return latest + 1

    def place_in_time(self, time: int, arrived: Version) -> int | None:
        """The number for content of this time, or None if it has been seen there.

        Different content of one time takes the numbers after it, in order of arrival.
        """
        if not self.versions:
            return time
        timeline = self._timeline()
        tied = [timeline[number] for number in takewhile(timeline.__contains__, count(time))]
        if not tied:
            return time
        last = tied[-1]
        if last.digest in (None, arrived.digest):
            return None
        follows = last.stream == arrived.stream and (arrived.position or 0) > (last.position or 0)
        if not follows and any(each.digest == arrived.digest for each in tied):
            return None
        return time + len(tied)

    def repeated_version(self, number: int, digest: bytes | None) -> int | None:
        """The version with this content, if that is what the post held just before or after `number`."""
        if not self.versions:
            return None
        timeline = self._timeline()
        before = max((other for other in timeline if other < number), default=None)
        after = min((other for other in timeline if other > number), default=None)
        for other in (before, after):
            if other is not None and timeline[other].digest == digest:
                return other if other in self.versions else self.repeats[other].same_as
        return None

    def reverts(self) -> list[int]:
        """Repeats that an edit has cut off from their version, so that they are edits after all."""
        if not self.repeats:
            return []
        timeline = self._timeline()
        runs = groupby(sorted(timeline), key=lambda number: timeline[number].digest)
        kept = [list(numbers) for digest, numbers in runs if digest is not None]
        return [numbers[0] for numbers in kept if self.versions.keys().isdisjoint(numbers)]

    def _timeline(self) -> dict[int, Version]:
        repeated = {
            number: self.versions[repeat.same_as]._replace(stream=repeat.stream, position=repeat.position)
            for number, repeat in self.repeats.items()
        }
        return repeated | self.versions

    @property
    def pruned(self) -> bool:
        """Whether retention has taken the latest version's content."""
        return bool(self.versions) and self.versions[max(self.versions)].digest is None

    def was_pruned(self, arrival: Arrival) -> bool:
        """Whether this very record made a version whose content has gone, so that only its place is known."""
        return arrival.position is not None and any(
            (version.digest, version.stream, version.position) == (None, arrival.stream, arrival.position)
            for version in self.versions.values()
        )

    def is_another_post(self, post: Post) -> bool:
        """Whether the id is in use, and never was with this content."""
        if not self.versions:
            return self.gone and not post.deleted
        digest = digest_of(msgspec.json.encode(content_of(post)))
        return all(version.digest != digest for version in self.versions.values())

    def _is_redelivered(self, arrived: Version) -> bool:
        """Earlier content is a revert when it comes later in its stream, and a repeat when it doesn't."""
        if arrived.position is None:
            return False
        # A file's last word on a post always counts, since sending it again is how a file reverts an edit.
        since = arrived.position + (arrived.stream or "").startswith(FILE_STREAM)
        known = self.versions.values()
        return any(version.digest == arrived.digest for version in known) and any(
            version.stream == arrived.stream and (version.position or 0) >= since for version in known
        )


def content_of(post: Post) -> Post:
    """The part of a post whose change makes a new version."""
    return replace(post, version=None, reach=None, shares=())


def is_update(post: Post) -> bool:
    """Whether the message holds nothing but an id and reach or shares."""
    return (post.reach is not None or bool(post.shares)) and content_of(post) == Post(post.id)


def is_blank(post: Post) -> bool:
    """Whether the message states neither content nor a version."""
    return post.version is None and content_of(post) == Post(post.id)


def digest_of(body: bytes) -> bytes:
    return hashlib.blake2b(body, digest_size=16).digest()


def restore(body: str, version: int, reach: int | None, shares: str | None) -> Post:
    """The post whose content and shares were stored as this JSON."""
    tree = msgspec.json.decode(shares, type=tuple[Share, ...]) if shares else ()
    return replace(msgspec.json.decode(body, type=Post), version=version, reach=reach, shares=tree)
