"""A post, as every other part of fnd sees it."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

MAX_POST_BYTES = 1 << 20
MAX_ID_LENGTH = 512
MAX_SHARES = 100_000
MAX_JSON_DEPTH = 64
# Up to this many characters a file's record is refused alone. Past it, its end is not looked for.
LONGEST_RECORD = 64 * MAX_POST_BYTES

TOO_LARGE = f"a post may take at most 1 MiB ({MAX_POST_BYTES:,} bytes)"
RECORD_TOO_LONG = f"a record runs past 64 MiB, so the rest is not read; {TOO_LARGE}"

Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Amount = Annotated[float, Meta(ge=-1e15, le=1e15)]  # the bounds keep NaN and infinity out


class Share(Struct, frozen=True, omit_defaults=True):
    account: str
    parent: str | None = None
    delay_seconds: Amount = 0.0
    account_age_days: Amount | None = None
    followers: Count | None = None


class Post(Struct, frozen=True, omit_defaults=True):
    """A validated post: its strings hold no NUL or lone surrogate, and its time has a zone."""

    id: str
    version: Count | None = None
    title: str = ""
    text: str = ""
    url: str | None = None
    links: tuple[str, ...] = ()
    permalink: str | None = None
    author: str | None = None
    author_id: str | None = None
    published_at: datetime | None = None
    language: str | None = None
    reach: Count | None = None
    shares: tuple[Share, ...] = ()
    deleted: bool = False


class Rejected(Struct, frozen=True):
    """A record that is not a valid post. `row` counts a file's records from 1."""

    cause: str
    raw: bytes
    row: int | None = None
    record_key: bytes | None = None
    timestamp_ms: int | None = None


class Skipped(Struct, frozen=True):
    """A sound message that is not a public post, such as a like."""
