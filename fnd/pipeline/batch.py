"""A batch of posts, with what the stages so far have added."""

from datetime import datetime
from typing import Self

import msgspec
from msgspec import Struct

from fnd.evidence.live.reply import Reply
from fnd.evidence.matching.matcher import ClaimMatch
from fnd.evidence.reports import Report
from fnd.features.analysis import Analysis
from fnd.models.linear import Prediction
from fnd.posts.post import Post


class Batch(Struct, frozen=True):
    """Copies share one of the `analyses`; `analysis_of` says which each post has.

    `vectors` (16-bit floats) and `shares_read` have a row for each analysis that the bundle covers, and
    `matches` is keyed by an analysis's place. `replies` is empty, or has what a live look-up found for each
    post; `live_matches` and `reports` come from those, and are keyed by a post's place, as are the
    `predictions` of a bundle with parts.
    """

    posts: list[Post]
    received_at: list[datetime]
    replies: list[Reply | None] = []
    evidence_revision: int = 0
    analyses: list[Analysis] = []
    analysis_of: list[int] = []
    vectors: bytes = b""
    shares_read: list[float] = []
    predictions: dict[int, Prediction] = {}
    backend: str = ""
    matches: dict[int, list[ClaimMatch]] = {}
    live_matches: dict[int, list[ClaimMatch]] = {}
    reports: dict[int, list[Report]] = {}

    def first(self, count: int) -> Self:
        """The batch without its later posts. What was found for them stays, unread."""
        cut = {
            name: getattr(self, name)[:count] for name in ("posts", "received_at", "replies", "analysis_of")
        }
        return msgspec.structs.replace(self, **cut)

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def from_bytes(cls, payload: bytes) -> Self:
        return msgspec.msgpack.decode(payload, type=cls)
