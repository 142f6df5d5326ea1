"""Verdicts now, from a model that stays loaded."""

from collections.abc import Sequence
from datetime import UTC, datetime
from threading import Lock

from fnd.pipeline.batch import Batch
from fnd.pipeline.shelf import Shelf
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict
from fnd.settings import Settings
from fnd.store.database import Database

_POSTS_A_TURN = 64  # so that a request of one post does not wait for the whole of a large one
_LOAD_SECONDS = 20.0  # how long a request waits for a newly activated bundle


class Checker:
    """Shared by all requests. Loads the model at `warm`, or else for the first post."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._shelf = Shelf(settings, database, patience=_LOAD_SECONDS)
        self._lock = Lock()

    def warm(self) -> None:
        self._shelf.start()

    def check(self, posts: Sequence[Post]) -> list[Verdict]:
        """One verdict a post, in order, all from one bundle. Nothing is stored."""
        verdicts, now, stages = [], datetime.now(UTC), self._shelf.current()
        for start in range(0, len(posts), _POSTS_A_TURN):
            turn = list(posts[start : start + _POSTS_A_TURN])
            with self._lock:
                verdicts += stages.classify(stages.embed(stages.features(Batch(turn, [now] * len(turn)))))
        return verdicts
