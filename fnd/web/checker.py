"""Verdicts now, from a model that stays loaded."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from threading import Lock

from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence

_POSTS_A_TURN = 64  # so that a request of one post does not wait for the whole of a large one


class Checker:
    """Shared by all requests. Loads the model at `warm`, or else for the first post."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._lock = Lock()

    @cached_property
    def _stages(self) -> Stages:
        return Stages(self._settings, StoredEvidence(self._database))

    def warm(self) -> None:
        with self._lock:
            self._stages.warm()

    def check(self, posts: Sequence[Post]) -> list[Verdict]:
        """One verdict a post, in order. Nothing is stored."""
        verdicts, now = [], datetime.now(UTC)
        for start in range(0, len(posts), _POSTS_A_TURN):
            turn = list(posts[start : start + _POSTS_A_TURN])
            with self._lock:
                stages = self._stages
                verdicts += stages.classify(stages.embed(stages.features(Batch(turn, [now] * len(turn)))))
        return verdicts
